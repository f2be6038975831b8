"""Apache Kafka on loopback, from the jars that Maven fetches. The benchmarks use it too."""

import shutil
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Self

CLUSTER_ID = "cmV2ZXJzdGVlbS10ZXN0cw"
_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def has_java() -> bool:
    return bool(shutil.which("java") and shutil.which("mvn"))


@cache
def classpath() -> str:
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder) / "classpath"
        pom = Path(__file__).with_name("kafka.xml")
        command = ["mvn", "-q", "-B", "-f", pom, "dependency:build-classpath", f"-Dmdep.outputFile={found}"]
        subprocess.run([str(part) for part in command], check=True)
        return found.read_text()


class Broker:
    """One KRaft node that is both broker and controller. `settings` override its properties."""

    def __init__(self, folder: Path, settings: dict[str, object] | None = None) -> None:
        self.port, controller = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None
        properties: dict[str, object] = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://127.0.0.1:{controller}",
            "log.dirs": folder / "data",
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "log.cleaner.backoff.ms": 500,
            "log.cleaner.dedupe.buffer.size": 16 << 20,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
        }
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._file = folder, folder / "server.properties"
        self._file.write_text("".join(f"{k}={v}\n" for k, v in (properties | (settings or {})).items()))

    def format(self, *options: str) -> None:
        tool = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", str(self._file), *options]
        subprocess.run([*_JAVA, "-cp", classpath(), *tool], check=True, capture_output=True)

    def launch(self) -> None:
        with (self._folder / "output").open("a") as output:
            command = [*_JAVA, "-cp", classpath(), "kafka.Kafka", str(self._file)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

    def start(self) -> None:
        self.launch()
        while True:
            if self.process is None or self.process.poll() is not None:
                raise RuntimeError((self._folder / "output").read_text())
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.1)
            else:
                return

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        self.format()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
