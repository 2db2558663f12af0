"""Rows and planes of positions, against python-chess."""

import csv
import io
import json
import pickle

import chess
import invented
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import p16

SETS = ["pawns", "knights", "bishops", "rooks", "queens", "kings"]


def word(move):
    """As docs/internals/format.md lays it out."""

    def square(number):
        return 8 * chess.square_file(number) + chess.square_rank(number)

    if not move:
        return square(chess.F4) | 3 << 12
    origin, promotion = square(move.from_square), (move.promotion or chess.KNIGHT) - chess.KNIGHT
    if move.drop:
        origin, promotion = 8 * (move.drop - 1) + 3, 3
    elif move.promotion == chess.KING:
        origin, promotion = origin & 56 | 4, 3
    return origin | square(move.to_square) << 6 | promotion << 12


def move_columns(game, ply):
    def letter(piece):
        return piece and chess.piece_symbol(piece).upper()

    board, move, after = game.boards[ply], game.moves[ply], game.boards[ply + 1]
    is_piece_move = bool(move) and not move.drop
    return {
        "move": move.uci(),
        "san": game.sans[ply],
        "word": word(move),
        "piece": letter(invented.mover(board, move)),
        "captured": letter(invented.captured(board, move)),
        "promotion": letter(move.promotion),
        "check": after.is_check(),
        "mate": after.is_checkmate(),
        "en_passant": is_piece_move and board.is_en_passant(move),
        "castle": is_piece_move and board.is_castling(move),
    }


def row(game, ply, archive):
    board, tags = game.boards[ply], game.tags
    ratings = [int(it) if it.isdigit() else None for it in (tags["BlackElo"], tags["WhiteElo"])]
    base = tags["TimeControl"].partition("+")[0]
    has_clocks = base.isdigit() and any(clock is not None for clock in game.clocks)
    clock = game.clocks[ply - 2] if ply >= 2 else int(base) if has_clocks else None
    is_timed = has_clocks and None not in (clock, game.clocks[ply])
    values = {"eval": game.evals[ply - 1] if ply else None, "eval_after": game.evals[ply]}
    return {
        "game": game.number,
        "id": tags["Site"][-8:] if tags["Site"] != "?" else None,
        "ply": ply,
        "fen": board.fen(),
        **move_columns(game, ply),
        **{name: getattr(board, name) for name in SETS},
        "white_pieces": board.occupied_co[chess.WHITE],
        "black_pieces": board.occupied_co[chess.BLACK],
        "elo": ratings[board.turn],
        "opponent_elo": ratings[not board.turn],
        "result": None if tags["Result"] == "*" else tags["Result"],
        "speed": invented.SPEEDS[tags["TimeControl"]],
        "clock": clock,
        "spent": game.spent[ply] if is_timed else None,
        **{
            f"{n}_cp": round(100 * it) if isinstance(it, float) else None
            for n, it in values.items()
        },
        **{f"{n}_mate": int(it[1:]) if isinstance(it, str) else None for n, it in values.items()},
        # `test_notes.py` has games with these.
        **dict.fromkeys(["depth", "mark", "comment"]),
        "turn": chess.COLOR_NAMES[board.turn],
        "player": tags.get("White" if board.turn else "Black"),
        "in_check": board.is_check(),
        "archive": str(archive),
    }


def planes(board):
    sets = [board.pieces_mask(piece, side) for side in chess.COLORS for piece in chess.PIECE_TYPES]
    flags = [board.turn]
    for side in chess.COLORS:
        flags += [
            board.has_kingside_castling_rights(side),
            board.has_queenside_castling_rights(side),
        ]
    sets += [chess.BB_ALL * flag for flag in flags]
    sets.append(chess.BB_SQUARES[board.ep_square] if board.has_legal_en_passant() else 0)
    return np.unpackbits(np.array(sets, "<u8").view(np.uint8), bitorder="little").reshape(18, 8, 8)


@pytest.fixture(scope="module")
def rows(games, levels):
    rows = [row(game, ply, levels[0]) for game in games for ply in range(len(game.moves))]
    for rare in ("mate", "en_passant", "castle", "promotion"):
        assert sum(bool(row[rare]) for row in rows) > 5, rare
    assert sum(row["move"] == "0000" for row in rows) > 5
    return rows


def assert_rows_equal(found, expected):
    for found_row, expected_row in zip(found, expected, strict=True):
        assert found_row == expected_row


def keys(batches):
    return [key for it in batches for key in zip(it.game.tolist(), it.ply.tolist(), strict=True)]


def test_rows_are_those_of_python_chess_at_every_level(levels, rows):
    for archive in levels:
        expected = [{**row, "archive": str(archive)} for row in rows]
        assert_rows_equal(pa.table(p16.open(archive).positions()).to_pylist(), expected)


def test_a_column_is_the_same_alone_as_among_all(levels):
    archive = p16.open(levels[0])
    whole = pa.table(archive.positions())
    whole.validate(full=True)
    for name in whole.column_names:
        assert pa.table(archive.positions(columns=[name])) == whole.select([name]), name


def test_each_format_of_the_command_has_the_same_rows(cli, levels, games, rows, tmp_path):
    def lines(*flags):
        return cli.run("positions", levels[0], *flags).decode().splitlines()

    assert lines() == [row["fen"] for row in rows]
    assert lines("--format", "epd") == [it.epd() for game in games for it in game.boards[:-1]]
    assert_rows_equal(map(json.loads, lines("--format", "jsonl")), rows)
    lines("-o", tmp_path / "rows.parquet")
    assert_rows_equal(pq.read_table(tmp_path / "rows.parquet").to_pylist(), rows)

    def text(value):
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    table = csv.DictReader(io.StringIO("\n".join(lines("--format", "csv"))))
    assert_rows_equal(table, [{name: text(it) for name, it in row.items()} for row in rows])


def test_ply_and_min_clock_choose_rows(levels, rows):
    positions = p16.open(levels[0]).positions(ply=(1, 70), min_clock=30, columns="game,ply")
    expected = [
        (row["game"], row["ply"])
        for row in rows
        if 1 <= row["ply"] <= 70 and (row["clock"] is None or row["clock"] >= 30)
    ]
    assert len(expected) < sum(1 <= row["ply"] <= 70 for row in rows)
    table = pa.table(pickle.loads(pickle.dumps(positions)))
    assert list(zip(*table.to_pydict().values(), strict=True)) == expected
    assert keys(positions.batches()) == expected


def test_a_matching_last_position_has_no_move(levels, games):
    positions = p16.open(levels[0]).find(ends="checkmate").positions(matching=True)
    mates = [game for game in games if game.boards[-1].is_checkmate()]
    found = pa.table(positions).to_pylist()
    assert [(it["game"], it["ply"], it["fen"]) for it in found] == [
        (game.number, len(game.moves), game.boards[-1].fen()) for game in mates
    ]
    assert {it[name] for it in found for name in [*move_columns(mates[0], 0), "spent"]} == {None}
    [batch] = positions.batches()
    assert (batch.planes == [planes(game.boards[-1]) for game in mates]).all()
    assert set(batch.word) == {word(chess.Move.null())}


@pytest.mark.parametrize("flip", [False, True])
def test_planes_are_those_of_python_chess(levels, games, rows, flip):
    by_key = {(row["game"], row["ply"]): row for row in rows}
    batches = list(p16.open(levels[0]).positions().batches(1000, seed=3, flip=flip))
    assert {len(batch) for batch in batches[:-1]} == {1000}
    for batch in batches:
        assert batch.planes.dtype == np.uint8 and batch.planes.flags.writeable
        expected = [by_key.pop(key) for key in keys([batch])]
        for at, (number, ply) in enumerate(keys([batch])):
            board, move = games[number - 1].boards[ply], games[number - 1].moves[ply]
            assert batch.turn[at] == board.turn
            if flip and board.turn == chess.BLACK:
                board = board.mirror()
                squares = map(chess.square_mirror, (move.from_square, move.to_square))
                move = move and chess.Move(*squares, move.promotion, move.drop)
            assert (batch.planes[at] == planes(board)).all(), board
            assert batch.word[at] == word(move)
        for name in ("elo", "opponent_elo"):
            assert getattr(batch, name).tolist() == [row[name] or 0 for row in expected]
        for name in ("clock", "eval_cp"):
            values = np.array([row[name] for row in expected], float)
            np.testing.assert_array_equal(getattr(batch, name), values)
        results = [[None, "0-1", "1-0", "1/2-1/2"][result] for result in batch.result]
        assert results == [row["result"] for row in expected]
    assert not by_key


@pytest.mark.parametrize("seed", [None, 7])
def test_shards_hold_each_row_once(mixed, seed):
    positions = p16.open(mixed).positions(ply="..3")
    shards = [keys(positions.batches(shard=shard, shards=3, seed=seed)) for shard in range(3)]
    assert all(shards) and sorted(sum(shards, [])) == keys(positions.batches())


def test_a_seed_mixes_the_positions_of_different_games(mixed):
    def first_batch(seed, threads=0):
        return next(p16.open(mixed, threads=threads).positions().batches(500, seed=seed))

    assert len(set(first_batch(None).game)) < 20 and len(set(first_batch(1).game)) > 400
    assert keys([first_batch(1)]) == keys([first_batch(1, threads=1)]) != keys([first_batch(2)])


def test_only_what_the_columns_need_is_read(folder, tmp_path):
    whole = (folder / "odd.p16a").read_bytes()
    (tmp_path / "a.p16a").write_bytes(whole.replace(b"unrated", b"unrates"))
    archive = p16.open(tmp_path / "a.p16a")
    assert pa.table(archive.positions(columns="fen,san,clock,eval_cp")).num_rows == 12
    with pytest.raises(pa.ArrowInvalid, match="games 1-3: damaged"):
        pa.table(archive.positions(columns="elo"))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"ply": "ten"}, "ply=.*not a number"),
        ({"min_clock": -1}, "min_clock must be"),
        ({"columns": ["white"]}, 'no column "white"'),
        ({"matching": True}, "need a filter that looks at positions"),
    ],
)
def test_bad_arguments_fail_at_once(mixed, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        p16.open(mixed).positions(**keywords)


def test_batches_and_games_read_clocks_and_mates_as_the_tables_do(tmp_path):
    text = '[TimeControl "5400"]\n\n1. e4 {[%clk 1:29]} e5 {[%eval -32765,9] [%clk 1:28]} *\n'
    (tmp_path / "x.pgn").write_text(text)
    p16.pack(tmp_path / "x.pgn", tmp_path / "x.p16a")
    archive = p16.open(tmp_path / "x.p16a")
    for game in (archive[0], pickle.loads(pickle.dumps(archive[0]))):
        assert (game.clocks, game.evals) == ([5340, 5280], [None, {"mate": -2}])
    batch = next(archive.batches(1))
    assert (list(batch.clocks), batch.eval_mate[1]) == ([5340, 5280], -2)
    assert pa.table(archive.table("clocks")).to_pylist() == [{"clocks": [5340, 5280]}]
