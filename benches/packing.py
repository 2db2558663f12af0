"""Measures sizes, and times `pack`, `unpack`, `get` and `merge` against zstd.

It prints Markdown tables. Every archive is checked against the dump before it is timed.
"""

import contextlib
import json
import shlex
import shutil
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

from pairs import (
    ROUNDS,
    Command,
    Setup,
    Work,
    discarding_output,
    first_games,
    measure_usage,
    print_heading,
    run,
    time_against,
)

# zstd -19 needs more than a second for a MB, so it is timed on the start of the dump.
MAX_BYTES_FOR_LEVEL_19 = 16_000_000
# Jobs of a fraction of a second need more rounds to outlast a busy spell of the machine.
QUICK_ROUNDS = 21


def shell(template: str, *values: object) -> Work:
    """A command line, whose output is thrown away."""
    line = template.format(*(shlex.quote(str(value)) for value in values))

    def work() -> None:
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", line], check=True, stdout=subprocess.DEVNULL
        )

    return work


def print_sizes(p16: str, dump: Path, archives: dict[str, Path]) -> None:
    clocks = int(run("bash", "-c", '{ grep -oF %clk "$0" || true; } | wc -l', dump))
    print("| level | bytes | a game | bits a ply | bits a clock |\n| --- | --- | --- | --- | --- |")
    for level, archive in archives.items():
        run(p16, "verify", "-q", archive, "--against", dump)
        info = json.loads(run(p16, "info", "--json", archive))
        size = info["archive_bytes"]
        columns = info["columns"]
        each_clock = f"{8 * columns['clocks'] / clocks:.2f}" if clocks else ""
        each_ply = f"{8 * columns['moves'] / max(info['plies'], 1):.2f}"
        each_game = size / max(info["games"], 1)
        print(f"| `{level}` | {size:,} | {each_game:.1f} | {each_ply} | {each_clock} |")


def serial_share(command: Command) -> float:
    """The part of all processor time that the busiest thread takes, not counting the two workers.

    Each serial stage has a thread of its own. Their times are read while the command runs.
    """
    times: dict[Path, int] = {}
    with subprocess.Popen(command) as child:
        while child.poll() is None:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                for thread in Path(f"/proc/{child.pid}/task").iterdir():
                    times[thread] = int((thread / "schedstat").read_text().split()[0])
            time.sleep(0.005)
    return sorted(times.values())[-3] / sum(times.values())


def time_best(p16: str, dump: Path, folder: Path) -> None:
    start = folder / "start.pgn"
    archive = folder / "start.p16a"
    start.write_bytes(first_games(dump, MAX_BYTES_FOR_LEVEL_19))
    ours = {
        "`pack`": shell("{} pack -qfT1 --level best {} -o {}", p16, start, archive),
        "`unpack -c`": shell("{} unpack -cT1 {}", p16, archive),
    }
    time_against(
        f"`best`, one thread, {start.stat().st_size / 1e6:.0f} MB",
        ours,
        "`zstd -19` packing",
        shell("zstd -19qf -T1 {} -o {}", start, folder / "out"),
        rounds=3,
    )


def time_indexing(p16: str, dump: Path, folder: Path) -> None:
    for level, rounds in ("fast", ROUNDS), ("best", 3):
        pack = "{} pack -qfT2 {} -o {} --level " + level
        indexed = shell(f"{pack} --index", p16, dump, folder / "indexed.p16a")
        plain = shell(pack, p16, dump, folder / "plain.p16a")
        time_against("`pack --index`", {f"`{level}`": indexed}, "`pack`", plain, rounds)


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    p16 = setup.p16
    dump = setup.dump
    folder = setup.folder
    archives = {level: setup.packed(level) for level in ("store", "fast", "best")}
    print_sizes(p16, dump, archives)

    fast = archives["fast"]
    best = archives["best"]
    out = folder / "out"
    zst = folder / "dump-3.zst"
    framed = setup.pzstd_dump or folder / "framed.zst"
    if not setup.pzstd_dump:
        run("pzstd", "-3qf", dump, "-o", framed)
    games = json.loads(run(p16, "info", "--json", fast))["games"]
    pack = "{} pack -qf {} -o {} -T{}"
    print()
    print_heading()
    time_quick = partial(time_against, rounds=QUICK_ROUNDS)
    time_quick(
        "`pack`, two threads",
        {"`fast`": shell(pack, p16, dump, out, 2)},
        "`zstd -3 -T2`",
        shell("zstd -3qf -T2 {} -o {}", dump, zst),
    )
    time_quick(
        "`pack` from pzstd",
        {"`fast`": shell(pack, p16, framed, out, 2)},
        "`zstd -dc \\| zstd -3 -T2`",
        shell("zstd -dcq {} | zstd -3qf -T2 -o {}", framed, zst),
    )
    time_quick(
        "`unpack -c`, two threads",
        {"`fast`": shell("{} unpack -cT2 {}", p16, fast)},
        "`zstd -dc`",
        shell("zstd -dc {}", zst),
    )
    time_quick(
        "`unpack` to a file",
        {"`fast`": shell("{} unpack -qfT2 {} -o {}", p16, fast, out)},
        "`zstd -d`, which does not sync",
        shell("zstd -dqf {} -o {}", zst, out),
    )
    time_quick(
        "`unpack` to a file",
        {"`fast`": shell("{} unpack -qfT2 {} -o {}", p16, fast, out)},
        "`zstd -d` and `sync`",
        shell("zstd -dqf {0} -o {1}; sync {1}", zst, out),
    )
    gets = {
        f"`{level}`, game {number:,}": discarding_output(p16, "get", archives[level], str(number))
        for level in ("fast", "best")
        for number in (max(games // 2, 1), games)
    }
    time_quick("`get`", gets, "`zstd -t`", discarding_output("zstd", "-tq", zst))
    copy = Path(shutil.copy(fast, folder / "copy.p16a"))
    time_quick(
        "`merge`",
        {"`fast`": shell("{} merge -qf {} {} -o {}", p16, fast, copy, out)},
        "`cat` and `sync`",
        shell("cat {0} {0} > {1}; sync {1}", fast, out),
    )
    time_best(p16, dump, folder)
    time_indexing(p16, dump, folder)

    print("\n| two threads | peak memory, MB | seconds |\n| --- | --- | --- |")
    packs: Command = [p16, "pack", "-qfT2", "-o", out]
    usages = {
        "`pack` from a file": measure_usage([*packs, dump]),
        "`pack` from a pipe": measure_usage([*packs, "-"], feed=["cat", dump]),
        "`pack` from pzstd": measure_usage([*packs, framed]),
        "`pack --level best`": measure_usage([*packs, dump, "--level", "best"]),
        "`unpack` to a file": measure_usage([p16, "unpack", "-qfT2", fast, "-o", out]),
        "`unpack -c` at `best`": measure_usage([p16, "unpack", "-cT2", best]),
    }
    for name, usage in usages.items():
        print(f"| {name} | {usage.megabytes:.0f} | {usage.seconds:.1f} |")
    shares = [
        statistics.median(serial_share([*packs, text]) for _ in range(ROUNDS))
        for text in (dump, framed)
    ]
    print(f"\nSerial share of `pack`: {shares[0]:.1%} from a file, {shares[1]:.1%} from pzstd.")


if __name__ == "__main__":
    main()
