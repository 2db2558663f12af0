"""Times queries with an index against scans, as whole processes on two threads.

It prints a Markdown table for archives that are indexed already. Positions are drawn from all
plies of all games alike. Wherever a scan is timed, its answer must equal the index's.
"""

import argparse
import json
import os
import random
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pairs import run, timed

POSITIONS = 120
COLD_POSITIONS = 30
TAG_QUERIES = 15
MOST_GAMES_OF_PLAYER = 20
# Longer than nearly every game. A game is taken with a chance of its plies in this many.
LONGEST = 300

Query = list[str]


@dataclass
class Subject:
    p16: str
    archive: Path
    games: int
    is_best: bool
    draws: random.Random

    @staticmethod
    def open(p16: str, archive: Path) -> "Subject":
        info = json.loads(run(p16, "info", archive, "--json"))
        if not info.get("index", {}).get("current"):
            raise SystemExit(f"{archive} has no current index")
        size = info["index"]["bytes"] / info["games"]
        print(f"| {archive.name} | index bytes a game | {size:.1f} | | | | |", flush=True)
        return Subject(p16, archive, info["games"], info["level"] == "best", random.Random(1))

    def random_games(self) -> Iterator[tuple[dict[str, str], list[str]]]:
        while True:
            numbers = [str(self.draws.randint(1, self.games)) for _ in range(20)]
            for line in run(self.p16, "get", self.archive, "--json", *numbers).splitlines():
                game = json.loads(line)
                yield game["tags"], game["moves"]

    def positions(self) -> Iterator[Query]:
        while True:
            numbers = [str(self.draws.randint(1, self.games)) for _ in range(50)]
            for line in run(self.p16, "get", self.archive, "--format=uci", *numbers).splitlines():
                moves = line.split()
                ply = self.draws.randrange(LONGEST)
                if ply <= len(moves):
                    yield ["explore", "--json", "--moves", " ".join(moves[:ply])]

    def ids(self) -> Iterator[Query]:
        for tags, _ in self.random_games():
            if "Site" in tags:
                yield ["find", "--id", tags["Site"]]

    def players(self) -> Iterator[Query]:
        for tags, _ in self.random_games():
            query = ["find", "--player", tags.get("White", "?")]
            if 0 < int(self.ask([*query, "--count"])) <= MOST_GAMES_OF_PLAYER:
                yield query

    def ask(self, query: Query) -> str:
        return run(self.p16, *query, "-qT2", self.archive)

    def drop_from_cache(self) -> None:
        for path in self.archive, self.archive.with_suffix(".p16i"):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def race(self, job: str, queries: list[Query], scans: int) -> None:
        """Only the first `scans` queries are also scanned for. The others take their median."""
        ours: list[float] = []
        theirs: list[float] = []
        for query in queries:
            self.ask(query)
            seconds, answer = timed(partial(self.ask, query))
            ours.append(seconds)
            if len(theirs) < scans:
                seconds, expected = timed(partial(self.ask, [*query, "--no-index"]))
                theirs.append(seconds)
                if answer != expected:
                    raise SystemExit(f"{query}: the index and a scan differ")
        cells = [f"{1000 * statistics.median(ours):.1f}", f"{1000 * slow_end(ours):.1f}"]
        if theirs:
            scan = statistics.median(theirs)
            theirs += [scan] * (len(ours) - len(theirs))
            slowdowns = [mine / other for mine, other in zip(ours, theirs, strict=True)]
            cells += [f"{scan:.2f}", f"{1 / statistics.median(slowdowns):.0f}"]
            cells += [f"{1 / slow_end(slowdowns):.0f}"]
        print(f"| {self.archive.name} | {job} | {' | '.join(cells)} |", flush=True)

    def cold(self, queries: list[Query]) -> None:
        times = []
        for query in queries:
            self.drop_from_cache()
            times.append(1000 * timed(partial(self.ask, query))[0])
        cells = f"{statistics.median(times):.1f} | {slow_end(times):.1f}"
        print(f"| {self.archive.name} | explore, cold | {cells} | | | |", flush=True)


def slow_end(values: list[float]) -> float:
    """The 95th percentile."""
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def take(count: int, queries: Iterator[Query]) -> list[Query]:
    return [next(queries) for _ in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("archives", nargs="+", type=Path)
    parser.add_argument("--scans", type=int, help="positions to scan for [60, or 1 at best]")
    arguments = parser.parse_args()
    print("| archive | query | median ms | 95% ms | scan s | times as fast: median | 95% |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for archive in arguments.archives:
        subject = Subject.open(arguments.p16, archive)
        scans = arguments.scans if arguments.scans is not None else 1 if subject.is_best else 60
        positions = take(POSITIONS, subject.positions())
        subject.race("explore", positions, scans)
        if not subject.is_best:
            subject.race("--id", take(TAG_QUERIES, subject.ids()), TAG_QUERIES)
            subject.race("--player", take(TAG_QUERIES, subject.players()), TAG_QUERIES)
        subject.cold(positions[:COLD_POSITIONS])


if __name__ == "__main__":
    main()
