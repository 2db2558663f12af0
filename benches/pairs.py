"""What the benchmarks share: their arguments, paired timings and peak memory."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 5

# Does a job once, and returns a result that must equal that of the peer it is timed against.
Work = Callable[[], object]
Command = Sequence[str | Path]


@dataclass
class Setup:
    """The arguments that scripts/bench gives to each benchmark."""

    p16: str
    dump: Path
    folder: Path
    pzstd_dump: Path | None

    @staticmethod
    def from_arguments(description: str | None) -> "Setup":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("p16")
        parser.add_argument("dump", type=Path, help="a plain PGN file")
        parser.add_argument("folder", type=Path, help="for scratch, with benches/*.rs built")
        parser.add_argument(
            "--framed", dest="pzstd_dump", type=Path, help="the dump as pzstd wrote it, if at hand"
        )
        return Setup(**vars(parser.parse_args()))

    def packed(self, level: str) -> Path:
        archive = self.folder / f"{self.dump.stem}-{level}.p16a"
        run(self.p16, "pack", self.dump, "-q", "--skip-existing", "-o", archive, "--level", level)
        return archive


@dataclass
class Usage:
    seconds: float
    # Peak resident memory, mapped pages included.
    megabytes: float


def first_games(dump: Path, limit: int) -> bytes:
    """The games that end within `limit` bytes, but for the last."""
    with dump.open("rb") as file:
        text = file.read(limit)
    return text[: text.rindex(b"\n[Event ") + 1]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def discarding_output(*command: str | Path) -> Work:
    """A command whose output is thrown away."""
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL).returncode


def measure_usage(command: Command, feed: Command = ("true",)) -> Usage:
    """Runs a command with the output of `feed` as its input, and throws its output away.

    GNU time starts the command, since a child of this process would inherit its peak.
    """
    with subprocess.Popen(feed, stdout=subprocess.PIPE) as source:
        started = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", *command],
            stdin=source.stdout,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - started
    if done.returncode != 0:
        raise SystemExit(f"{command}: {done.stderr}")
    return Usage(seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)


def timed(work: Work) -> tuple[float, object]:
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def print_heading() -> None:
    print("| job | p16 | seconds | peer | seconds | times as fast |")
    print("| --- | --- | --- | --- | --- | --- |")


def time_against(
    job: str, ours: Mapping[str, Work], peer_name: str, peer: Work, rounds: int = ROUNDS
) -> None:
    """Prints a row for each of `ours`: medians over rounds in which all take their turn."""
    theirs: list[float] = []
    times: dict[str, list[float]] = {name: [] for name in ours}
    for _ in range(rounds):
        # No job is to wait for the disk on behalf of the one before it.
        os.sync()
        seconds, expected = timed(peer)
        theirs.append(seconds)
        for name, work in ours.items():
            os.sync()
            seconds, answer = timed(work)
            if answer != expected:
                raise SystemExit(f"{job}: {name} gives {answer}, and {peer_name} {expected}")
            times[name].append(seconds)
    for name, mine in times.items():
        ratio = statistics.median(b / a for a, b in zip(mine, theirs, strict=True))
        cells = [job, name, f"{statistics.median(mine):.3f}", peer_name]
        cells += [f"{statistics.median(theirs):.3f}", f"{ratio:.{1 if ratio >= 2 else 2}f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
