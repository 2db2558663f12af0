"""The rules of every variant, which SAN and FENs need. python-chess supplies them."""

import chess
from chess import variant as variants

BOARDS: list[type[chess.Board]] = [
    chess.Board,
    chess.Board,
    variants.CrazyhouseBoard,
    variants.AntichessBoard,
    variants.AtomicBoard,
    variants.HordeBoard,
    variants.KingOfTheHillBoard,
    variants.RacingKingsBoard,
    variants.ThreeCheckBoard,
]


def start(variant: int, fen: bytes) -> chess.Board:
    kind = BOARDS[variant]
    board = kind(fen.decode().replace("_", " ") or kind.starting_fen)
    board.chess960 = variant == 1 or board.has_chess960_castling_rights()
    return board


def play(board: chess.Board, uci: str) -> tuple[str, str]:
    """Plays a move, and returns its SAN and its sign apart."""
    text = board.san_and_push(chess.Move.from_uci(uci))
    san = text.rstrip("+#")
    return "P" + san if san.startswith("@") else san, text[len(san) :]
