"""Times splitting, clean PGN and statistics on one thread, each against its peer.

It prints a Markdown table. The Python that runs it needs duckdb.
"""

import json
import shutil
import subprocess
from functools import partial
from pathlib import Path

import duckdb
from pairs import Command, Setup, print_heading, run, time_against
from queries import PGN_EXTRACT

BY_PLAYER = """
    select name, count(*), count(*) filter (result = '1-0'), count(*) filter (result = '1/2-1/2'),
        count(*) filter (result = '0-1'), round(avg(elo)), count(*) filter (result = won),
        count(*) filter (result = lost)
    from (
        select white as name, white_elo as elo, result, '1-0' as won, '0-1' as lost from '{0}'
        union all
        select black, black_elo, result, '0-1', '1-0' from '{0}'
    )
    group by name order by 2 desc, 1
"""


def files_made(folder: Path, command: Command) -> int:
    """Runs a command in a folder that it has to itself, and counts the files of ECO codes."""
    subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL)
    return sum(path.stem[1:].isdigit() for path in folder.iterdir())


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    archive = setup.packed("fast")
    find: Command = [setup.p16, "find", "-qfT1", archive]
    extract: Command = [PGN_EXTRACT, "-s", "--quiet", setup.dump]
    scratch = setup.folder / "split"
    runs = iter(range(1000))

    def split(command: Command) -> int:
        (folder := scratch / str(next(runs))).mkdir(parents=True)
        return files_made(folder, command)

    print_heading()
    ours = partial(split, [*find, "--split-by", "eco", "--output-dir", "."])
    time_against(
        "split by ECO", {"fast": ours}, "pgn-extract", partial(split, [*extract, "-E3"]), 3
    )
    shutil.rmtree(scratch)

    clean = setup.folder / "clean.pgn"
    strip = partial(run, *find, "--strip", "all", "-o", clean)
    theirs = partial(run, *extract, "-7", "-C", "-N", "-V", "-o", clean)
    time_against("strip all", {"fast": strip}, "pgn-extract", theirs, 3)

    table = setup.folder / "games.parquet"
    run(setup.p16, "export", "-qf", archive, "-o", table)
    database = duckdb.connect(config={"threads": 1})
    command: Command = [setup.p16, "stats", "-qT1", archive, "--by", "player"]
    rows = json.loads(run(*command, "--json"))["rows"]
    query = BY_PLAYER.format(table)
    # The export has null for the name "?".
    found = {row[0] or "?": row[6] for row in database.sql(query).fetchall()}
    if found != {row["key"]: row["wins"] for row in rows}:
        raise SystemExit("stats and DuckDB count other wins")
    time_against(
        "stats by player",
        {"fast, a whole process": lambda: run(*command, "--format", "csv").count("\n") - 1},
        "DuckDB, in a process that is running",
        lambda: len(database.sql(query).fetchall()),
        15,
    )


if __name__ == "__main__":
    main()
