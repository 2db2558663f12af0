"""Times the DuckDB extension and Polars against `p16 find --count`, and against a Parquet copy.

It prints Markdown tables. Every answer must equal its peer's. The Python that runs it needs release
builds of the package p16 and of the extension, and duckdb and polars. Each host gets two threads,
and is started before the clock is.
"""

import datetime
import os
import shutil
import sys
from functools import partial
from pathlib import Path

import duckdb
import polars as pl
from pairs import Setup, Work, measure_usage, print_heading, run, time_against

import p16

ROUNDS = 15
TYPICAL = {
    "one player's games": "select sum(plies) from {0} where white = '{1}' or black = '{1}'",
    "results by speed": "select speed, result, count(*) from {0} group by all order by all",
    "common openings": "select opening, count(*) as n from {0} group by 1 order by n desc, 1",
    "the biggest upsets": (
        "select id, black_elo - white_elo as gap from {0} where result = '1-0' "
        "order by gap desc nulls last, game limit 10"
    ),
    "first moves": "select moves[1], count(*) from {0} group by all order by all",
}


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    extension = run(Path(__file__).parents[1] / "scripts/build-duckdb").splitlines()[-1]
    archive, parquet = setup.packed("fast"), setup.folder / "games.parquet"
    run(setup.p16, "export", "-qf", archive, "-o", parquet)
    connection = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 2})
    connection.load_extension(extension)
    games = p16.open(archive, threads=2)
    connection.register("games", games)

    def ask(query: str) -> list[tuple[object, ...]]:
        return connection.sql(query).fetchall()

    [(player, day)] = ask(f"select white, date from '{archive}' limit 1 offset {len(games) // 2}")
    assert isinstance(day, datetime.date)
    conditions: list[tuple[str, pl.Expr, list[str]]] = [
        (f"white = '{player}'", pl.col("white").eq(str(player)), ["--white", str(player)]),
        ("white_elo >= 2000", pl.col("white_elo") >= 2000, ["--white-elo", "2000.."]),
        (f"date = '{day}'", pl.col("date") == day, ["--date", str(day)]),
    ]

    def count_in_duckdb(source: str, condition: str) -> object:
        return ask(f"select count(*) from {source} where {condition}")[0][0]

    def count_in_polars(condition: pl.Expr) -> object:
        return games.lazy().filter(condition).select(pl.len()).collect().item()

    def find(flags: list[str]) -> int:
        return int(run(setup.p16, "find", "-qT2", "--count", archive, *flags))

    print_heading()
    for sql, expression, flags in conditions:
        ours: dict[str, Work] = {
            "the extension": partial(count_in_duckdb, f"'{archive}'", sql),
            "Polars": partial(count_in_polars, expression),
            "DuckDB on a selection": partial(count_in_duckdb, "games", sql),
        }
        time_against(f"count, `{flags[0]}`", ours, "`find --count`", partial(find, flags), ROUNDS)
    for job, query in TYPICAL.items():
        ours = {"the extension": partial(ask, query.format(f"'{archive}'", player))}
        time_against(job, ours, "Parquet", partial(ask, query.format(f"'{parquet}'", player)))
    sizes = [path.stat().st_size / 1e6 for path in (archive, parquet)]
    print(f"\nThe archive takes {sizes[0]:.0f} MB, and Parquet {sizes[1]:.0f} MB.")

    print("\n| copies of the archive | MB of memory for all moves |\n| --- | --- |")
    folder = setup.folder / "copies"
    folder.mkdir()
    for copies in (1, 4):
        for copy in range(copies):
            shutil.copy(archive, folder / f"{copy}.p16a")
        query = f"load '{extension}'; set threads = 2; select sum(len(moves)) from '{folder}/'"
        shell = [os.path.join(os.path.dirname(sys.executable), "duckdb"), "-unsigned", "-c", query]
        print(f"| {copies} | {measure_usage(shell).megabytes:.0f} |")


if __name__ == "__main__":
    main()
