"""Searches of positions and moves, against a naive reading of python-chess's boards."""

import pickle
import random
import re
from collections import Counter

import chess
import invented
import pytest

import p16


def check(levels, games, plies_of, **filters):
    """`plies_of` gives a game's matches, or None. Returns how many games match."""
    expected = [(game.number, plies) for game in games if (plies := plies_of(game)) is not None]
    for archive in levels:
        found = [(game.number, game.matches) for game in p16.open(archive).find(**filters)]
        assert found == expected, (filters, archive.name)
    return len(expected)


def letters(board, side):
    counts = {piece: len(board.pieces(piece, side)) for piece in reversed(chess.PIECE_TYPES)}
    return "".join(chess.piece_symbol(piece).upper() * count for piece, count in counts.items())


def imbalance(board):
    white, black = (Counter(letters(board, side).replace("K", "")) for side in chess.COLORS)
    return "v".join("".join(extra.elements()) for extra in (white - black, black - white))


def is_written(text, board, move):
    """What the text of a move gives holds, and what it leaves out is free."""
    if not move or move.drop or board.is_castling(move) or not text[-1].isalnum():
        return text == board.san(move).rstrip("+#")
    if parts := re.fullmatch(r"([NBRQK]?)([a-h]?)([1-8]?)(x?)([a-h][1-8])=?(\w?)", text):
        piece, file, rank, captures, target, promotion = parts.groups()
        origin = chess.square_name(move.from_square)
        return (
            chess.piece_symbol(invented.mover(board, move)).upper() == (piece or "P")
            and chess.square_name(move.to_square) == target
            and origin.startswith(file)
            and origin.endswith(rank)
            and (not captures or board.is_capture(move))
            and move.uci().endswith(promotion.lower())
        )
    return False


class Facts:
    """What a Scoutfish rule can ask of one ply, by the rule's name."""

    def __init__(self, game, ply):
        self.board = board = game.boards[ply]
        self.move = move = game.moves[ply] if ply < len(game.moves) else None
        self.pieces = {(square, piece.symbol()) for square, piece in board.piece_map().items()}
        self.stm = chess.COLOR_NAMES[board.turn]
        self.values = {
            "material": f"{letters(board, chess.WHITE)}v{letters(board, chess.BLACK)}",
            "imbalance": imbalance(board),
            "stm": self.stm,
            "result": game.tags["Result"],
            "pass": "",
        }
        if move is None:
            ending = "mate" if board.is_checkmate() else "stalemate" if board.is_stalemate() else ""
            self.values |= {"result-type": ending} if ending else {}
        else:
            victim = invented.captured(board, move)
            self.values["captured"] = chess.piece_symbol(victim).upper() if victim else ""
            if move:
                self.values["moved"] = chess.piece_symbol(invented.mover(board, move)).upper()

    def meet(self, condition):
        for name, wanted in condition.items():
            if name == "sub-fen":
                holds = any(pieces <= self.pieces for pieces in wanted)
            elif name.endswith("-move"):
                texts = condition.get(f"{self.stm}-move", []) if self.move is not None else []
                holds = any(is_written(text, self.board, self.move) for text in texts)
            elif name in ("moved", "captured"):
                holds = self.values.get(name) in (list(wanted) or [""])
            else:
                holds = self.values.get(name) in (wanted if isinstance(wanted, list) else [wanted])
            if not holds:
                return False
        return True

    def example(self, rng, name):
        """A value of a rule that holds here, or None."""
        if name == "sub-fen":
            odds = rng.choice([0.05, 0.2, 1])
            return frozenset(piece for piece in sorted(self.pieces) if rng.random() < odds)
        if name == f"{self.stm}-move" and self.move is not None:
            san = self.board.san(self.move).rstrip("+#")
            return rng.choice([san, re.sub("^[a-h]x|x|=.", "", san)])
        return self.values.get(name)


def random_condition(rng, facts, others):
    """It holds for `facts`. Its lists also have items from other plies."""
    names = [*facts.values, "sub-fen", "sub-fen", "white-move", "black-move"]
    condition = {}
    for name in rng.sample(names, rng.randint(1, 3)):
        if (value := facts.example(rng, name)) is None:
            continue
        more = [it.example(rng, name) for it in rng.sample(others, rng.choice([0, 2]))]
        items = [item for item in (*more, value) if item is not None]
        if name in ("moved", "captured"):
            condition[name] = value and "".join(items)
        else:
            condition[name] = value if name in ("stm", "pass") else items
    return condition or {"pass": ""}


def as_query(streaks):
    def placement(pieces):
        board = chess.BaseBoard.empty()
        board.set_piece_map({square: chess.Piece.from_symbol(it) for square, it in pieces})
        return board.board_fen()

    def rules(condition):
        return {
            name: [*map(placement, value)] if name == "sub-fen" else value
            for name, value in condition.items()
        }

    items = [{"streak": [*map(rules, it)]} if it[1:] else rules(it[0]) for it in streaks]
    return {"sequence": items} if items[1:] else items[0]


def earliest_match(streaks, facts):
    plies = []
    for streak in streaks:
        starts = range(plies[-1] + 1 if plies else 0, len(facts) - len(streak) + 1)
        fits = (it for it in starts if all(map(Facts.meet, facts[it : it + len(streak)], streak)))
        if (start := next(fits, None)) is None:
            return None
        plies += range(start, start + len(streak))
    return plies


def test_scoutfish_queries_match_as_a_naive_search_does(levels, games):
    facts = {it.number: [Facts(it, ply) for ply in range(len(it.boards))] for it in games}
    everywhere = [it for game in facts.values() for it in game]
    rare = [
        (number, ply)
        for number, game in facts.items()
        for ply, it in enumerate(game)
        if not it.move or it.move.drop or it.move.promotion or it.board.is_castling(it.move)
    ]
    rng = random.Random(1)
    for _ in range(150):
        number = rng.choice(games).number
        number, ply = rng.choice([(number, rng.randrange(len(facts[number]))), rng.choice(rare)])
        ply = max(0, ply - rng.randint(0, 1))
        streaks = []
        for _ in range(rng.randint(1, 3)):
            if plies := facts[number][ply : ply + rng.choice([1, 1, 2, 4])]:
                streaks.append([random_condition(rng, it, everywhere) for it in plies])
            ply += len(plies) + rng.choice([0, 1, 20])
        expected = {number: earliest_match(streaks, it) for number, it in facts.items()}
        assert check(
            levels, games, lambda it, known=expected: known[it.number], scout=as_query(streaks)
        )


@pytest.mark.parametrize(
    ("ending", "test"),
    [
        ("checkmate", "is_checkmate"),
        ("stalemate", "is_stalemate"),
        ("insufficient", "is_insufficient_material"),
    ],
)
def test_endings_are_those_of_python_chess(levels, games, ending, test):
    def plies(game):
        return [len(game.moves)] if getattr(game.boards[-1], test)() else None

    assert check(levels, games, plies, ends=[ending]) > 1


@pytest.mark.parametrize("pattern", ["Ke2", "*=N", "*#", "O-O*", "P@*", "--", "R*x*+", "N*d2"])
def test_played_fits_san_with_or_without_its_sign(levels, games, pattern):
    fits = re.compile(".*".join(map(re.escape, pattern.split("*"))) + "[+#]?").fullmatch

    def plies(game):
        return [ply for ply, san in enumerate(game.sans) if fits(san)] or None

    assert check(levels, games, plies, played=pattern) > 1


def test_matches_outlast_sampling_and_pickling(levels):
    games = p16.open(levels[0]).find(played="*=*", pieces="8/8/8/8/8/8/8/4K3")
    matches = {game.number: game.matches for game in games}
    assert all(len(plies) >= 2 for plies in matches.values() if plies[-1])
    sample = [pickle.loads(pickle.dumps(it)) for it in games.find(unique=True, sample=5)]
    assert len(sample) == 5 and all(game.matches == matches[game.number] for game in sample)


def test_skip_and_limit_count_the_games_that_pass_all_filters(levels):
    archive = p16.open(levels[0])
    captures = [it.number for it in archive.find(scout='{"captured": "Q"}', result="1-0")]
    page = archive.find(scout={"captured": "Q", "skip": 2, "limit": 3}, result="1-0")
    assert [game.number for game in page] == captures[2:5] and len(page) == 3


def test_either_side_needs_something_to_mirror(levels):
    archive = p16.open(levels[0])
    assert len(archive.find(material="Kkq", either_side=True)) > len(archive.find(material="Kkq"))
    with pytest.raises(ValueError, match="goes with material or pieces"):
        archive.find(either_side=True)
