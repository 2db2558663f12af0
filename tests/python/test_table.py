"""The table, as a Parquet file and as a stream, read by DuckDB, Polars and PyArrow."""

import csv
import datetime
import json
from collections import Counter

import datasets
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
        "date": datetime.date(2024, 2, 29),
        "san": ["f3", "e5", "g4", "Qh4#"],
        "final_fen": "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3",
        "archive": str(folder / "odd.p16a"),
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
        "date": datetime.date(2024, 3, 1),
        "san": ["a8=N", "Kd7", "O-O"],
        "final_fen": "N7/3k4/8/8/8/8/8/5RK1 b - - 2 2",
        "archive": str(folder / "odd.p16a"),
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


def test_san_and_final_fen_are_those_of_python_chess(levels, games):
    expected = [{"san": game.sans, "final_fen": game.boards[-1].fen()} for game in games]
    for archive in levels:
        assert pa.table(p16.open(archive).table("san", "final_fen")).to_pylist() == expected


def test_nested_fields_have_the_names_of_the_specification(parquet):
    paths = {column.path for column in pq.ParquetFile(parquet).schema if "." in column.path}
    lists = {f"{name}.list.element" for name in ("moves", "san", "words", "clocks")}
    evals = {"evals.list.element.cp", "evals.list.element.mate"}
    assert paths == lists | evals | {"tags.key_value.key", "tags.key_value.value"}


@pytest.mark.parametrize("streaming", [False, True])
def test_datasets_loads_every_column_with_the_tags_as_json(cli, folder, tmp_path, streaming):
    expected = pa.table(p16.open(folder / "odd.p16a")).to_pylist(maps_as_pydicts="strict")
    columns = ",".join(expected[0]).replace("tags", "tags_json")
    cli.run("export", folder / "odd.p16a", "--columns", columns, "-o", tmp_path / "a.parquet")
    options = {"split": "train", "streaming": streaming, "cache_dir": str(tmp_path)}
    rows = list(datasets.load_dataset("parquet", data_files=str(tmp_path / "a.parquet"), **options))
    for row in rows:
        row["tags"] = json.loads(row.pop("tags_json"))
    assert rows == expected


def test_csv_has_every_column_and_no_formulas(cli, folder, tmp_path):
    names = ["=cmd|'/c calc'!A0", "+1", "-Bob-", "@Cy", " =1", 'O"Neil, Jo']
    escaped = [name.replace('"', '\\"') for name in names]
    (tmp_path / "b.pgn").write_text("".join(f'[White "{it}"]\n\n*\n\n' for it in escaped))
    p16.pack(tmp_path / "b.pgn", tmp_path / "b.p16a")
    cli.run("export", folder / "odd.p16a", tmp_path / "b.p16a", "-o", tmp_path / "a.CSV")
    with open(tmp_path / "a.CSV", newline="", encoding="utf-8") as file:
        full, _, _, *named = csv.DictReader(file)
    assert [row["white"] for row in named] == [f"'{name}" for name in names[:-1]] + names[-1:]
    assert list(full) == pa.schema(p16.find([])).names
    expected = {
        "event": 'Café "Open"',
        "black": "",
        "white_rating_diff": "-7",
        "timestamp": "2024-02-29T23:59:58Z",
        "date": "2024-02-29",
        "san": "f3 e5 g4 Qh4#",
        "clocks": "[180.0,179.9,null,null]",
        "evals": '[{"cp":-50},null,{"mate":-1},null]',
    }
    assert {name: full[name] for name in expected} == expected
    assert json.loads(full["tags"])["Note"] == "first"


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
    assert pl.read_parquet(tmp_path / "none.parquet").shape == (0, 32)


def test_only_the_chosen_columns_are_read(folder, tmp_path):
    damaged = (folder / "odd.p16a").read_bytes().replace(b"Barnes", b"Barnez")
    (tmp_path / "a.p16a").write_bytes(damaged)
    archive = p16.open(tmp_path / "a.p16a")
    assert pa.table(archive.table("white", "moves")).num_rows == 3
    with pytest.raises(pa.ArrowInvalid, match="games 1-3: damaged"):
        pa.table(archive.table("opening"))
    with pytest.raises(ValueError, match='no column "elo"'):
        archive.table("elo")
