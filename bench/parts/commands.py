"""Each command once, from its start to its exit, with Postgres already running and the log in it.
`export` writes to /dev/null, and `log import` fills an empty database."""

from bench import report
from bench.dataset import Dataset, database, dataset, rebuilds
from bench.processes import timed
from bench.run import Run, check
from sql.database import scalar


def measure(run: Run) -> None:
    columns = {}
    for games in run.sizes:
        with dataset(run, games) as data:
            game_id = scalar(data.connection, "SELECT min(id) FROM games WHERE end_reason = 'NO_MOVES'")
            commands = (
                "export games",
                "export moves",
                "export moves --format ndjson",
                "export ratings",
                "verify",
            )
            columns[games] = {
                **{f"`{command}`": timed(*command.split(), *data.options) for command in commands},
                "`verify GAME`": timed("verify", game_id, *data.options),
                "`rebuild`": rebuilds.get(games) or timed("rebuild", *data.options),
                **_copy_log(run, data),
            }
    report.by_size("Seconds", columns)


def _copy_log(run: Run, data: Dataset) -> dict[str, float]:
    file = run.folder() / "log.zst"
    seconds = {"`log export`": timed("log", "export", file, *data.options)}
    with database(run.folder()) as copy:
        seconds["`log import`"] = timed("log", "import", file, *copy.options)
        blocks = "SELECT count(*) FROM reversteem.log WHERE NOT tick"
        check(scalar(copy.connection, blocks) == scalar(data.connection, blocks), "the imported log differs")
    return seconds
