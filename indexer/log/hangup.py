"""Makes kafka-python read a broker's last reply, which it drops when the hang-up arrives with it.

That reply is the one that says why a login was refused.
"""

from typing import Any

from kafka.net import KafkaSSLTransport, KafkaTCPTransport


def keep_last_replies() -> None:
    for transport in KafkaTCPTransport, KafkaSSLTransport:

        def receive(self: Any, original: Any = transport._sock_recv) -> tuple[bytes, Exception | None]:
            data, error = original(self)
            # The next read meets the hang-up again.
            return data, None if data else error

        transport._sock_recv = receive
