"""Tables as frames of Polars and pandas, and as what DuckDB's Python package takes them for."""

import pickle

import duckdb  # noqa: F401 - Tables are datasets only where DuckDB is in use.
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import p16


def test_a_lazy_frame_can_be_collected_many_times_by_either_engine(sample):
    games = p16.open(sample)
    for table in games, games.table("white,plies"), games[:50].positions():
        lazy, whole = table.lazy(), pl.DataFrame(table)
        last = whole.columns[-1]
        for engine in "in-memory", "streaming", "in-memory":
            assert lazy.collect(engine=engine).equals(whole)
            assert lazy.select(pl.len()).collect(engine=engine).item() == len(whole)
            first = lazy.select(last).filter(pl.col(last).is_not_null()).sort(last).head(3)
            assert first.collect(engine=engine).equals(whole.select(last).sort(last).head(3))


def test_a_condition_that_is_not_understood_is_left_to_polars(sample):
    games = p16.open(sample).table("white", "white_elo")
    by_python = pl.col("white_elo").map_elements(
        lambda elo: "7" in str(elo), return_dtype=pl.Boolean
    )
    for wanted in by_python, pl.col("white").str.contains("a") & (pl.col("white_elo") > 1500.5):
        assert games.lazy().filter(wanted).collect().equals(pl.DataFrame(games).filter(wanted))


def test_pandas_keeps_whole_numbers_whole_where_some_are_missing(odd):
    frame = p16.find(odd).to_pandas()
    assert len(frame) == 1200
    assert frame["white_elo"].isna().any() and frame["white_elo"].dtype == "Int32"
    assert frame["tags"][0]["Site"] and frame["date"].dt.year.max() == 2024
    assert p16.find(odd).positions(columns="ply,check").to_pandas()["check"].dtype == "boolean"


def test_columns_are_a_list_or_a_text_with_commas(sample):
    games, names = p16.open(sample), ["result", "game"]
    tables = [games.table(*names), games.table(names), games.table("result, game")]
    tables += [games.positions(columns=names), games.positions(columns="result,game")]
    assert [pa.schema(table).names for table in tables] == [names] * 5


def test_being_a_dataset_to_duckdb_changes_nothing_else(sample):
    games = p16.open(sample)
    assert isinstance(games, p16.Archive) and isinstance(games, ds.Dataset)
    assert not hasattr(games, "head")
    for table in games, games.find(limit=5), games.table("game"), games[:1].positions():
        assert pa.table(pickle.loads(pickle.dumps(table))) == pa.table(table)
    with pytest.raises(OSError, match="pass pyarrow.table"):
        ds.Scanner.from_dataset(games).to_table()


def test_sort_and_two_keys_are_in_python_too(odd):
    games = p16.find(odd, sort="plies", reverse=True, limit=700)
    expected = sorted(p16.find(odd), key=lambda game: len(game.moves))[:700]
    assert [game.pgn for game in games] == [game.pgn for game in expected]
    numbers = [number for batch in games.batches() for number in batch.game]
    assert numbers == [game.number for game in expected]
    assert games.stats(["speed", "result"]) == games.stats("speed,result")
    with pytest.raises(ValueError, match='sort="age"'):
        p16.find(odd, sort="age")
