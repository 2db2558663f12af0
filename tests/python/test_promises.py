"""What every later version must keep. A line here may be added, and none changed or taken out."""

import inspect

import pyarrow as pa
import pytest

import p16

ARGUMENTS = [
    (p16.pack, "input output", "level layout strict partial skip_existing overwrite threads"),
    (p16.unpack, "archive output", "overwrite threads"),
    (p16.open, "path", "threads"),
    (p16.Archive, "path", "threads"),
    (p16.find, "paths", "threads"),
    (p16.Selection.find, "self", "unique sample seed limit"),
    (p16.Selection.batches, "self size", "shard shards seed"),
    (p16.Selection.find, "self", "either_side"),
    (p16.Selection.positions, "self", "ply min_clock matching columns"),
    (p16.Positions.batches, "self size", "shard shards seed flip"),
    (p16.pack, "input output", "append index sha256"),
    (p16.index, "archives", "overwrite threads"),
    (p16.verify, "archive", "against cross_check threads"),
    (p16.explore, "paths moves", "fen depth min_games"),
    (p16.stats, "paths by", "top"),
    (p16.Selection.find, "self", "unique_moves"),
    (p16.Selection.explore, "self moves", "fen depth min_games"),
    (p16.Selection.stats, "self by", "top"),
    (p16.Selection.write, "self output", "format strip level overwrite"),
    (p16.Selection.split, "self by output_dir", "format strip level overwrite"),
    (p16.Selection.book, "self output", "depth min_games overwrite"),
    (p16.spark.register, "spark", ""),
    (p16.spark.pack, "spark inputs output_dir", "level threads"),
    (p16.repack, "archive output", "level layout overwrite threads"),
    (p16.remove, "archive games", "output duplicates dry_run overwrite threads"),
    (p16.catalog, "folder", "overwrite"),
    (p16.Selection.find, "self", "variations sort reverse"),
    (p16.Selection.positions, "self", "eval distinct"),
    (p16.Selection.write, "self output", "max_plies"),
    (p16.Selection.split, "self by output_dir", "max_plies"),
]
ATTRIBUTES = [
    (p16, "Archive Batch Game Info Selection Table find open pack unpack __version__"),
    (p16.Archive, "info __getitem__ find batches table"),
    (p16.Selection, "find batches table __len__ __iter__ __arrow_c_schema__ __arrow_c_stream__"),
    (p16.Table, "__arrow_c_schema__ __arrow_c_stream__"),
    (p16.Game, "number tags moves san words result clocks evals problem pgn"),
    (p16.Batch, "game offsets words clocks white_elo black_elo result standard __len__"),
    (p16.Info, "games plies problem_games source_bytes archive_bytes level layout"),
    (p16.Info, "format_version partial columns"),
    (p16, "PositionBatch Positions"),
    (p16.Positions, "batches __arrow_c_schema__ __arrow_c_stream__"),
    (p16.PositionBatch, "planes word elo opponent_elo clock eval_cp result game ply turn __len__"),
    (p16.Batch, "eval_cp eval_mate time_base time_increment"),
    (p16.Game, "matches"),
    (p16.Indexed, "archive index index_bytes games skipped"),
    (p16.Game, "tree"),
    *((table, "lazy to_pandas") for table in (p16.Selection, p16.Table, p16.Positions)),
]
FILTERS = """player white black elo white_elo black_elo date result eco opening time_control speed
    variant plies has tag id no_bots moves fen pieces material problems average_elo"""
FILTERS += " played ends scout"
FILTERS += " not_player event"
FILTERS += " comment"
COLUMNS = [
    (pa.int64(), "game"),
    (pa.int32(), "white_elo black_elo white_rating_diff black_rating_diff"),
    (pa.int32(), "time_base time_increment plies"),
    (pa.string(), "id event white black white_title black_title result speed"),
    (pa.string(), "eco opening termination variant fen problem"),
    (pa.timestamp("us", "UTC"), "timestamp"),
    (pa.list_(pa.string()), "moves"),
    (pa.list_(pa.uint16()), "words"),
    (pa.list_(pa.float64()), "clocks"),
    (pa.list_(pa.struct({"cp": pa.int32(), "mate": pa.int32()})), "evals"),
    (pa.map_(pa.string(), pa.string()), "tags"),
    (pa.date32(), "date"),
    (pa.list_(pa.string()), "san"),
    (pa.string(), "final_fen archive tags_json"),
    (pa.string(), "pgn"),
]
POSITION_COLUMNS = [
    (pa.int64(), "game"),
    (pa.int32(), "ply elo opponent_elo eval_cp eval_mate"),
    (pa.string(), "id fen move san piece captured promotion result speed"),
    (pa.uint16(), "word"),
    (pa.bool_(), "check mate en_passant castle"),
    (pa.uint64(), "pawns knights bishops rooks queens kings white_pieces black_pieces"),
    (pa.float64(), "clock spent"),
    (pa.string(), "archive turn player mark comment"),
    (pa.bool_(), "in_check"),
    (pa.int32(), "eval_after_cp eval_after_mate depth"),
]


@pytest.mark.parametrize(("function", "positional", "keywords"), ARGUMENTS)
def test_functions_keep_their_arguments(function, positional, keywords):
    found = inspect.signature(function).parameters.values()
    assert [it.name for it in found if it.kind == it.POSITIONAL_OR_KEYWORD] == positional.split()
    assert {it.name for it in found if it.kind == it.KEYWORD_ONLY} >= set(keywords.split())


@pytest.mark.parametrize(("owner", "names"), ATTRIBUTES)
def test_classes_keep_their_attributes(owner, names):
    assert {*dir(owner), *inspect.get_annotations(owner)} >= set(names.split())


def test_filters_keep_their_names():
    assert len(p16.find([], **dict.fromkeys(FILTERS.split()))) == 0


@pytest.mark.parametrize(("kind", "names"), COLUMNS)
def test_columns_keep_their_types(kind, names):
    assert set(pa.schema(p16.find([]).table(*names.split())).types) == {kind}


@pytest.mark.parametrize(("kind", "names"), POSITION_COLUMNS)
def test_columns_of_positions_keep_their_types(kind, names):
    assert set(pa.schema(p16.find([]).positions(columns=names.split())).types) == {kind}
