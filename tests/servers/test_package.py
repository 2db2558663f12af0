"""Python and Spark against nginx and S3."""

import hashlib
import multiprocessing
import pickle
import shutil

import pyarrow as pa
import pytest
from servers import KEY_ID, SECRET

import p16
import p16.spark


@pytest.fixture(params=["https", "s3"])
def address(request, web):
    return {"https": f"{web.https}/mixed.p16a", "s3": "s3://games/all/mixed.p16a"}[request.param]


def moves(games):
    return pa.table(games.table("game", "white", "moves")).to_pylist()


def test_an_address_is_an_archive(address, mixed):
    remote, local = p16.open(address), p16.open(mixed)
    assert (remote.info, remote[-1].pgn) == (local.info, local[-1].pgn)
    assert moves(p16.find(address, elo="1800..")) == moves(local.find(elo="1800.."))
    assert [game.pgn for game in remote[2:9]] == [game.pgn for game in local[2:9]]
    assert sum(map(len, remote.batches(500))) == len(local)
    with pytest.raises(FileNotFoundError, match="HTTP 404"):
        p16.open(address.replace("mixed", "missing"))


def test_a_pickle_holds_the_address_and_no_credentials(web, folder):
    games = p16.find("s3://games/all", result="1-0")
    stored = pickle.dumps(games)
    assert KEY_ID.encode() not in stored and SECRET.encode() not in stored
    assert moves(pickle.loads(stored)) == moves(p16.find(folder, result="1-0"))
    with_password = f"{web.https}/mixed.p16a".replace("//", "//ann:hunter2@")
    for games in p16.open(with_password), p16.find(with_password):
        assert "hunter2" not in repr(games)
        with pytest.raises(TypeError, match="password"):
            pickle.dumps(games)


def test_a_forked_child_reads_what_its_parent_opened(address, mixed):
    archive = p16.open(address)
    assert archive[10].pgn
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(len(archive.find(elo="1800.."))))
    child.start()
    try:
        assert results.get(timeout=60) == len(p16.find(mixed, elo="1800.."))
    finally:
        child.kill()
    assert archive[-1].pgn == p16.open(mixed)[-1].pgn


def test_a_dump_is_packed_from_its_address(web, folder, dump, tmp_path):
    shutil.copy(dump, folder / "dump.pgn.zst")
    address = f"{web.https}/dump.pgn.zst"
    with pytest.raises(ValueError, match="its SHA-256 is"):
        p16.pack(address, tmp_path / "x.p16a", sha256="0" * 64)
    sha256 = hashlib.sha256(dump.read_bytes()).hexdigest()
    assert p16.pack(address, tmp_path / "x.p16a", sha256=sha256) == p16.pack(dump, tmp_path / "y")


def test_spark_needs_no_shared_disk(spark, cli, web, s3, folder, mixed, dump, tmp_path):
    p16.spark.register(spark)
    reader = spark.read.format("p16").option("blocks_per_partition", 1).option("result", "1-0")
    assert reader.load("s3a://games/all").count() == cli.count(folder, "--result", "1-0")
    assert reader.load(f"{web.https}/mixed.p16a").count() == cli.count(mixed, "--result", "1-0")
    address = s3.put("s3://games/month.pgn.zst", dump.read_bytes())
    assert p16.spark.pack(spark, address, tmp_path)[str(tmp_path / "month.p16a")]["games"] == 3000


def test_a_folder_with_a_catalog_is_read_by_one_address(spark, web, folder, mixed):
    published = folder / "by-catalog"
    published.mkdir()
    p16.find(mixed, result="1-0").write(published / "won.p16a")
    p16.find(mixed, result="0-1").write(published / "lost.p16a")
    p16.catalog(published)
    address = f"{web.https}/by-catalog/"
    expected = moves(p16.find(published, elo="1800.."))
    assert expected
    games = p16.find(address, elo="1800..")
    assert moves(games) == moves(pickle.loads(pickle.dumps(games))) == expected
    assert games.lazy().select("moves").collect().height == len(expected)
    p16.spark.register(spark)
    assert spark.read.format("p16").option("elo", "1800..").load(address).count() == len(expected)
