"""Comments, marks and side lines, against python-chess's tree of each game."""

import io
import os
import pickle
import re
from pathlib import Path

import chess.pgn
import pyarrow as pa
import pytest

import p16

GOLDEN = Path(__file__).parents[1] / "golden"
# The same games, with their notes as data at both levels, and as the first release's text.
NAMES = ["1-fast-1-notes", "1-best-1-notes", "1-fast-1-comments"]
REAL_GAMES = Path(os.environ.get("P16_REAL_GAMES", "absent")) / "corpus"


def words(comments):
    return " ".join(" ".join(comments if isinstance(comments, list) else [comments]).split())


def comment_of(node):
    return words(node.comments if hasattr(node, "comments") else node.comment)


def their_moves(node, path=()):
    """The NAGs and the comment of each move, by the moves that lead to it."""
    found, stack = [], [(node, path)]
    while stack:
        node, path = stack.pop()
        for child in node.variations:
            moves = (*path, child.move.uci())
            found.append((moves, sorted(child.nags), comment_of(child)))
            stack.append((child, moves))
    return sorted(found)


def our_moves(line, path=()):
    found = []
    for move in line["moves"]:
        found.append(((*path, move["uci"]), sorted(set(move["nags"])), move["comment"] or ""))
        for side_line in move["side_lines"]:
            found += our_moves(side_line, path)
        path = (*path, move["uci"])
    return sorted(found)


def read(game):
    return chess.pgn.read_game(io.StringIO(game.pgn))


@pytest.fixture(scope="module", params=NAMES)
def archive(request):
    return p16.open(GOLDEN / f"{request.param}.p16a")


@pytest.fixture(scope="module")
def trees():
    """By number, the games in which every side line is legal."""
    games = p16.open(GOLDEN / f"{NAMES[0]}.p16a")
    trees = {game.number: read(game) for game in games if "Qh9" not in game.pgn}
    assert len(trees) > 70 and not any(tree.errors for tree in trees.values())
    return trees


def side_moves(tree):
    """Each move of a side line, with the ply at which it leaves the main line."""
    for ply, node in enumerate([tree, *tree.mainline()]):
        stack = node.variations[1:]
        while stack:
            yield ply, (child := stack.pop())
            stack += child.variations


def test_the_tree_is_that_of_python_chess(archive, trees):
    for number, tree in trees.items():
        ours = archive[number - 1].tree
        assert our_moves(ours) == their_moves(tree), number
        assert (ours["comment"] or "") == comment_of(tree)


@pytest.mark.skipif(not REAL_GAMES.is_dir(), reason="needs the real games in P16_REAL_GAMES")
def test_the_side_lines_of_real_games_are_those_of_python_chess(tmp_path):
    p16.pack(sorted(REAL_GAMES.glob("*/*.zst")), tmp_path / "all.p16a")
    games = p16.open(tmp_path / "all.p16a")
    with_notes = {game.number: game for game in games.find(has="variations")}
    with_notes |= {game.number: game for game in games.find(has="comments", sample=300)}
    assert len(with_notes) > 1000
    for number, game in with_notes.items():
        assert our_moves(game.tree) == their_moves(read(game)), number


def test_searches_in_side_lines_match_where_they_branch_off(archive, trees):
    def matches(**filters):
        found = archive.find(variations=True, **filters)
        return {it.number: set(it.matches) for it in found if it.number in trees}

    def expected(passes):
        found = {}
        for number, tree in trees.items():
            main = [(ply, node) for ply, node in enumerate(tree.mainline())]
            if plies := {ply for ply, node in [*main, *side_moves(tree)] if passes(node)}:
                found[number] = plies
        return found

    assert matches(played="B*x*") == expected(lambda node: re.match("B.*x", node.san()))
    blunders = expected(lambda node: 4 in node.nags)
    assert matches(played="*??") == blunders and len(blunders) > len(archive.find(played="*??"))

    deepest = [
        (n, *max(side_moves(it), key=lambda move: move[1].ply(), default=(0, None)))
        for n, it in trees.items()
    ]
    deepest = [it for it in deepest if it[2] and not it[2].board().is_variant_end()]
    assert len(deepest) > 10
    for number, ply, node in deepest:
        board = node.board()
        pieces = board.board_fen(promoted=False)
        assert ply in matches(fen=pieces)[number]
        assert ply in matches(pieces=pieces)[number]
        assert (
            ply
            in matches(pieces=board.mirror().board_fen(promoted=False), either_side=True)[number]
        )
        if board.uci_variant == "chess":
            assert ply in matches(material=re.sub("[^A-Za-z]", "", pieces))[number]


def test_has_and_comment_find_the_games_that_python_chess_shows(archive, trees):
    def check(passes, **filters):
        expected = [number for number, tree in trees.items() if passes(tree)]
        assert 0 < len(expected) < len(trees)
        assert [it.number for it in archive.find(**filters) if it.number in trees] == expected

    def comments(tree):
        return [comment_of(tree)] + [comment for _, _, comment in their_moves(tree)]

    check(lambda tree: any(side_moves(tree)), has="variations")
    check(lambda tree: any(nags for _, nags, _ in their_moves(tree)), has="marks")
    check(lambda tree: any("or so" in it for it in comments(tree)), comment="OR  so")
    check(lambda tree: any("%clk 0:2" in it for it in comments(tree)), comment="%clk 0:2")
    values = r"\[%(clk|eval|emt|evp|timestamp) [^]]*]"
    check(lambda tree: any(re.sub(values, "", it).strip() for it in comments(tree)), has="comments")
    check(lambda tree: any(re.search("%clk|tl=", it) for it in comments(tree)), has="clocks")


def test_rows_have_the_values_of_engines(archive, trees):
    columns = "game,ply,eval_cp,eval_after_cp,depth,spent,clock,mark,comment"
    rows = pa.table(archive.positions(columns=columns)).to_pylist()
    checked = 0
    for row, next_row in zip(rows, rows[1:], strict=False):
        if row["game"] not in trees:
            continue
        node = list(trees[row["game"]].mainline())[row["ply"]]
        comment = comment_of(node)
        assert (row["comment"] or "") == words(re.sub(r"\[%[^]]*]", " ", comment))
        assert row["mark"] == {6: "?!"}.get(min(node.nags, default=0))
        assert next_row["ply"] == 0 or next_row["eval_cp"] == row["eval_after_cp"]
        if tcec := re.match(r"d=(\d+).* mt=(\d+),.* wv=([-\d.]+)", comment):
            expected = round(100 * float(tcec[3])), int(tcec[1]), int(tcec[2]) / 1000
        elif cutechess := re.match(r"([-+\d.]+)/(\d+) ([\d.]+)s", comment):
            side = -1 if node.turn() else 1
            expected = (
                side * round(100 * float(cutechess[1])),
                int(cutechess[2]),
                float(cutechess[3]),
            )
        else:
            continue
        assert (row["eval_after_cp"], row["depth"], row["spent"]) == expected
        checked += 1
    assert checked > 300


def test_a_game_has_its_values_in_every_form(archive):
    games = archive.find(event="tcec", limit=1)
    [game], [row] = games, pa.table(games.table("clocks", "evals")).to_pylist()
    clocks = [None, None] + [int(it) / 1000 for it in re.findall(r"tl=(\d+)", game.pgn)]
    evals = [None, None] + [round(100 * float(it)) for it in re.findall(r"wv=([-\d.]+)", game.pgn)]
    assert game.clocks == pickle.loads(pickle.dumps(game)).clocks == row["clocks"] == clocks
    assert (
        [it and it["cp"] for it in game.evals] == [it and it["cp"] for it in row["evals"]] == evals
    )
    assert next(games.batches()).eval_cp[2:].tolist() == evals[2:]


def test_eval_and_distinct_choose_rows(archive, cli):
    rows = pa.table(archive.positions(ply="..5", columns="game,ply,fen,eval_cp")).to_pylist()
    balanced = [row for row in rows if row["eval_cp"] is not None and -30 <= row["eval_cp"] <= 30]
    positions = archive.positions(ply="..5", eval=(-30, 30), columns="game,ply,fen,eval_cp")
    assert pa.table(positions).to_pylist() == balanced and 20 < len(balanced) < len(rows) / 2

    chess_games = archive.find(variant="standard")
    fens = pa.table(chess_games.positions(ply="..2", columns="fen"))["fen"].to_pylist()
    first = list({fen.rsplit(" ", 2)[0]: None for fen in fens})
    distinct = chess_games.positions(ply="..2", distinct=True, columns="fen")
    assert [it.rsplit(" ", 2)[0] for it in pa.table(distinct)["fen"].to_pylist()] == first
    flags = ["--variant", "standard", "--ply", "..2", "--distinct", "--format", "epd"]
    all_three = [GOLDEN / f"{name}.p16a" for name in NAMES]
    assert cli.run("positions", *all_three, *flags).decode().splitlines() == first
    assert len(first) < len(fens) - 50
    with pytest.raises(ValueError, match="distinct goes with tables"):
        distinct.batches()


def test_max_plies_cuts_the_longer_games(archive, tmp_path):
    archive.write(tmp_path / "cut.pgn", max_plies=18, strip="variations")
    with open(tmp_path / "cut.pgn") as file:
        for game in archive:
            cut = chess.pgn.read_game(file)
            assert [move.uci() for move in cut.mainline_moves()] == game.moves[:18]
            is_cut = len(game.moves) > 18
            assert cut.headers["Result"] == ("*" if is_cut else game.result)
            assert cut.headers.get("PlyCount") == (None if is_cut else game.tags.get("PlyCount"))
