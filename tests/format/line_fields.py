"""Decodes and writes the lines of moves in notes, as docs/internals/notes-format.md specifies."""

import copy
from typing import NamedTuple

import chess
import reader
import rules


class Position(NamedTuple):
    """A position, with the move that led to it."""

    board: reader.Board
    legal: chess.Board
    word: int = 0
    context: tuple[int, bool, int] = reader.NO_ROLE, False, 0
    uci: str = ""
    san: str = ""
    sign: str = ""

    def after(self, word: int) -> "Position":
        board, legal = copy.copy(self.board), self.legal.copy(stack=False)
        board.pieces = dict(board.pieces)
        _, mover = board.pieces.get(word & 63, (None, reader.NO_ROLE))
        target = word >> 6 & 63
        uci = board.play(word)[0]
        context = mover, target in self.board.pieces, board.seen(target)
        return Position(board, legal, word, context, uci, *rules.play(legal, uci))

    def new_word(self, moves: reader.Cursor) -> int:
        if (code := moves.uint()) == 255:
            return moves.uint(2)
        return reader.from_byte(self.board, code, self.legal.ply(), *self.context)

    def move_text(self, notation: int) -> str:
        if notation < 3:
            return (self.san + self.sign, self.san, self.uci)[notation]
        text = self.san
        if text[0] not in "O-" and "@" not in text:
            piece, promotion = text[0] if text[0].isupper() else "", text[-2:] * ("=" in text)
            text = piece + self.uci[:2] + ("x" if "x" in text else "-") + self.uci[2:4] + promotion
        return (text if notation == 3 else text.replace("-", "").replace("=", "")) + self.sign


def line_text(positions: list[Position], form: int) -> str:
    numbering, notation = divmod(form, 8)
    texts: list[str] = []
    for position in positions:
        moves, black = divmod(position.legal.ply() - 1, 2)
        number = ""
        if numbering and (not black or (not texts and numbering < 3)):
            number = f"{min(moves + 1, 9999)}{'...' if black else '.'}{' ' * (numbering % 2)}"
        texts.append(number + position.move_text(notation))
    return " ".join(texts)


class Lines:
    """The line fields of one game. A line is kept as all positions from the game's start."""

    def __init__(self, game: reader.Game, new_moves: bytes) -> None:
        self.new_moves = reader.Cursor(new_moves)
        start = Position(reader.Board(game.variant, game.fen), rules.start(game.variant, game.fen))
        self.main = [start]
        for word in game.words:
            self.main.append(self.main[-1].after(word))
        self.earlier: list[list[Position]] = []
        self.open: list[list[Position]] = []

    def text(self, ply: int, branch: int, depth: int, form: int, counts: list[int]) -> str:
        back, shared, new = counts
        parent = self.open[depth - 1] if depth else self.main[: ply + 2]
        first = len(parent) - {1: 1, 2: 0, 3: 0, 4: 2}[branch]
        line = parent[:first]
        source = self.earlier[-back] if back and shared else self.main
        for position in source[first : first + shared]:
            line.append(line[-1].after(position.word))
        for _ in range(new):
            line.append(line[-1].after(line[-1].new_word(self.new_moves)))
        self.open = [*self.open[: depth - (branch == 3)], line]
        self.earlier.append(line)
        return line_text(line[first:], form)
