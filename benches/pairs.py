"""What the benchmarks share: paired timings, printed as table rows."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

ROUNDS = 3

# It does the work once, and returns an answer that its rival must give too.
Work = Callable[[], object]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def packed(p16: str, dump: Path, folder: Path, level: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"{dump.stem}-{level}.p16a"
    run(p16, "pack", dump, "-qf", "-o", archive, "--level", level)
    return archive


def timed(work: Work) -> tuple[float, object]:
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def print_heading() -> None:
    print("| job | p16 | seconds | peer | seconds | times as fast |")
    print("| --- | --- | --- | --- | --- | --- |")


def race(
    job: str, ours: Mapping[str, Work], peer_name: str, peer: Work, rounds: int = ROUNDS
) -> None:
    """Prints a row for each of `ours`: medians over rounds in which all take their turn."""
    theirs: list[float] = []
    times: dict[str, list[float]] = {name: [] for name in ours}
    for _ in range(rounds):
        seconds, expected = timed(peer)
        theirs.append(seconds)
        for name, work in ours.items():
            seconds, answer = timed(work)
            if answer != expected:
                raise SystemExit(f"{job}: {name} gives {answer}, and {peer_name} {expected}")
            times[name].append(seconds)
    for name, mine in times.items():
        ratio = statistics.median(b / a for a, b in zip(mine, theirs, strict=True))
        cells = [job, name, f"{statistics.median(mine):.3f}", peer_name]
        cells += [f"{statistics.median(theirs):.3f}", f"{ratio:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
