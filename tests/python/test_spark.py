"""Spark, with two executor processes on loopback, against the command line's answers."""

import datetime
import fcntl
import shutil
import threading

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import datasource as sql

import p16
from p16.spark._pushdown import narrowing


@pytest.fixture(scope="module", autouse=True)
def registered(spark):
    p16.spark.register(spark)


def test_all_columns_arrive_from_executor_processes(spark, mixed):
    games = spark.read.format("p16").option("blocks_per_partition", 1).load(str(mixed))
    assert spark.sparkContext.master.startswith("local-cluster")
    assert games.rdd.getNumPartitions() > 2
    assert games.orderBy("game").toArrow().to_pylist() == pa.table(p16.open(mixed)).to_pylist()


def test_filters_give_the_answers_of_the_command_line(spark, cli, folder):
    games = (
        spark.read.format("p16")
        .option("columns", "white_elo,speed,white,problem")
        .load(str(folder))
    )
    strong = games.where("white_elo > 1700 and speed in ('blitz', 'rapid')")
    assert (
        strong.count() == cli.count(folder, "--white-elo", "1701..", "--speed", "blitz,rapid") > 0
    )
    # With pushdown, Spark would carry the conditions of one query over to the next.
    assert games.count() == cli.count(folder)
    assert games.columns == ["white_elo", "speed", "white", "problem"]


def test_options_are_filters(spark, cli, folder, mixed):
    reader = spark.read.format("p16").options(columns="game", moves="1. e4", no_bots=True)
    found = reader.load([f"file://{mixed}", str(folder / "odd.p16a")]).count()
    assert found == cli.count(folder, "--moves", "1. e4", "--no-bots") > 0
    with pytest.raises(PySparkException, match="no option 'sample'"):
        reader.option("sample", 3).load(str(mixed)).count()


def test_with_pushdown_conditions_reach_the_reader(spark, cli, folder, tmp_path):
    """The games that are asked for are sound, and reading the others would fail."""
    cli.run("merge", folder / "odd.p16a", folder / "mixed.p16a", "-o", tmp_path / "a.p16a")
    damaged = (tmp_path / "a.p16a").read_bytes().replace(b"Barnes", b"Barnez", 1)
    (tmp_path / "a.p16a").write_bytes(damaged)
    reader = spark.read.format("p16").options(columns="opening,plies,speed", pushdown=True)
    found = (
        reader.load(str(tmp_path)).where("plies > 100 and speed in ('blitz', 'rapid')").collect()
    )
    assert len(found) == cli.count(tmp_path, "--plies", "101..", "--speed", "blitz,rapid") > 0


NOON = datetime.datetime(2024, 3, 1, 12)


@pytest.mark.parametrize(
    ("condition", "keywords"),
    [
        (sql.LessThan(("plies",), 9), {"plies": (None, 9)}),
        (sql.EqualTo(("black_elo",), 9), {"black_elo": (9, 9)}),
        (sql.GreaterThan(("timestamp",), NOON), {"date": (datetime.date(2024, 2, 29), None)}),
        (sql.In(("id",), ("abcdEF12",)), {"id": ["abcdEF12"]}),
        (sql.EqualTo(("eco",), "A00"), {"tag": {"ECO": "A00"}}),
        (sql.StringContains(("opening",), "Barnes"), {"opening": "Barnes"}),
        (sql.IsNotNull(("evals",)), {"has": "evals"}),
        (sql.GreaterThan(("white_elo",), -1), {}),
        (sql.GreaterThan(("white",), "Ann"), {}),
        (sql.In(("white",), ("Ann", " ")), {}),
        (sql.EqualTo(("speed",), "slow"), {}),
        (sql.Not(sql.EqualTo(("white",), "Ann")), {}),
    ],
)
def test_a_condition_is_pushed_only_if_it_loses_no_game(condition, keywords):
    assert narrowing(condition) == keywords


def test_packing_waits_for_an_earlier_attempt_and_can_be_repeated(
    spark, cli, dump, folder, tmp_path
):
    dumps, archives = tmp_path / "dumps", tmp_path / "archives"
    dumps.mkdir()
    archives.mkdir()
    shutil.copy(dump, dumps / "a.pgn.zst")
    shutil.copy(folder / "odd.pgn", dumps / "b.pgn")
    with open(archives / "a.p16a.p16-partial", "wb", buffering=0) as attempt:
        attempt.write(b"what a dying task wrote")
        fcntl.flock(attempt, fcntl.LOCK_EX)
        threading.Timer(5, attempt.close).start()
        packed = p16.spark.pack(spark, dumps, archives)
    assert [info["games"] for info in packed.values()] == [3000, 3]
    assert (archives / "a.p16a").read_bytes() == cli.run("pack", dump, "-o", "-")

    made = {path.name: path.stat().st_mtime_ns for path in archives.iterdir()}
    assert p16.spark.pack(spark, dumps, archives) == packed
    assert {path.name: path.stat().st_mtime_ns for path in archives.iterdir()} == made
    assert sorted(made) == ["a.p16a", "b.p16a"]
    with pytest.raises(ValueError, match="would both be packed"):
        p16.spark.pack(spark, [dumps, dumps / "b.pgn.gz"], archives)
