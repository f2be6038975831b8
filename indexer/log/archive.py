"""The log as one file: its records as JSON lines, in a Zstandard frame with a checksum."""

import os
from collections.abc import Iterator
from compression import zstd
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer.log import Log
from indexer.log.reader import Reader
from indexer.log.records import Origin, Record, Tick, decode, encode, last_key
from indexer.log.topic import MAX_RECORD_BYTES
from sql.errors import Refusal

# One append, and so one transaction.
APPEND_BYTES = 8 << 20


def export_log(log: Log, path: Path) -> int:
    """Returns the number of records. An earlier file stays until the new one is whole."""
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise Refusal(f"Cannot write {path}: its folder is missing or read-only.")
    if path.exists() and not path.is_file():
        raise Refusal(f"Cannot write {path}: it is not a plain file.")
    with TemporaryDirectory(dir=path.parent, prefix=".reversteem-") as folder:
        draft, count = Path(folder) / "log", 0
        with draft.open("wb") as file:
            with zstd.open(file, "wb", options={zstd.CompressionParameter.checksum_flag: 1}) as packed:
                for record in _without_old_ticks(Reader(log)):
                    packed.write(encode(record) + b"\n")
                    count += 1
            file.flush()
            os.fsync(file.fileno())
        if not count:
            raise Refusal("The log is empty. Check --data-dir, --database and --kafka.")
        draft.replace(path)
    return count


def _without_old_ticks(reader: Reader) -> Iterator[Record]:
    record = None
    for page in reader.to_end():
        for record in page:
            if not isinstance(record, Tick):
                yield record
    if isinstance(record, Tick):
        yield record


def import_log(log: Log, path: Path) -> int:
    """Returns the number of records added. The log must be empty, or hold a beginning of the file."""
    if not path.is_file():
        raise Refusal(f"{path} is read twice, so it must be a plain file and not a pipe.")
    reader = Reader(log)
    for _ in reader.to_end():
        pass
    # Read to its end before anything is written, so that a damaged file is refused whole.
    if not sum(reader.key in ("", record.key) for record, _ in _records(path)):
        raise Refusal(f"The log is not empty, and {path} does not continue it. Import into a new one.")

    log.become_writer()
    batch: list[Record] = []
    started, count, pending = False, 0, 0
    for record, size in _records(path):
        # A last tick could be older than the log's own, and is not worth the risk alone.
        started = started or (record.after == reader.key and not isinstance(record, Tick))
        if started:
            batch.append(record)
            count, pending = count + 1, pending + size
        if pending > APPEND_BYTES:
            log.append(batch)
            batch, pending = [], 0
    if batch:
        log.append(batch)
    return count


def _records(path: Path) -> Iterator[tuple[Record, int]]:
    key = ""
    try:
        with zstd.open(path) as file:
            while line := file.readline(MAX_RECORD_BYTES):
                if (record := decode(line)).after != key or isinstance(record, Origin) == bool(key):
                    raise Refusal(f"records are missing before block {record.block.number}")
                key = last_key(record)
                yield record, len(line)
        if not key:
            raise Refusal("it holds no records")
    except (zstd.ZstdError, EOFError, RecursionError, Refusal) as error:
        raise Refusal(f"{path} is damaged, or is not from `reversteem log export`: {error}") from None
