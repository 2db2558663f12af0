"""Times positions and the searches of moves on one thread, each against its peer.

It prints Markdown tables. The rows of each run must be as many as its peer's. The Python that runs
it needs a release build of the package p16, and chess.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path

import chess.pgn
from pairs import (
    Command,
    Setup,
    Work,
    discarding_output,
    measure_usage,
    print_heading,
    run,
    time_against,
)
from queries import PGN_EXTRACT

import p16

# python-chess makes the FENs of some hundreds of games a second.
GAMES_FOR_PYTHON = 10_000
# Nearly every game is replayed to its end for this, since a king can always get to a8.
UNPRUNED = "K7/8/8/8/8/8/8/8"
PATTERNS = ["Ke2", "N*#", "*=N", "K*+", "Q*1*8"]
BENONI = "rnbqkb1r/pp1p1ppp/4pn2/2pP4/2P5/2N5/PP2PPPP/R1BQKBNR"
QUERIES: dict[str, object] = {
    "a move": {"white-move": "Nb7"},
    "sub-fen": {"sub-fen": UNPRUNED},
    "48 sub-fens": {
        "sub-fen": [
            f"8/8/8/8/8/8/{f'{file}{piece}{7 - file}'.replace('0', '')}/k7"
            for file in range(8)
            for piece in "QRBNqr"
        ]
    },
    "material": {"material": ["KBNKNN", "KQQRRBBNNPPPPKQRRBBNNPPPP"]},
    "imbalance": {"imbalance": ["QQvRR", "NNNvB"]},
    "mate": {"result-type": "mate"},
    "a streak": {"streak": [{"captured": ""}, {"moved": "K", "captured": "Q"}, {"captured": ""}]},
    "a long streak": {"streak": [{"imbalance": "v"}] * 40 + [{"moved": "K", "captured": "Q"}]},
    "a sequence": {
        "sequence": [
            {"sub-fen": BENONI},
            {"streak": [{"white-move": "e5"}, {"black-move": "dxe5"}, {"white-move": "f5"}]},
            {"white-move": "Ne4"},
        ]
    },
    "every kind of rule": {
        "streak": [
            {"sub-fen": "8/8/8/8/8/8/8/6K1", "imbalance": ["v", "Pv"], "captured": ""},
            {"white-move": ["Nf3", "Qd2"], "black-move": "Nf6"},
            {"sub-fen": UNPRUNED},
        ]
    },
}


def planes(archive: Path, seed: int | None) -> int:
    positions = p16.open(archive, threads=1)[:GAMES_FOR_PYTHON].positions()
    return sum(len(batch) for batch in positions.batches(1024, seed=seed))


def fens_and_moves_with_python_chess(dump: Path) -> int:
    rows = 0
    with dump.open(encoding="utf-8") as text:
        for game in islice(iter(partial(chess.pgn.read_game, text), None), GAMES_FOR_PYTHON):
            board = game.board()
            for move in game.mainline_moves():
                rows += bool(board.fen() and move.uci())
                board.push(move)
    return rows


def count_lines(command: Command) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as source:
        counted = subprocess.run(["grep", "-c", "."], stdin=source.stdout, stdout=subprocess.PIPE)
    return int(counted.stdout)


def time_fens(setup: Setup, archive: Path) -> None:
    ours: Command = [setup.p16, "positions", archive, "-qT1", "--format", "fen"]
    peer: Command = [PGN_EXTRACT, "-s", "--quiet", f"-l{os.devnull}", "-Wepd", setup.dump]
    # pgn-extract also prints each game's last position.
    rows = count_lines(ours) + len(p16.open(archive))
    if rows != (peer_rows := count_lines(peer)):
        raise SystemExit(f"p16 has {rows} positions, and pgn-extract {peer_rows}")
    work = {"`fast`": discarding_output(*ours)}
    time_against("FENs", work, "`pgn-extract -Wepd`", discarding_output(*peer), rounds=3)


def time_searches(setup: Setup, archive: Path) -> None:
    def search(*flags: str) -> Work:
        return discarding_output(setup.p16, "find", archive, "-qT1", "--count", *flags)

    searches = {f"`--played {it}`": search("--played", it) for it in PATTERNS}
    searches |= {f"`--scout`, {it}": search("--scout", json.dumps(QUERIES[it])) for it in QUERIES}
    time_against("search", searches, "`--pieces`, unpruned", search("--pieces", UNPRUNED))


def print_memory(setup: Setup, archive: Path) -> None:
    longer = setup.folder / "four-times.p16a"
    copies = [shutil.copy(archive, setup.folder / f"copy-{number}") for number in range(4)]
    run(setup.p16, "merge", "-qf", *copies, "-o", longer)
    loop = "for _ in p16.open(sys.argv[1], threads=1).positions().batches(seed=1): pass"
    positions = [setup.p16, "positions", "-qT1", "--format"]
    commands = {f"`--format {it}`": [*positions, it] for it in ("fen", "csv", "parquet")}
    commands["shuffled planes"] = [sys.executable, "-c", f"import p16, sys\n{loop}"]
    print("\n| MB of memory | the dump | four times the dump |\n| --- | --- | --- |")
    for name, command in commands.items():
        once, four_times = (measure_usage([*command, it]).megabytes for it in (archive, longer))
        print(f"| {name} | {once:.0f} | {four_times:.0f} |", flush=True)


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    archive = setup.packed("fast")
    print_heading()
    time_against(
        f"planes of {GAMES_FOR_PYTHON:,} games",
        {"in order": partial(planes, archive, None), "shuffled": partial(planes, archive, 1)},
        "python-chess, FENs and moves",
        partial(fens_and_moves_with_python_chess, setup.dump),
        rounds=1,
    )
    time_fens(setup, archive)
    time_searches(setup, archive)
    print_memory(setup, archive)


if __name__ == "__main__":
    main()
