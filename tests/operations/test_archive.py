"""`reversteem log export` and `log import`."""

import gzip
import os
from compression import zstd

import pytest
from msgspec.structs import replace

from indexer.log.archive import export_log, import_log
from indexer.log.records import decode
from reversteem import wiring
from sql.errors import Refusal
from sql.lease import Lease
from tests.operations.scenes import STATE, WAITING, claims, play_timeout, refusal, settle
from tests.support import both_logs
from tests.support.commands import reversteem, storage
from tests.support.pipeline import Pipeline


@pytest.fixture
def backup(played, settings, tmp_path):
    with wiring.open_log(settings) as log:
        export_log(log, tmp_path / "log.zst")
    return tmp_path / "log.zst"


def lines_of(path):
    return zstd.decompress(path.read_bytes()).splitlines(keepends=True)


def test_the_log_moves_to_kafka_and_the_feed_goes_on(played, settings, kafka, api, tmp_path):
    state, feed, file = api.query(STATE), api.feed(), tmp_path / "my backup.zst"
    played.stop()
    moved = replace(settings, kafka=(kafka,))
    # The origin, 15 blocks with operations, and the last tick.
    assert "Wrote 17 records" in reversteem("log", "export", file, *storage(settings)).stderr
    assert "Added 17 records" in reversteem("log", "import", file, *storage(moved)).stderr
    assert reversteem("rebuild", *storage(moved)).returncode == 0
    assert (api.query(STATE), api.feed()) == (state, feed)

    with Pipeline(moved, played.node) as pipeline:
        play_timeout(pipeline.chain, "erin/later")
        settle(pipeline)
    assert claims(api) == [("CLAIMABLE", WAITING), ("CLAIMABLE", "erin/later")]


@both_logs
def test_a_new_install_starts_from_a_file_without_reading_its_blocks(played, backup, new_settings, log_kind):
    fresh = new_settings(log_kind)
    with wiring.open_log(fresh) as log:
        import_log(log, backup)
    with Pipeline(fresh, played.node) as pipeline:
        played.node.requests.clear()
        settle(pipeline)
        assert pipeline.tables() == played.tables()
        # Blocks are asked for in batches, and the head alone. Only the reversible ones are read again.
        batches = [calls for _, calls in played.node.requests if calls > 1]
        assert batches == [played.chain.head.number - played.chain.irreversible]


def test_an_interrupted_import_resumes_and_a_finished_one_adds_nothing(backup, new_settings, tmp_path):
    with wiring.open_log(new_settings()) as log:
        log.become_writer()
        log.append([decode(line) for line in lines_of(backup)[:6]])
        assert (import_log(log, backup), import_log(log, backup)) == (11, 0)
        export_log(log, tmp_path / "again.zst")
    assert lines_of(tmp_path / "again.zst") == lines_of(backup)


def test_a_damaged_or_foreign_file_is_refused_whole(backup, new_settings, tmp_path):
    whole, lines = backup.read_bytes(), lines_of(backup)

    def packed(some):
        return zstd.compress(b"".join(some))

    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :]

    headless = lines[1].replace(b'"after":"%s"' % decode(lines[0]).key.encode(), b'"after":""')
    files = [
        *(whole[:length] for length in [*range(0, len(whole), 97), len(whole) - 4, len(whole) - 1]),
        *(flipped(place) for place in [*range(20, len(whole), 97), len(whole) - 1]),
        whole + whole,
        whole + b"more",
        gzip.compress(b"".join(lines)),
        b"".join(lines),
        packed([]),
        packed([b"id,title\n"]),
        packed([b'{"type":"origin"}\n']),
        packed([b"[" * 100_000]),
        packed([b'{"type":"origin","x":' + b"[" * 1_000_000]),
        packed(lines[1:]),
        packed([headless, *lines[2:]]),
        packed(lines[:5] + lines[6:]),
        packed([*lines[:-1], lines[-1].replace(b'"version":1', b'"version":2')]),
    ]
    with wiring.open_log(new_settings()) as log:
        for content in files:
            (tmp_path / "bad").write_bytes(content)
            with pytest.raises(Refusal, match="bad is damaged, or is not from"):
                import_log(log, tmp_path / "bad")
        assert log.end() == 0


def test_a_file_of_another_log_is_refused(played, backup, new_settings):
    with Pipeline(new_settings(), played.node) as other, wiring.open_log(other.settings) as log:
        other.index()
        end = log.end()
        with pytest.raises(Refusal, match="does not continue it"):
            import_log(log, backup)
        assert log.end() == end


def test_nothing_is_imported_under_a_running_indexer(backup, settings):
    with Lease(settings.database, "indexer") as lease:
        lease.acquire()
        result = reversteem("log", "import", backup, *storage(settings))
    assert refusal(result) == "An indexer is writing to the log. Stop it first."


def test_a_failed_export_keeps_the_last_backup(backup, new_settings):
    before = backup.read_bytes()
    with wiring.open_log(new_settings()) as log, pytest.raises(Refusal, match="The log is empty"):
        export_log(log, backup)
    assert (backup.read_bytes(), list(backup.parent.iterdir())) == (before, [backup])


def test_a_path_that_is_no_plain_file_is_refused(settings, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with wiring.open_log(settings) as log:
        with pytest.raises(Refusal, match="folder is missing"):
            export_log(log, tmp_path / "nowhere" / "log.zst")
        for command in export_log, import_log:
            with pytest.raises(Refusal, match="plain file"):
                command(log, pipe)
