"""The table, as a Parquet file and as a stream, read by DuckDB, Polars and PyArrow."""

import datetime
from collections import Counter

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import p16


@pytest.fixture(scope="module")
def parquet(cli, mixed, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "mixed.parquet"
    cli.run("export", mixed, "-o", path)
    return path


def test_each_column_has_its_value(folder):
    full, odd, drops = pa.table(p16.open(folder / "odd.p16a")).to_pylist()
    assert full == {
        "game": 1,
        "id": "abcdEF12",
        "event": 'Café "Open"',
        "white": "Ann",
        "black": None,
        "white_elo": 1500,
        "black_elo": None,
        "white_rating_diff": -7,
        "black_rating_diff": 0,
        "white_title": None,
        "black_title": "BOT",
        "result": "0-1",
        "timestamp": datetime.datetime(2024, 2, 29, 23, 59, 58, tzinfo=datetime.timezone.utc),
        "time_base": 180,
        "time_increment": 2,
        "speed": "blitz",
        "eco": "A00",
        "opening": "Barnes Opening",
        "termination": "Normal",
        "variant": "Standard",
        "fen": None,
        "plies": 4,
        "moves": ["f2f3", "e7e5", "g2g4", "d8h4"],
        "words": [0x0AA9, 0x0926, 0x0CF1, 0x0EDF],
        "clocks": [180, 179.9, None, None],
        "evals": [{"cp": -50, "mate": None}, None, {"cp": None, "mate": -1}, None],
        "problem": None,
        "tags": [
            ("BlackElo", "unrated"),
            ("Note", "first"),
            ("Site", "https://lichess.org/abcdEF12"),
        ],
    }
    assert "Kd1" in odd.pop("problem")
    assert {name: value for name, value in odd.items() if value is not None} == {
        "game": 2,
        "speed": "correspondence",
        "variant": "Standard",
        "fen": "4k3/P7/8/8/8/8/8/4K2R w K - 0 1",
        "plies": 3,
        "moves": ["a7a8n", "e8d7", "e1g1"],
        "words": [0x01C6, 0x07A7, 0x0C20],
        "tags": [("TimeControl", "-"), ("UTCDate", "2024.03.01"), ("Variant", "From Position")],
    }
    assert (drops["id"], drops["variant"], drops["moves"][-1]) == ("zzzz9999", "Crazyhouse", "P@e4")


def test_a_column_is_the_same_alone_as_among_all(mixed):
    archive = p16.open(mixed)
    whole = pa.table(archive)
    whole.validate(full=True)
    for name in whole.column_names:
        assert pa.table(archive.table(name)) == whole.select([name]), name


def test_the_file_equals_the_stream(mixed, parquet):
    assert pq.read_table(parquet).to_pylist() == pa.table(p16.open(mixed)).to_pylist()


def test_duckdb_and_polars_read_the_file(parquet, lines):
    columns = ["game", "moves", "clocks", "white", "result"]
    expected = [
        (
            line["game"],
            line["moves"],
            line["clocks"] if any(clock is not None for clock in line["clocks"]) else None,
            None if line["tags"].get("White") == "?" else line["tags"].get("White"),
            None if line["result"] == "*" else line["result"],
        )
        for line in lines
    ]
    assert duckdb.sql(f"select {', '.join(columns)} from '{parquet}'").fetchall() == expected
    assert pl.read_parquet(parquet).select(columns).rows() == expected
    query = f"select tags['Note'], evals[3].mate, epoch(timestamp) from '{parquet}' where game = 1"
    assert duckdb.sql(query).fetchall() == [("first", -1, 1709251198)]


def test_duckdb_and_polars_read_an_archive_again_and_again(mixed, lines):
    games = p16.open(mixed)
    plies = Counter(len(line["moves"]) for line in lines)
    for _ in range(2):
        assert dict(duckdb.sql("select plies, count(*) from games group by 1").fetchall()) == plies
        assert Counter(pl.DataFrame(games)["plies"]) == plies
    join = "select count(*) from games a join games b on a.game = b.game + 1"
    assert duckdb.sql(join).fetchall() == [(3002,)]
    assert pl.DataFrame(games.find(limit=0).table("white", "game")).columns == ["white", "game"]


def test_export_takes_filters_columns_and_folders(cli, folder, tmp_path):
    flags = [folder, "--plies", "..20", "--result", "0-1"]
    cli.run("export", *flags, "--columns", "moves,game", "-o", tmp_path / "a.parquet")
    expected = [{"moves": line["moves"], "game": line["game"]} for line in cli.games(*flags)]
    assert len(expected) > 2 and pq.read_table(tmp_path / "a.parquet").to_pylist() == expected
    cli.run("export", folder, "--limit", "0", "-o", tmp_path / "none.parquet")
    assert pl.read_parquet(tmp_path / "none.parquet").shape == (0, 28)


def test_only_the_chosen_columns_are_read(folder, tmp_path):
    damaged = (folder / "odd.p16a").read_bytes().replace(b"Barnes", b"Barnez")
    (tmp_path / "a.p16a").write_bytes(damaged)
    archive = p16.open(tmp_path / "a.p16a")
    assert pa.table(archive.table("white", "moves")).num_rows == 3
    with pytest.raises(pa.ArrowInvalid, match="games 1-3: damaged"):
        pa.table(archive.table("opening"))
    with pytest.raises(ValueError, match='no column "elo"'):
        archive.table("elo")
