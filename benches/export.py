"""Times `p16 export` against a plain replay, and the Python package against python-chess.

It prints Markdown tables. The games and plies of each run must equal its peer's. The Python that
runs it needs a release build of the package p16, and pyarrow and chess.
"""

import os
import statistics
from functools import partial
from itertools import islice
from pathlib import Path

import chess.pgn
import pyarrow.parquet as pq
from pairs import ROUNDS, Command, Setup, measure_usage, print_heading, run, time_against, timed

import p16

# python-chess reads some hundreds of games a second.
GAMES_FOR_PYTHON = 10_000
GAMES_OF_LICHESS = 7_000_000_000


def export(command: Command, output: Path) -> str:
    """Exports, and returns the totals as benches/replay.rs prints them."""
    run(*command)
    plies = pq.read_table(output, columns=["plies"])["plies"].to_numpy()
    return f"{len(plies)} games, {plies.sum()} plies\n"


def read_with_p16(archive: Path) -> tuple[int, int]:
    plies = [len(game.moves) for game in p16.open(archive, threads=1)[:GAMES_FOR_PYTHON]]
    return len(plies), sum(plies)


def read_with_python_chess(dump: Path) -> tuple[int, int]:
    with dump.open(encoding="utf-8") as text:
        games = islice(iter(partial(chess.pgn.read_game, text), None), GAMES_FOR_PYTHON)
        plies = [len(list(game.mainline_moves())) for game in games]
    return len(plies), sum(plies)


def print_estimates(p16_binary: str, dump: Path, archive: Path) -> None:
    """Scales one thread's rate on this dump to all of Lichess."""
    games = len(p16.open(archive))
    find = ["find", str(archive), "--count"]
    jobs: dict[str, list[str | Path]] = {
        "`pack`, from plain text": ["pack", dump, "-o", os.devnull],
        "`find --elo`": [*find, "--elo", "2000.."],
        "`find --material`": [*find, "--material", "KRPkr"],
        "`find --pieces`, replaying nearly every move": [*find, "--pieces", "K7/8/8/8/8/8/8/8"],
        "`export`, all columns": ["export", archive, "-o", os.devnull],
    }
    terabytes = archive.stat().st_size / games * GAMES_OF_LICHESS / 1e12
    print(f"\n| 7 billion such games, {terabytes:.2f} TB at `fast` | games a second | core hours |")
    print("| --- | --- | --- |")
    for name, arguments in jobs.items():
        work = partial(run, p16_binary, "-qT1", *arguments)
        rate = games / statistics.median(timed(work)[0] for _ in range(ROUNDS))
        print(f"| {name} | {rate:,.0f} | {GAMES_OF_LICHESS / rate / 3600:.1f} |", flush=True)


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    dump = setup.dump
    archive = setup.packed("fast")
    output = setup.folder / "out.parquet"

    print_heading()
    commands: dict[str, Command] = {
        f"`-T {threads}`": [setup.p16, "export", f"-qfT{threads}", archive, "-o", output]
        for threads in (1, 2)
    }
    time_against(
        "`export`, all columns",
        {name: partial(export, command, output) for name, command in commands.items()},
        "pgn-reader and shakmaty",
        partial(run, setup.folder / "replay", dump),
    )
    ours = {"`p16.open`": partial(read_with_p16, archive)}
    time_against(
        f"Python, {GAMES_FOR_PYTHON:,} games",
        ours,
        "python-chess",
        partial(read_with_python_chess, dump),
        rounds=1,
    )

    print("\n| `export` | MB of memory | Parquet, MB |\n| --- | --- | --- |")
    for name, command in commands.items():
        memory = measure_usage(command).megabytes
        print(f"| {name} | {memory:.0f} | {output.stat().st_size / 1e6:.1f} |")
    print_estimates(setup.p16, dump, archive)


if __name__ == "__main__":
    main()
