"""Spark, with two executor processes on loopback, against the command line's answers."""

import fcntl
import os
import shutil
import threading

import pyarrow as pa
import pyspark
import pytest
from pyspark.errors import PySparkException

import p16


@pytest.fixture(scope="module", autouse=True)
def registered(spark):
    # A run that is meant for one version must not pass on another.
    if wanted := os.environ.get("P16_SPARK_VERSION"):
        assert spark.version == pyspark.__version__ in (wanted, f"{wanted}.0")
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
    assert games.count() == cli.count(folder)
    assert games.columns == ["white_elo", "speed", "white", "problem"]


def test_options_are_filters(spark, cli, folder, mixed):
    reader = spark.read.format("p16").options(columns="game", moves="1. e4", no_bots=True)
    found = reader.load([f"file://{mixed}", str(folder / "odd.p16a")]).count()
    assert found == cli.count(folder, "--moves", "1. e4", "--no-bots") > 0
    with pytest.raises(PySparkException, match="no option 'sample'"):
        reader.option("sample", 3).load(str(mixed)).count()


def test_positions_are_those_of_the_stream(spark, mixed):
    filters = {"material": "KQRRBBNNPPPPPPPPkqrrbbnnppppppp", "either_side": True}
    rows = {"ply": "..6", "min_clock": 61.5, "matching": True}
    reader = spark.read.format("p16").options(positions=True, blocks_per_partition=1, **filters)
    found = reader.options(**rows).load(str(mixed)).orderBy("game", "ply").toArrow()
    expected = pa.table(p16.open(mixed).find(**filters).positions(**rows))
    assert found.num_rows > 0 and found["black_pieces"][0].as_py() < 0
    assert found.cast(expected.schema, safe=False).to_pylist() == expected.to_pylist()
    with pytest.raises(PySparkException, match="each partition apart"):
        reader.option("scout", '{"pass": "", "limit": 1}').load(str(mixed)).count()


def test_with_pushdown_one_scan_takes_no_rows_from_another(spark, cli, mixed):
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    reader = spark.read.format("p16").options(columns="plies")
    games = reader.load(str(mixed))
    long = games.where("plies > 100")
    assert 0 < long.count() == cli.count(mixed, "--plies", "101..") < cli.count(mixed)
    assert games.count() == cli.count(mixed)
    assert long.union(games).count() == cli.count(mixed, "--plies", "101..") + cli.count(mixed)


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
