"""The log as a Kafka topic of one partition."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kafka import KafkaConsumer, KafkaProducer, TopicPartition, errors

from indexer.log import topic as topics
from indexer.log.records import Record, encode
from indexer.log.topic import MAX_RECORD_BYTES, TIMEOUT_MS, Topic
from sql.database import first_line
from sql.errors import Refusal, Unavailable

PAGE_RECORDS = 4000


class KafkaLog:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._partition = TopicPartition(topic.name, 0)
        self._producer: Any = None
        self._written = -1
        self._open()

    def _open(self) -> None:
        with self._errors():
            # Only live brokers, since a client spends all its patience on the first one that is silent.
            self._settings = self._topic.client_settings() | {"bootstrap_servers": topics.ensure(self._topic)}
            self._consumer = KafkaConsumer(
                **self._settings,
                isolation_level="read_committed",
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                auto_offset_reset="none",
                max_poll_records=PAGE_RECORDS,
            )
            self._consumer.assign([self._partition])
        self._next: int | None = None

    @contextmanager
    def _errors(self) -> Iterator[None]:
        where = f"Kafka at {','.join(self._topic.servers)}"
        try:
            yield
        except errors.OffsetOutOfRangeError:
            raise Refusal(
                f"Kafka topic {self._topic.name} has lost records or was recreated. Restore it with "
                "`reversteem log import`, or index into a new one; then run `reversteem rebuild`."
            ) from None
        except errors.KafkaError as error:
            raise Unavailable(f"Cannot use {where}: {first_line(error)}") from None

    def read(self, offset: int, wait: float) -> tuple[list[bytes], int]:
        with self._errors():
            if offset != self._next:
                self._consumer.seek(self._partition, offset)
            messages = self._consumer.poll(timeout_ms=int(wait * 1000)).get(self._partition, [])
            # Not the last message's offset: transaction markers take up offsets too.
            position = self._consumer.position(self._partition, TIMEOUT_MS)
        if position is None:
            raise Unavailable(f"Kafka topic {self._topic.name} has no leader")
        self._next = position
        return [message.value or b"" for message in messages], position

    def end(self) -> int:
        with self._errors():
            return int(self._consumer.end_offsets([self._partition], TIMEOUT_MS)[self._partition])

    def become_writer(self) -> None:
        with self._errors():
            self._producer = KafkaProducer(
                **self._settings,
                # Starting transactions under one id is what fences the writer before.
                transactional_id=f"reversteem-{self._topic.name}",
                enable_idempotence=True,
                acks="all",
                allow_auto_create_topics=False,
                compression_type="zstd",
                batch_size=1 << 19,
                max_request_size=MAX_RECORD_BYTES,
                max_block_ms=3 * TIMEOUT_MS,
                delivery_timeout_ms=3 * TIMEOUT_MS,
                retry_backoff_ms=20,
            )
            self._producer.init_transactions()

    def append(self, records: Sequence[Record]) -> None:
        with self._errors():
            self._producer.begin_transaction()
            sent = [
                self._producer.send(self._topic.name, encode(record), record.key.encode(), partition=0)
                for record in records
            ]
            self._producer.flush()
            offsets = [future.get().offset for future in sent]
            # A retried batch can report -1.
            if 0 <= offsets[0] <= self._written:
                raise errors.OffsetOutOfRangeError
            self._written = max(self._written, offsets[-1])
            self._producer.commit_transaction()
        # Kafka confirms a commit a moment before it lets readers see it.
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while self.end() <= self._written:
            if time.monotonic() > deadline:
                raise Unavailable(f"Kafka topic {self._topic.name} does not show what was just written")
            time.sleep(0.002)

    def erase(self) -> None:
        self.close()
        with self._errors():
            topics.delete(self._topic)
        self._open()

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=1000)
        if self._producer:
            self._producer.close(timeout=0)
