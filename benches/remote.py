"""Times downloads and queries through a proxy that adds 30 ms to each request to nginx.

It prints Markdown tables. Each answer must equal that of the local file. It needs nginx, openssl
and curl, and tests/servers on Python's path.
"""

import argparse
import filecmp
import hashlib
import itertools
import random
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

from delay_proxy import DelayProxy
from index import Query, Subject, take
from pairs import ROUNDS, run, timed
from servers import nginx

DELAY = 0.030
QUERIES = 40
MONTHS = 150


def time_packing(p16: str, dump: Path, proxy: DelayProxy, folder: Path) -> None:
    url = f"{proxy.url}/{dump.name}"
    sha256 = hashlib.sha256(dump.read_bytes()).hexdigest()
    pack = partial(run, p16, "pack", "-qfT2", "-o")
    jobs = {
        "download alone": partial(run, "curl", "-fsS", "--noproxy", "*", "-o", "/dev/null", url),
        "pack the file": partial(pack, folder / "local.p16a", dump),
        "pack URL": partial(pack, folder / "remote.p16a", url),
        "pack URL --sha256": partial(pack, folder / "remote.p16a", url, "--sha256", sha256),
    }
    rounds = [[timed(job)[0] for job in jobs.values()] for _ in range(2 * ROUNDS - 1)]
    if not filecmp.cmp(folder / "local.p16a", folder / "remote.p16a", shallow=False):
        raise SystemExit("the two archives differ")
    print("| job | seconds | times the slower of the first two |\n| --- | --- | --- |")
    for column, name in enumerate(jobs):
        seconds = statistics.median(times[column] for times in rounds)
        ratio = statistics.median(times[column] / max(times[:2]) for times in rounds)
        print(f"| {name} | {seconds:.2f} | {ratio:.2f} |", flush=True)


def time_filter(p16: str, archive: Path, slow: DelayProxy, quick: DelayProxy) -> None:
    count = partial(run, p16, "find", "-qT2", "--elo", "2000..", "--count")
    rounds = []
    for _ in range(ROUNDS):
        slow.take_totals()
        pair = [timed(partial(count, f"{proxy.url}/{archive.name}")) for proxy in (slow, quick)]
        if {answer for _, answer in pair} != {count(archive)}:
            raise SystemExit("the counts differ")
        rounds.append([seconds for seconds, _ in pair])
    _, requests, fetched = slow.take_totals()
    delayed, prompt = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(first / second for first, second in rounds)
    print(
        f"\n`find --elo 2000.. --count` fetches {fetched / archive.stat().st_size:.1%}",
        f"in {requests} requests: {delayed:.2f} s with the delay and {prompt:.2f} s without,",
        f"which is {ratio:.1f} times.\n",
    )


def count_round_trips(subject: Subject, job: str, queries: list[Query], proxy: DelayProxy) -> None:
    rows = []
    for command, *rest in queries:
        ask = partial(run, subject.p16, command, "-qT2")
        proxy.take_totals()
        seconds, answer = timed(partial(ask, f"{proxy.url}/{subject.archive.name}", *rest))
        if answer != ask(subject.archive, *rest):
            raise SystemExit(f"{command} {rest}: the answers differ")
        round_trips, requests, fetched = proxy.take_totals()
        rows.append((round_trips, requests, fetched / 1e6, seconds))
    cells = [f"{statistics.median(it):.3g}, {max(it):.3g}" for it in zip(*rows, strict=True)]
    print(f"| {subject.archive.name} | {job} | {' | '.join(cells)} |", flush=True)


def time_folder(p16: str, archive: Path, proxy: DelayProxy, folder: Path) -> None:
    """Explores a folder of many copies of an indexed archive, and one of them alone."""
    months = folder / "months"
    months.mkdir()
    run(p16, "find", "-q", archive, "--limit", "20000", "-o", months / "0.p16a")
    run(p16, "index", "-q", months)
    for copy, extension in itertools.product(range(1, MONTHS), ["p16a", "p16i"]):
        shutil.copy(months / f"0.{extension}", months / f"{copy}.{extension}")
    run(p16, "catalog", "-q", months)
    explore = partial(run, p16, "explore", "-qT2", "--json", "--moves", "1. e4 e5")
    places = [f"{proxy.url}/months/", f"{proxy.url}/months/0.p16a"]
    rounds = [[timed(partial(explore, place)) for place in places] for _ in range(ROUNDS)]
    if {answer for (_, answer), _ in rounds} != {explore(months)}:
        raise SystemExit("the answers differ")
    ratio = statistics.median(many / one for (many, _), (one, _) in rounds)
    seconds = statistics.median(many for (many, _), _ in rounds)
    print(f"`explore` of {MONTHS} archives takes {seconds:.2f} s, {ratio:.1f} times one's.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("dump", type=Path, help="as pzstd wrote it")
    parser.add_argument("archives", nargs="*", type=Path, help="large ones, with their indexes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        indexes = [archive.with_suffix(".p16i") for archive in arguments.archives]
        for path in [arguments.dump, *arguments.archives, *indexes]:
            (folder / path.name).symlink_to(path.resolve())
        with nginx(folder, folder) as server:
            port = int(server.http.rpartition(":")[2])
            slow, quick = DelayProxy(port, DELAY), DelayProxy(port, 0)
            time_packing(arguments.p16, arguments.dump, slow, folder)
            time_filter(arguments.p16, folder / "local.p16a", slow, quick)
            time_folder(arguments.p16, folder / "local.p16a", slow, folder)
            print("| archive | query | round trips: median, most | requests | MB | seconds |")
            print("| --- | --- | --- | --- | --- | --- |")
            for archive in arguments.archives:
                subject = Subject.open(arguments.p16, archive)
                numbers = random.Random(1).choices(range(1, subject.games + 1), k=QUERIES)
                count_round_trips(subject, "get", [["get", str(it)] for it in numbers], slow)
                count_round_trips(subject, "explore", take(QUERIES, subject.positions()), slow)


if __name__ == "__main__":
    main()
