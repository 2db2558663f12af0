"""The archives that the tests share, and the command line, whose answers are the standard."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import invented
import pytest
from pyspark.sql import SparkSession

import p16

# `datasets` reads this when it is imported. No test may use the network.
os.environ["HF_HUB_OFFLINE"] = "1"

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data/sample.pgn.zst"

ODD_GAMES = b"""\
[Event "Caf\xe9 \\"Open\\""]
[Site "https://lichess.org/abcdEF12"]
[White "Ann"]
[Black "?"]
[Result "0-1"]
[UTCDate "2024.02.29"]
[UTCTime "23:59:58"]
[WhiteElo "1500"]
[BlackElo "unrated"]
[WhiteRatingDiff "-7"]
[BlackRatingDiff "+0"]
[BlackTitle "BOT"]
[ECO "A00"]
[Opening "Barnes Opening"]
[TimeControl "180+2"]
[Termination "Normal"]
[Note "first"]
[Note "second"]

1. f3? { [%eval -0.5] [%clk 0:03:00] } e5! { [%clk 0:02:59.9] } 2. g4 { [%eval #-1] } Qh4# 0-1

[Event "?"]
[Variant "From Position"]
[FEN "4k3/P7/8/8/8/8/8/4K2R w K - 0 1"]
[TimeControl "-"]
[UTCDate "2024.03.01"]

1. a8=N Kd7 2. O-O Kd1 *

[Event "Drops"]
[Variant "Crazyhouse"]
[GameId "zzzz9999"]

1. e4 d5 2. exd5 Qxd5 3. P@e4 1/2-1/2
"""


class CommandLine:
    def run(self, *arguments):
        command = [os.environ.get("P16", ROOT / "target/debug/p16"), "-q", *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    def games(self, *arguments):
        return [json.loads(line) for line in self.run("find", "--json", *arguments).splitlines()]

    def count(self, *arguments):
        return int(self.run("find", "--count", *arguments))


@pytest.fixture(scope="session")
def cli():
    return CommandLine()


@pytest.fixture(scope="session")
def dump():
    return SAMPLE


@pytest.fixture
def copies(tmp_path):
    """Makes copies of a file, since one that is named twice counts once."""
    return lambda path, count: [
        shutil.copy(path, tmp_path / f"{number}-{path.name}") for number in range(count)
    ]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """It holds mixed.p16a, of several blocks, and odd.p16a."""
    folder = tmp_path_factory.mktemp("archives")
    (folder / "odd.pgn").write_bytes(ODD_GAMES)
    p16.pack([folder / "odd.pgn", SAMPLE], folder / "mixed.p16a")
    p16.pack(folder / "odd.pgn", folder / "odd.p16a", level="store", layout="san")
    return folder


@pytest.fixture(scope="session")
def mixed(folder):
    return folder / "mixed.p16a"


@pytest.fixture(scope="session")
def lines(cli, mixed):
    """The JSON lines of mixed.p16a."""
    return [json.loads(line) for line in cli.run("get", "--json", mixed, "1-").splitlines()]


@pytest.fixture(scope="session")
def games():
    return [invented.game(number) for number in range(1, 171)]


@pytest.fixture(scope="session")
def levels(games, tmp_path_factory):
    """Archives of `games` at each level, `fast` first."""
    folder = tmp_path_factory.mktemp("levels")
    (folder / "games.pgn").write_text("".join(game.pgn() for game in games))
    paths = {level: folder / f"{level}.p16a" for level in ("fast", "store", "best")}
    for level, path in paths.items():
        p16.pack(folder / "games.pgn", path, level=level, strict=True)
    return list(paths.values())


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A master and two executor processes, on loopback alone."""
    scratch = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("SPARK_LOCAL_DIRS", str(scratch))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(scratch),
        }
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        with builder.config(map=settings).getOrCreate() as session:
            yield session
