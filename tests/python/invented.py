"""Seeded random games of every variant, with all that python-chess knows of each position."""

import random
from dataclasses import dataclass

import chess
import chess.variant

STARTS = [
    *[("", "")] * 5,
    ("From Position", "r3k2r/1P1p2P1/8/2P5/5p2/8/1p2P1p1/R3K2R b KQkq - 7 31"),
    ("From Position", "8/8/8/8/k2Pp2Q/8/8/3K4 b - d3 0 1"),
    ("From Position", "7k/8/5KQ1/8/8/8/8/8 w - - 0 1"),
    ("Chess960", "rkrbbnnq/pppppppp/8/8/8/8/PPPPPPPP/RKRBBNNQ w KQkq - 0 1"),
    ("Chess960", "r4kr1/pppppppp/8/8/8/8/PPPPPPPP/RRK3RR w GBga - 0 1"),
    *[(name, "") for name in ("Crazyhouse", "Antichess", "Atomic", "Horde", "Three-check")],
    *[(name, "") for name in ("King of the Hill", "Racing Kings")],
]
SPEEDS = {"60+0": "bullet", "180+2": "blitz", "-": "correspondence", "?": None}


@dataclass
class Game:
    number: int
    tags: dict
    # One more than the moves.
    boards: list
    moves: list
    sans: list
    # The clock and the evaluation after each move, and the seconds that it took.
    clocks: list
    evals: list
    spent: list

    def pgn(self):
        words = []
        for san, clock, value in zip(self.sans, self.clocks, self.evals, strict=True):
            note = "" if value is None else f"[%eval {value}] "
            note += "" if clock is None else f"[%clk 0:{clock // 60:02}:{clock % 60:02}] "
            words.append(f"{san} {{ {note}}}" if note else san)
        tags = "".join(f'[{name} "{value}"]\n' for name, value in self.tags.items() if value)
        return f"{tags}\n{' '.join([*words, self.tags['Result']])}\n\n"


def choose(rng, board):
    legal = list(board.legal_moves)
    if legal and not board.is_check() and rng.random() < 0.01:
        return chess.Move.null()
    rare = [move for move in legal if board.is_castling(move) or board.is_en_passant(move)]
    zeroing = [move for move in legal if board.is_zeroing(move)]
    for liked, chance in [(rare, 0.7), (zeroing, 0.5), (legal, 1)]:
        if liked and rng.random() < chance:
            return rng.choice(liked)
    return None


def game(number):
    rng = random.Random(number)
    variant, fen = STARTS[number % len(STARTS)]
    kind = chess.Board if fen or not variant else chess.variant.find_variant(variant)
    board = kind(fen or kind.starting_fen, chess960=variant == "Chess960")
    control = rng.choice(list(SPEEDS))
    tags = {
        "Site": rng.choice([f"https://lichess.org/id{number:06}", "?"]),
        "Result": rng.choice(["1-0", "0-1", "1/2-1/2", "*"]),
        "WhiteElo": rng.choice([str(1000 + number), "?"]),
        "BlackElo": rng.choice([str(2000 + number), ""]),
        "TimeControl": control,
        "Variant": variant,
        "FEN": fen,
    }
    made = Game(number, tags, [board.copy(stack=False)], [], [], [], [], [])
    base, increment = map(int, control.split("+")) if "+" in control else (100, 1)
    left = [base, base]
    clock_odds, eval_odds = rng.choice([0, 0.8, 1]), rng.choice([0, 0.8])
    for ply in range(rng.choice([0, 3, 40, 80, 120, 300])):
        if (move := choose(rng, board)) is None:
            break
        san = board.san_and_push(move)
        made.sans.append(f"P{san}" if san.startswith("@") else san)
        made.moves.append(move)
        made.boards.append(board.copy(stack=False))
        made.spent.append(min(rng.choice([1, 3, 5]), left[ply % 2]))
        left[ply % 2] += increment - made.spent[-1]
        made.clocks.append(left[ply % 2] if rng.random() < clock_odds else None)
        value = rng.choice([rng.randint(-300, 300) / 100, f"#{rng.choice([-2, 5])}"])
        made.evals.append(value if rng.random() < eval_odds else None)
    is_on_lichess = tags["Site"] != "?" and "+" in control
    if is_on_lichess and made.clocks and made.clocks[-1] is not None and is_over(board, tags):
        made.clocks[-1] -= increment
    return made


def is_over(board, tags):
    """Whether Lichess ends the game by itself, and so gives no increment for its last move."""
    is_stale = board.is_fivefold_repetition() or (
        board.halfmove_clock >= 100 and tags["Variant"] != "Crazyhouse"
    )
    is_drawn = is_stale and tags["Result"] == "1/2-1/2"
    return is_drawn or board.is_insufficient_material() or not any(board.legal_moves)


def captured(board, move):
    if not move or not board.is_capture(move):
        return None
    return chess.PAWN if board.is_en_passant(move) else board.piece_type_at(move.to_square)


def mover(board, move):
    return move.drop or board.piece_type_at(move.from_square) if move else None
