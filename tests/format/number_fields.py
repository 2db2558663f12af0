"""Predicts and writes the numbers in notes, as docs/internals/notes-format.md specifies."""

from collections.abc import Iterator
from typing import NamedTuple

from reader import BLACK, Cursor, zigzag
from values import Values


class NumberList(NamedTuple):
    predictor: bytes
    numbers: Iterator[int]


def read_list(column: Cursor) -> Iterator[int]:
    symbols, data = column.byte_list(), column.byte_list()
    bits = (byte >> i & 1 for byte in data for i in range(8))

    def number(symbol: int) -> int:
        n = (symbol - 128) // 2 + 6
        return ((2 + symbol % 2) << n) + sum(next(bits) << i for i in range(n))

    return (symbol if symbol < 128 else number(symbol) for symbol in symbols)


def wrap(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def divide(a: int, b: int) -> int:
    """Divides signed 64-bit numbers, and rounds toward zero."""
    a, b = wrap(a), wrap(b)
    return wrap(abs(a) // abs(b) * (-1 if a * b < 0 else 1)) if b else 0


def number_text(number: int, form: int) -> str:
    decimals, plus, sixties, digits = form & 3, form >> 2 & 3, form >> 4 & 3, (form >> 6) + 1
    first, fraction = divmod(abs(number), 10**decimals)
    rest = f".{fraction:0{decimals}}" if decimals else ""
    for _ in range(min(sixties, 2)):
        first, rest = first // 60, f":{first % 60:02}{rest}"
    sign = "-" if number < 0 else "+" if plus >= (1 if number else 2) else ""
    return f"{sign}{first:0{digits}}{rest}"


class Numbers:
    """The number fields of one game. `first` counts the plies from White's move 1 to its start."""

    def __init__(
        self, lists: dict[int, NumberList], clocks: Values, evals: Values, first: int
    ) -> None:
        self.lists, self.clocks, self.evals, self.first = lists, clocks, evals, first
        self.last_two: dict[tuple[int, int], tuple[int, int]] = {}  # By list and side.

    def given(self, index: int, ply: int) -> int:
        """The value of one of the lists 0 to 3."""
        if index == 0:
            known = ply in self.clocks and ply - 2 in self.clocks
            return self.clocks[ply - 2] - self.clocks[ply] if known else 0
        if index == 3:
            return 1000 * ((self.first + ply) // 2 + 1) if ply >= 0 else 0
        return (self.clocks if index == 1 else self.evals).get(ply, 0)

    def recall(self, index: int, ply: int) -> tuple[int, int, int]:
        """A list's `own`, `other` and `before`."""
        if index < 4:
            return self.given(index, ply), self.given(index, ply - 1), self.given(index, ply - 2)
        own, before = self.last_two.get((index, ply % 2), (0, 0))
        return own, self.last_two.get((index, 1 - ply % 2), (0, 0))[0], before

    def predict(self, index: int, ply: int) -> int:
        base, kind, sign, power, a, b = self.lists[index].predictor
        own, _, before = self.recall(index, ply)
        (a_own, a_other, a_before), b_own = self.recall(a, ply), self.recall(b, ply)[0]
        product, ratio = divide(a_own, 1000) * b_own, divide(a_own * 1000, b_own)
        term = (0, a_own, a_other, a_own - a_before, product, ratio)[kind]
        term = divide(term, 10 ** (3 - power)) if power < 3 else term * 10 ** (power - 3)
        minus = sign == 1 or (sign == 2 and (self.first + ply) % 2 == BLACK)
        return (0, own, 2 * own - before)[base] + (-term if minus else term)

    def text(self, ply: int, index: int, form: int) -> str:
        unit = 10 ** (3 - (form & 3))
        change = zigzag(next(self.lists[index].numbers))
        number = wrap(divide(self.predict(index, ply), unit) + change)
        self.last_two[index, ply % 2] = wrap(number * unit), self.recall(index, ply)[0]
        return number_text(number, form)
