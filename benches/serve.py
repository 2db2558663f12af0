"""Times `p16 serve` against `p16 explore`, and under 16 clients, on the positions of real games.

It prints Markdown tables. Requests have Lichess's defaults, so they also list eight games. The
results of each must equal the command's. It needs Linux, and wrk for the clients.
"""

import argparse
import http.client
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from index import slow_end
from pairs import ROUNDS, run, timed

PAIRED_GAMES = 25
LOAD_GAMES = 4000
CLIENTS = 16
# The clients ask for each next position in turn.
WRK_SCRIPT = """
local paths, at = {}, 0
init = function(arguments) for path in io.lines(arguments[1]) do paths[#paths + 1] = path end end
request = function() at = at % #paths + 1 return wrk.format(nil, paths[at]) end
"""


@contextmanager
def serving(p16: str, archive: Path) -> Iterator[tuple[str, int]]:
    """The address and the process id of a new server, which has nothing cached."""
    command = [p16, "serve", "-qT2", str(archive), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.kill()


def lines_of(p16: str, games: Path, count: int) -> list[list[str]]:
    """The moves up to each position of some games, in order."""
    sample = run(p16, "find", games, "--moves", "", "--sample", str(count), "--format", "uci")
    moves = [game.split() for game in sample.splitlines()]
    return [game[:ply] for game in moves for ply in range(len(game) + 1)]


def path_of(line: list[str]) -> str:
    return f"/lichess?play={','.join(line)}"


def race(p16: str, archive: Path, lines: list[list[str]]) -> None:
    rows: dict[str, list[tuple[float, float]]] = {"all": [], "that some game reaches": []}
    with serving(p16, archive) as (address, _):
        connection = http.client.HTTPConnection(address.removeprefix("http://"))

        def request(line: list[str]) -> bytes:
            connection.request("GET", path_of(line))
            return connection.getresponse().read()

        for line in lines:
            explore = partial(run, p16, "explore", "-qT2", "--json", "--moves", " ".join(line))
            # The first run brings the files into the page cache for both.
            expected = json.loads(explore(archive))
            theirs, _ = timed(partial(explore, archive))
            ours, text = timed(partial(request, line))
            assert isinstance(text, bytes)
            if any(json.loads(text)[it] != expected[it] for it in ("white", "draws", "black")):
                raise SystemExit(f"{line}: the server and the command differ")
            rows["all"].append((ours, theirs))
            if expected["games"]:
                rows["that some game reaches"].append((ours, theirs))
    print(
        "| positions | count | request ms: median, 95%, mean | `explore` ms | request is slower |"
    )
    print("| --- | --- | --- | --- | --- |")
    for name, pairs in rows.items():
        measures = statistics.median, slow_end, statistics.mean
        cells = [
            ", ".join(f"{1000 * measure(list(times)):.1f}" for measure in measures)
            for times in zip(*pairs, strict=True)
        ]
        slower = statistics.mean(ours > theirs for ours, theirs in pairs)
        print(f"| {name} | {len(pairs)} | {' | '.join(cells)} | {slower:.1%} |", flush=True)


def load(p16: str, archive: Path, lines: list[list[str]], seconds: int) -> None:
    """One client and many take turns, since the machine's speed drifts from minute to minute."""
    print("\n| clients | requests a second | errors | peak MB |\n| --- | --- | --- | --- |")
    rates: dict[int, list[float]] = {1: [], CLIENTS: []}
    with tempfile.TemporaryDirectory() as folder:
        script, paths = Path(folder, "walk.lua"), Path(folder, "paths")
        script.write_text(WRK_SCRIPT)
        paths.write_text("\n".join(map(path_of, lines)))
        for clients in [1, CLIENTS] * ROUNDS:
            with serving(p16, archive) as (address, pid):
                flags = ["-t1", f"-c{clients}", f"-d{seconds}s", "--timeout", "10s"]
                report = run("wrk", *flags, "-s", script, address, "--", paths)
                status = Path(f"/proc/{pid}/status").read_text()
            rate = float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])
            errors = "; ".join(re.findall(r"Socket errors.*|Non-2xx.*", report)) or "none"
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
            print(f"| {clients} | {rate:.0f} | {errors} | {peak:.0f} |", flush=True)
            rates[clients].append(rate)
    ratio = statistics.median(many / one for one, many in zip(*rates.values(), strict=True))
    print(f"\n{CLIENTS} clients get {ratio:.2f} times as many answers as one.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("archive", type=Path, help="the one to serve, with its index")
    parser.add_argument("games", type=Path, help="an archive of the real games to replay")
    parser.add_argument("--seconds", type=int, default=60, help="of each load")
    arguments = parser.parse_args()
    p16, archive = arguments.p16, arguments.archive
    race(p16, archive, lines_of(p16, arguments.games, PAIRED_GAMES))
    load(p16, archive, lines_of(p16, arguments.games, LOAD_GAMES), arguments.seconds)


if __name__ == "__main__":
    main()
