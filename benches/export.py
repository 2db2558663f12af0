"""Times `p16 export` against a plain replay, and the Python package against python-chess.

It prints Markdown tables. The games and plies of each run must equal its peer's. The Python that
runs it needs a release build of the package p16, and pyarrow and chess.
"""

import argparse
import os
import statistics
import subprocess
from functools import partial
from itertools import islice
from pathlib import Path

import chess.pgn
import pyarrow.parquet as pq
from pairs import ROUNDS, packed, print_heading, race, run, timed

import p16

# python-chess reads some hundreds of games a second.
GAMES_FOR_PYTHON = 10_000
GAMES_OF_LICHESS = 7_000_000_000


class Export:
    def __init__(self, p16_binary: str, archive: Path, threads: int) -> None:
        self.output = archive.with_suffix(".parquet")
        self.command = [
            p16_binary,
            "export",
            f"-qfT{threads}",
            str(archive),
            "-o",
            str(self.output),
        ]
        self.most_bytes = 0

    def __call__(self) -> str:
        with subprocess.Popen(self.command) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{self.command} failed")
        # A child starts with the peak of its parent, so this may overstate.
        self.most_bytes = max(self.most_bytes, usage.ru_maxrss * 1024)
        plies = pq.read_table(self.output, columns=["plies"])["plies"].to_numpy()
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
    games, find = len(p16.open(archive)), ["find", str(archive), "--count"]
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("dump", type=Path, help="a plain PGN file of standard games")
    parser.add_argument("folder", type=Path, help="for scratch files")
    parser.add_argument("replay", help="the program that `cargo bench --bench replay` builds")
    arguments = parser.parse_args()
    dump = arguments.dump
    archive = packed(arguments.p16, dump, arguments.folder, "fast")

    print_heading()
    exports = {f"`-T {threads}`": Export(arguments.p16, archive, threads) for threads in (1, 2)}
    race(
        "`export`, all columns",
        exports,
        "pgn-reader and shakmaty",
        partial(run, arguments.replay, dump),
    )
    ours = {"`p16.open`": partial(read_with_p16, archive)}
    race(
        f"Python, {GAMES_FOR_PYTHON:,} games",
        ours,
        "python-chess",
        partial(read_with_python_chess, dump),
    )

    print("\n| `export` | MB of memory, at most | Parquet, MB |\n| --- | --- | --- |")
    for name, export in exports.items():
        print(
            f"| {name} | {export.most_bytes / 1e6:.0f} | {export.output.stat().st_size / 1e6:.1f} |"
        )
    print_estimates(arguments.p16, dump, archive)


if __name__ == "__main__":
    main()
