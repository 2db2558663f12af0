"""Times two builds of p16 against each other, to show what a change has gained or lost.

It prints a Markdown table. Set P16_CPU to cap the vector code of both. A short sample is repeated,
so that starting a process does not count.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from pairs import discarding_output, print_heading, run, time_against

MIN_BYTES = 30 << 20
# Those that every release has.
COLUMNS = (
    "game,id,event,timestamp,white,black,white_elo,black_elo,white_rating_diff,black_rating_diff,"
    "white_title,black_title,result,speed,time_base,time_increment,eco,opening,termination,"
    "variant,fen,plies,moves,words,clocks,evals,tags,problem"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("samples", type=Path, nargs="+", help="PGN files, plain or in zstd")
    parser.add_argument("--export", action="store_true", help="time `export`, and not `pack`")
    arguments = parser.parse_args()
    print_heading()
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.pgn")
        archive = Path(folder, "text.p16a")
        for sample in arguments.samples:
            games = subprocess.check_output(["zstd", "-dcf", sample])
            size = text.write_bytes(games * (MIN_BYTES // len(games) + 1))
            job: list[str | Path] = ["pack", text]
            if arguments.export:
                run(arguments.old, "pack", "-qf", text, "-o", archive)
                job = ["export", archive, "--columns", COLUMNS]
            job += ["-qT1", "-o", os.devnull]
            time_against(
                f"`{job[0]}` of {sample.name}, {size / 1e6:.0f} MB, one thread",
                {"new": discarding_output(arguments.new, *job)},
                "old",
                discarding_output(arguments.old, *job),
            )


if __name__ == "__main__":
    main()
