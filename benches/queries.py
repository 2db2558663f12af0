"""Times `p16 find` on one thread against pgn-extract and `zstd -dc | grep -c`.

It prints a Markdown table. Every count must equal its peer's.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

from pairs import Setup, Work, print_heading, run, time_against

# pgn-extract needs minutes for more text than this.
MAX_BYTES_FOR_POSITIONS = 200 << 20
PGN_EXTRACT = shutil.which("pgn-extract", path=f"{os.defpath}:/usr/games") or "pgn-extract"


def counters(p16: str, archives: dict[str, Path], *flags: str) -> dict[str, Work]:
    def count(archive: Path) -> int:
        return int(run(p16, "find", archive, "-qT1", "--count", *flags))

    return {f"`{level}`": partial(count, archive) for level, archive in archives.items()}


def pgn_extract(*arguments: str | Path) -> str:
    return run(PGN_EXTRACT, "-s", "--quiet", f"-l{os.devnull}", *arguments)


def positions(p16: str, archive: Path, folder: Path) -> dict[str, str]:
    """An opening, and two positions of the first game that comes to king and pawn against king.

    They are placements alone, since pgn-extract compares no other field of a FEN.
    """
    game = folder / "game.pgn"
    run(p16, "find", archive, "-qf", "--material", "KPk", "--limit", "1", "-o", game)
    boards = [line.split()[0] for line in pgn_extract("-Wepd", game).splitlines() if line]
    endgame = next(board for board in boards if sum(map(str.isalpha, board)) <= 7)
    opening = "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R"
    return {"opening": opening, "middlegame": boards[30], "endgame": endgame}


def extract_count(dump: Path, placement: str, folder: Path) -> int:
    wanted = folder / "position.txt"
    found = folder / "found.pgn"
    wanted.write_text(f'FEN "{placement} w - - 0 1"\n')
    pgn_extract("-t", wanted, "-o", found, dump)
    return len(re.findall(rb"^\[Event ", found.read_bytes(), re.MULTILINE))


def players(p16: str, archive: Path) -> dict[str, str]:
    sample = run(p16, "find", archive, "--sample", "2000", "--json").splitlines()
    names = Counter(json.loads(line)["tags"]["White"] for line in sample)
    del names["?"]
    return {"busiest": names.most_common()[0][0], "occasional": names.most_common()[-1][0]}


def grep_count(compressed: Path, name: str) -> int:
    patterns = [part for side in ("White", "Black") for part in ("-e", f'[{side} "{name}"]')]
    with subprocess.Popen(["zstd", "-dcq", compressed], stdout=subprocess.PIPE) as zstd:
        grep = ["grep", "-cF", *patterns]
        return int(
            subprocess.check_output(grep, stdin=zstd.stdout, env={**os.environ, "LC_ALL": "C"})
        )


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    p16 = setup.p16
    dump = setup.dump
    folder = setup.folder
    archives = {level: setup.packed(level) for level in ("fast", "store", "best")}

    print_heading()
    if dump.stat().st_size <= MAX_BYTES_FOR_POSITIONS:
        for phase, fen in positions(p16, archives["fast"], folder).items():
            ours = counters(p16, archives, "--fen", fen)
            peer = partial(extract_count, dump, fen, folder)
            time_against(f"`find --fen`, {phase}", ours, "pgn-extract", peer, rounds=3)
    compressed = folder / f"{dump.stem}-3.pgn.zst"
    run("zstd", "-3qf", dump, "-o", compressed)
    for kind, name in players(p16, archives["fast"]).items():
        ours = counters(p16, archives, "--player", name)
        peer = partial(grep_count, compressed, name)
        time_against(f"`find --player`, {kind}", ours, "`zstd -dc \\| grep -c`", peer)

    print("\n| level | summaries, as a share of the archive |\n| --- | --- |")
    for level, archive in archives.items():
        info = json.loads(run(p16, "info", "--json", archive))
        # An upper bound: all block headers, the block table, and the column of final material.
        spent = (
            info["archive_bytes"]
            - sum(info["columns"].values())
            + info["columns"].get("material", 0)
        )
        print(f"| `{level}` | {spent / info['archive_bytes']:.2%} |")


if __name__ == "__main__":
    main()
