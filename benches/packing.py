"""Measures sizes, and times `pack`, `unpack`, `get` and `merge` against zstd and a plain replay.

It prints Markdown tables. Every archive is checked against the dump before it is timed.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

from pairs import Work, packed, print_heading, race, run

# zstd -19 needs a quarter of an hour for a GB, so more text than this gets a lighter level.
MOST_BYTES_FOR_LEVEL_19 = 200 << 20


def shell(template: str, *values: object) -> Work:
    """A command line, whose output is thrown away."""
    line = template.format(*(shlex.quote(str(value)) for value in values))

    def work() -> None:
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", line], check=True, stdout=subprocess.DEVNULL
        )

    return work


def direct(*command: str | Path) -> Work:
    """The same without a shell, for commands that take less time than one does to start."""
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL).returncode


def print_sizes(p16: str, dump: Path, archives: dict[str, Path]) -> None:
    clocks = int(run("bash", "-c", '{ grep -oF %clk "$0" || true; } | wc -l', dump))
    print("| level | bytes | a game | bits a ply | bits a clock |\n| --- | --- | --- | --- | --- |")
    for level, archive in archives.items():
        run(p16, "verify", "-q", archive, "--against", dump)
        info = json.loads(run(p16, "info", "--json", archive))
        size, columns = info["archive_bytes"], info["columns"]
        each_clock = f"{8 * columns['clocks'] / clocks:.2f}" if clocks else ""
        each_ply = f"{8 * columns['moves'] / max(info['plies'], 1):.2f}"
        each_game = size / max(info["games"], 1)
        print(f"| `{level}` | {size:,} | {each_game:.1f} | {each_ply} | {each_clock} |")


def peak_megabytes(command: list[str | Path], stdin: Path | None = None) -> str:
    """Peak resident memory, mapped pages included. `stdin` comes through a pipe.

    GNU time starts the command, since a child of this process would inherit its peak.
    """
    with subprocess.Popen(["cat", stdin or os.devnull], stdout=subprocess.PIPE) as feed:
        timed: list[str | Path] = ["time", "-f", "%M", *command]
        report = subprocess.run(
            timed, stdin=feed.stdout, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
        )
    return f"{int(report.stderr.split()[-1]) * 1024 / 1e6:.0f}"


def serial_share(command: list[str | Path]) -> str:
    """The main thread's part of all processor time. It alone cuts the text and numbers names."""
    child = subprocess.Popen(command)
    # The main thread's count can still be read while the process waits to be reaped.
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    main = int(Path(f"/proc/{child.pid}/task/{child.pid}/schedstat").read_text().split()[0]) / 1e9
    usage = os.wait4(child.pid, 0)[2]
    return f"{main / (usage.ru_utime + usage.ru_stime):.1%}"


def wrapped(dump: Path, folder: Path) -> Path:
    """The dump's start with CRLF and wrapped at 80 columns, which only the general reader takes."""
    with dump.open("rb") as file:
        text = file.read(100 << 20)
    text = text[: text.rindex(b"\n\n[") + 2]
    lines = (
        line if line[:1] == b"[" else re.sub(rb"(.{1,80})( |$)", rb"\1\n", line).strip()
        for line in text.split(b"\n")
    )
    (folder / "wrapped.pgn").write_bytes(b"\n".join(lines).replace(b"\n", b"\r\n"))
    return folder / "wrapped.pgn"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("dump", type=Path, help="a plain PGN file")
    parser.add_argument("folder", type=Path, help="for scratch files")
    parser.add_argument("replay", help="the program that `cargo bench --bench replay` builds")
    parser.add_argument(
        "--framed", type=Path, help="the dump as pzstd wrote it, if that is at hand"
    )
    arguments = parser.parse_args()
    p16, dump, folder, replay = arguments.p16, arguments.dump, arguments.folder, arguments.replay
    archives = {level: packed(p16, dump, folder, level) for level in ("store", "fast", "best")}
    print_sizes(p16, dump, archives)

    fast, best, out, zst = archives["fast"], archives["best"], folder / "out", folder / "dump-3.zst"
    framed = arguments.framed or folder / "framed.zst"
    if not arguments.framed:
        run("pzstd", "-3qf", dump, "-o", framed)
    games = json.loads(run(p16, "info", "--json", fast))["games"]
    pack = "{} pack -qf {} -o {} -T{}"
    print()
    print_heading()
    race(
        "`pack`, two threads",
        {"`fast`": shell(pack, p16, dump, out, 2)},
        "`zstd -3 -T2`",
        shell("zstd -3qf -T2 {} -o {}", dump, zst),
    )
    race(
        "`pack` from pzstd",
        {"`fast`": shell(pack, p16, framed, out, 2)},
        "`zstd -dc \\| zstd -3 -T2`",
        shell("zstd -dcq {} | zstd -3qf -T2 -o {}", framed, zst),
    )
    race(
        "`unpack -c`, two threads",
        {"`fast`": shell("{} unpack -cT2 {}", p16, fast)},
        "`zstd -dc`",
        shell("zstd -dc {}", zst),
    )
    race(
        "`unpack` to a file",
        {"`fast`": shell("{} unpack -qfT2 {} -o {}", p16, fast, out)},
        "`zstd -d`, which does not sync",
        shell("zstd -dqf {} -o {}", zst, out),
    )
    for name, text in [
        ("`pack`, one thread", dump),
        ("`pack`, wrapped, one thread", wrapped(dump, folder)),
    ]:
        race(
            name,
            {"`fast`": shell(pack, p16, text, out, 1)},
            "pgn-reader and shakmaty",
            shell("{} {}", replay, text),
        )
    gets = {
        f"`{level}`, game {number:,}": direct(p16, "get", archives[level], str(number))
        for level in ("fast", "best")
        for number in (max(games // 2, 1), games)
    }
    race("`get`", gets, "`zstd -t`", direct("zstd", "-tq", zst))
    race(
        "`merge`",
        {"`fast`": shell("{0} merge -qf {1} {1} -o {2}", p16, fast, out)},
        "`cat` and `sync`",
        shell("cat {0} {0} > {1}; sync {1}", fast, out),
    )
    if dump.stat().st_size <= MOST_BYTES_FOR_LEVEL_19:
        ours = {
            "`pack`": shell(pack + " --level best", p16, dump, out, 1),
            "`unpack -c`": shell("{} unpack -cT1 {}", p16, best),
        }
        race(
            "`best`, one thread",
            ours,
            "`zstd -19` packing",
            shell("zstd -19qf -T1 {} -o {}", dump, out),
            rounds=1,
        )

    print("\n| two threads | peak memory, MB | seconds |\n| --- | --- | --- |")
    packs: list[str | Path] = [p16, "pack", "-qfT2", "-o", out]
    jobs: list[tuple[str, list[str | Path], Path | None]] = [
        ("`pack` from a file", [*packs, dump], None),
        ("`pack` from a pipe", [*packs, "-"], dump),
        ("`pack` from pzstd", [*packs, framed], None),
        ("`pack --level best`", [*packs, dump, "--level", "best"], None),
        ("`unpack`, `fast`", [p16, "unpack", "-cT2", fast], None),
        ("`unpack`, `best`", [p16, "unpack", "-cT2", best], None),
    ]
    for name, command, stdin in jobs:
        started = time.perf_counter()
        print(
            f"| {name} | {peak_megabytes(command, stdin)} | {time.perf_counter() - started:.1f} |",
            flush=True,
        )
    shares = [serial_share([*packs, text]) for text in (dump, framed)]
    print(f"\nSerial share of `pack`: {shares[0]} from a file, {shares[1]} from pzstd.")


if __name__ == "__main__":
    main()
