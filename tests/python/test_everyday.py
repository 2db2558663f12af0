"""Statistics, trees, books and clean PGN, against naive counts, python-chess and other programs."""

import io
import json
import os
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import chess.pgn
import chess.polyglot
import pytest

import p16

POINTS = {"1-0": (0, 2), "0-1": (2, 0), "1/2-1/2": (1, 1), "*": (1, 1)}


@pytest.fixture(params=[0, 2], ids=["fast", "best"])
def archive(request, levels):
    return levels[request.param]


def debian_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/games") or pytest.skip(f"no {name}")


def read_all(text):
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games if game.errors] == []
    return games


def ratings(tags, sides=("White", "Black")):
    return [int(tags[f"{side}Elo"]) for side in sides if tags.get(f"{side}Elo", "").isdigit()]


KEYS = {
    "white": lambda tags: tags.get("White"),
    "eco": lambda tags: tags.get("ECO"),
    "opening": lambda tags: tags.get("Opening"),
    "termination": lambda tags: tags.get("Termination"),
    "tag:whiteelo": lambda tags: tags.get("WhiteElo"),
    "elo": lambda tags: str(sum(ratings(tags)) // 200 * 100) if len(ratings(tags)) == 2 else None,
    "year": lambda tags: tags.get("UTCDate", "")[:4] or None,
    "month": lambda tags: tags.get("UTCDate", "")[:7].replace(".", "-") or None,
    "day": lambda tags: tags.get("UTCDate", "").replace(".", "-") or None,
}


@pytest.mark.parametrize("key", KEYS)
def test_statistics_equal_a_naive_count(cli, mixed, lines, key):
    groups = defaultdict(list)
    for game in lines:
        groups[KEYS[key](game["tags"])].append(game)
    stats = p16.stats(mixed, key)
    assert stats == json.loads(cli.run("stats", mixed, "--by", key, "--json"))
    assert (stats["games"], len(stats["rows"])) == (len(lines), len(groups))
    for row in stats["rows"]:
        games = groups[row["key"]]
        results = Counter(game["result"] for game in games)
        sides = ["White"] if key == "white" else ["White", "Black"]
        known = [rating for game in games for rating in ratings(game["tags"], sides)]
        decided = results.total() - results["*"]
        standing = {
            "score": (results["1-0"] + results["1/2-1/2"] / 2) / decided if decided else None,
            "performance": row.get("performance"),
        }
        assert row == (standing if key == "white" else {}) | {
            "key": row["key"],
            "games": len(games),
            "white": results["1-0"],
            "draws": results["1/2-1/2"],
            "black": results["0-1"],
            "average_elo": int(sum(known) / len(known) + 0.5) if known else None,
        }
    assert (
        p16.stats(mixed, key, top=2)["rows"]
        == sorted(stats["rows"], key=lambda it: -it["games"])[:2]
    )


@pytest.mark.parametrize("key", ["player", "speed", "result", "variant"])
@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_value_selects_its_games_as_a_filter_and_as_a_file(mixed, key, tmp_path):
    games = p16.open(mixed)[:400]
    files = games.split(key, tmp_path)
    rows = games.stats(key)["rows"]
    assert {row["key"] for row in rows} == set(files)
    for row in [row for row in rows if row["key"]][:20]:
        found = games.find(**{key: row["key"]})
        found.write(tmp_path / "expected", overwrite=True)
        assert len(found) == row["games"]
        assert files[row["key"]].read_bytes() == (tmp_path / "expected").read_bytes()


def test_a_tree_holds_the_lines_of_the_games(cli, mixed, lines):
    def flat(node, line=()):
        for move in node["moves"]:
            yield (*line, move["uci"]), move["games"]
            yield from flat(move, (*line, move["uci"]))

    chess_games = [game for game in lines if game["tags"].get("Variant") != "Crazyhouse"]
    games = [game["moves"] for game in chess_games if game["moves"][:1] == ["e2e4"]]
    counts = Counter(tuple(it[1:end]) for it in games for end in range(2, min(len(it), 7) + 1))
    with pytest.warns(UserWarning, match="1 game of another variant left out"):
        tree = p16.explore(mixed, "1. e4", depth=6, min_games=2)
    assert dict(flat(tree)) == {line: count for line, count in counts.items() if count >= 2}
    flags = "--moves", "1. e4", "--depth", 6, "--min-games", 2, "--json"
    assert tree == json.loads(cli.run("explore", mixed, *flags))
    one_ply = p16.find(mixed, variant="standard").explore("1. e4", min_games=2)
    first_ply = [{**move, "moves": 0} for move in one_ply["moves"]]
    assert [{**move, "moves": 0} for move in tree["moves"]] == first_ply


@pytest.mark.parametrize(("depth", "min_games"), [(300, 1), (2, 2)])
def test_a_book_equals_that_of_python_chess(archive, games, tmp_path, depth, min_games):
    counts, points, boards = Counter(), Counter(), {}
    standard = [game for game in games if game.tags["Variant"] in ("", "From Position")]
    for game in standard:
        played = set()
        for board, move in zip(game.boards, game.moves[:depth], strict=False):
            if not move:
                break
            boards[key := chess.polyglot.zobrist_hash(board)] = board
            played.add((key, move, POINTS[game.tags["Result"]][board.turn]))
        counts.update((key, move) for key, move, _ in played)
        points.update({(key, move): gain for key, move, gain in played})
    expected = {entry: sum for entry, sum in points.items() if sum and counts[entry] >= min_games}
    with pytest.warns(UserWarning, match="standard chess alone"):
        totals = p16.open(archive).book(tmp_path / "x.bin", depth=depth, min_games=min_games)
    with chess.polyglot.open_reader(tmp_path / "x.bin") as book:
        found = {(key, it.move): it.weight for key in boards for it in book.find_all(boards[key])}
        assert (found, len(book)) == (expected, totals["entries"])
    assert totals["games"] == len(standard)
    if min_games == 1:
        assert any(move.promotion for _, move in found)
        assert any(boards[key].is_castling(move) for key, move in found)
        assert any(boards[key].is_en_passant(move) for key, move in found)


def test_a_book_has_the_keys_and_moves_of_polyglots_own(cli, games, tmp_path):
    def is_plain(game):
        return not game.tags["Variant"] and all(game.moves) and game.tags["Result"] != "*"

    def entries(name):
        with chess.polyglot.open_reader(tmp_path / name) as book:
            return {(it.key, it.raw_move) for it in book}

    (tmp_path / "x.pgn").write_text("".join(game.pgn() for game in games if is_plain(game)))
    cli.run("pack", tmp_path / "x.pgn")
    cli.run("find", tmp_path / "x.p16a", "--strip", "all", "-o", tmp_path / "clean.pgn")
    cli.run("book", tmp_path / "x.p16a", "--depth", 1000, "-o", tmp_path / "ours.bin")
    command = [debian_program("polyglot"), "make-book", "-pgn", "clean.pgn", "-min-game", "1"]
    subprocess.run([*command, "-bin", "theirs.bin"], cwd=tmp_path, check=True, capture_output=True)
    assert entries("ours.bin") == entries("theirs.bin")
    assert any(move >> 12 for _, move in entries("ours.bin"))


@pytest.mark.parametrize("strip", [None, "all", "evals"])
def test_python_chess_reads_every_variant_in_standard_format(archive, games, tmp_path, strip):
    p16.open(archive).write(tmp_path / "x.pgn", format="standard", strip=strip)
    for read, game in zip(read_all((tmp_path / "x.pgn").read_text()), games, strict=True):
        assert (list(read.mainline_moves()), read.end().board()) == (game.moves, game.boards[-1])
        clocks = [None] * len(game.moves) if strip == "all" else game.clocks
        assert [node.clock() for node in read.mainline()] == clocks


REAL_GAMES = Path(os.environ.get("P16_REAL_GAMES", "/nonexistent"))


@pytest.mark.parametrize(
    "source", sorted(REAL_GAMES.glob("corpus/other/*")), ids=lambda it: it.name
)
def test_other_programs_read_real_games_in_standard_format(cli, source, tmp_path):
    archive = tmp_path / "x.p16a"
    p16.pack(source, archive)
    text = cli.run("find", archive, "--format", "standard").decode()
    assert all(len(line) < 80 or line.endswith('"]') for line in text.split("\n"))
    moves = [[move.uci() for move in game.mainline_moves()] for game in read_all(text)]
    assert moves == [game.moves for game in p16.open(archive)]

    chess_alone = "--variant", "standard,chess960"
    text = cli.run("find", archive, *chess_alone, "--format", "standard")
    command = [debian_program("pgn-extract"), "-s", "--quiet", "-C", "-N", "-V"]
    done = subprocess.run(command, input=text, check=True, capture_output=True)
    assert done.stderr == b""
    (tmp_path / "y.pgn").write_bytes(done.stdout)
    p16.pack(tmp_path / "y.pgn", tmp_path / "y.p16a")
    expected = cli.run("find", archive, *chess_alone, "--format", "uci")
    assert cli.run("find", tmp_path / "y.p16a", "--format", "uci") == expected


def test_an_index_is_built_and_verified(mixed, dump, tmp_path):
    shutil.copy(mixed, tmp_path)
    (made,) = p16.index(tmp_path)
    assert (made["skipped"], Path(made["index"]).stat().st_size) == (False, made["index_bytes"])
    assert p16.index(made["archive"]) == [{**made, "skipped": True}]
    info = p16.pack(dump, tmp_path / "x.p16a", index=True)
    assert p16.verify(tmp_path / "x.p16a", against=dump, cross_check=True) == info
    assert (tmp_path / "x.p16i").exists()
    with pytest.raises(ValueError, match="differs"):
        p16.verify(mixed, against=dump)


def test_a_zero_comes_with_a_warning(mixed):
    with pytest.warns(UserWarning, match='nearest (is|are) "Ann"'):
        assert len(p16.find(mixed, player="Anne")) == 0
    with pytest.warns(UserWarning, match='none is left by elo "9000.."'):
        assert p16.explore(mixed, elo="9000..")["games"] == 0


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda games: p16.pack(games, "x.p16a"), "input"),
        (lambda games: p16.pack([1], "x.p16a"), "input"),
        (lambda games: p16.pack("x.pgn", None), "output"),
        (lambda games: p16.pack("x.pgn", "x.p16a", level=9), "level"),
        (lambda games: p16.pack("x.pgn", "x.p16a", strict="no"), "strict"),
        (lambda games: p16.unpack(games, "x.pgn"), "archive"),
        (lambda games: p16.open(b"x.p16a"), "path"),
        (lambda games: p16.find([], threads="2"), "threads"),
        (lambda games: games.find(player=2.5), "player"),
        (lambda games: games.find(limit="3"), "limit"),
        (lambda games: games.batches("3"), "size"),
        (lambda games: games.explore(["e4"]), "moves"),
        (lambda games: games.stats(by=5), "by"),
    ],
)
def test_a_wrong_type_is_named(mixed, call, name):
    with pytest.raises(TypeError, match=rf"\b{name} must be"):
        call(p16.open(mixed))
