"""A teaching decoder for levels `store` and `fast`, written from docs/internals/format.md alone.

    python3 tests/format/reader.py ARCHIVE

prints a JSON line for each game, with its tags and its main line in UCI. Tags are raw bytes, still
escaped, and are printed with a character for each byte (Latin-1). Every checksum is checked except
that of a block's text, which this reader does not rebuild. derived.py and notes.py add what
docs/internals/notes-format.md specifies.
"""

import json
import string
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import derived
import zstandard

TABLES = Path(__file__).resolve().parents[2] / "crates/codec/data/fast-1"
TARGETS = (TABLES / "targets.bin").read_bytes()
VOCABULARY = (TABLES / "vocabulary.txt").read_bytes().split(b"\n")
KNOWN_NAMES = b"""Event Site Date Round White Black Result UTCDate UTCTime WhiteElo BlackElo
    WhiteRatingDiff BlackRatingDiff WhiteTitle BlackTitle ECO Opening TimeControl Termination FEN
    SetUp Variant LichessId GameId Annotator PlyCount EventDate Variation WhiteFideId BlackFideId
    Time Link""".split()
OUTCOMES = [b"*", b"0-1", b"1-0", b"1/2-1/2"]
MOVES, OFFSETS, STARTS, HEADS, PLAYERS, ROSTER, NAMES, DERIVED = 0, 1, 2, 9, 10, 11, 12, 17
STORE_SQUARES, STORE_SAN, FAST = (0, 0), (1, 0), (2, 1)

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_ROLE = range(7)
LETTERS = "pnbrqk"
WHITE, BLACK = 0, 1
NULL_MOVE = 0x302B
ATOMIC = 4
USUAL_FEN = b"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"
VARIANT_FENS = {
    5: b"rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP w",
    7: b"8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w",
}


class Game(NamedTuple):
    tags: dict[bytes, bytes]
    moves: list[str]
    words: list[int]
    variant: int
    fen: bytes


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


class Cursor:
    """Reads the format's fields and parts, one after another."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, length: int) -> bytes:
        self.at += length
        require(self.at <= len(self.data), "the data ends early")
        return self.data[self.at - length : self.at]

    def uint(self, width: int = 1) -> int:
        return int.from_bytes(self.take(width), "little")

    def varint(self) -> int:
        byte = self.uint()
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def blob(self) -> bytes:
        return self.take(self.varint())

    def checked(self, length: int) -> "Cursor":
        """That many bytes, which their crc follows."""
        data = self.take(length)
        require(zlib.crc32(data) == self.uint(4), "wrong checksum")
        return Cursor(data)

    def section(self, marker: bytes) -> "Cursor":
        body = self.checked(8 + Cursor(self.data, self.at + 4).uint(4))
        require(body.take(8)[:4] == marker, "wrong marker")
        return body

    def column_id(self) -> int | bytes:
        """A tag's column goes by the tag's name, and any other by its number."""
        number = self.uint()
        if 64 <= number <= 95:
            return KNOWN_NAMES[number - 64]
        require(number <= 17 or number == 63 or number >= 128, "unknown column")
        return self.blob() if number == 63 else number

    def extensions(self) -> None:
        while self.at < len(self.data):
            if kind := self.uint():
                require(kind >= 128, "unknown extension")
                self.blob()

    def byte_list(self) -> bytes:
        length = self.varint()
        kind = self.uint() if length else 0
        require(kind <= 2, "unknown kind of byte list")
        if kind == 1:
            return zstandard.ZstdDecompressor().decompress(self.blob(), max_output_size=length)
        return self.take(1) * length if kind == 2 else self.take(length)

    def numbers(self) -> list[int]:
        planes = [self.byte_list() for _ in range(self.uint())]
        return [int.from_bytes(bytes(digits), "little") for digits in zip(*planes, strict=True)]

    def strings(self) -> list[bytes]:
        lengths, texts = self.numbers(), Cursor(self.byte_list())
        return [texts.take(length) for length in lengths]


Columns = dict[int | bytes, Cursor]


class Block(NamedTuple):
    games: list[Game]
    columns: Columns  # Those that the games did not need are still unread.


def resolve(entries: Iterable[int], things: list[bytes], base: int) -> list[bytes | None]:
    """The things that entries of `base` plus a reference stand for; None for lower entries."""
    unused = iter(things)
    return [
        None if n < base else next(unused) if n == base else things[n - base - 1] for n in entries
    ]


def make_word(origin: int, target: int, promotion: int = 0) -> int:
    return origin | target << 6 | promotion << 12


def square_name(square: int) -> str:
    return "abcdefgh"[square // 8] + str(square % 8 + 1)


class Board:
    def __init__(self, variant: int, fen: bytes) -> None:
        fields = (fen or VARIANT_FENS.get(variant, USUAL_FEN)).replace(b"_", b" ").split()
        self.variant = variant
        self.side = BLACK if fields[1:2] == [b"b"] else WHITE
        self.passed: int | None = None
        self.pieces: dict[int, tuple[int, int]] = {}  # A side and a role, by square.
        for row, text in enumerate(fields[0].decode().split("[")[0].split("/")[:8]):
            file = 0
            for letter in text.replace("~", ""):
                if letter.isalpha():
                    side = WHITE if letter.isupper() else BLACK
                    self.pieces[file * 8 + 7 - row] = side, LETTERS.index(letter.lower())
                file += 1 if letter.isalpha() else int(letter)

    def seen(self, square: int) -> int:
        return square ^ 7 if self.side == BLACK else square

    def reaches(self, origin: int, target: int) -> bool:
        role = self.pieces[origin][1]
        files, ranks = abs(target // 8 - origin // 8), abs(target % 8 - origin % 8)
        distance = max(files, ranks)
        if role == KNIGHT:
            return files * ranks == 2
        if role == KING:
            return distance == 1
        if role == PAWN:
            rank = self.seen(origin) % 8
            ahead = self.seen(target) % 8 - rank
            if target in self.pieces or target == self.passed:
                return files == ahead == 1
            in_line = files == 0 and (ahead == 1 or (ahead == 2 and rank == 1))
        else:
            in_line = (role != ROOK and files == ranks) or (role != BISHOP and files * ranks == 0)
        if not in_line or distance == 0:
            return False
        step = (target - origin) // distance
        return not any(square in self.pieces for square in range(origin + step, target, step))

    def reachers(self, target: int) -> list[int]:
        own = sorted(square for square, (side, _) in self.pieces.items() if side == self.side)
        return [square for square in own if self.reaches(square, target)]

    def is_legal(self, origin: int, target: int) -> bool:
        """Whether a reacher's move leaves its king safe, in standard chess."""
        after = Board(0, b"8")
        after.pieces, after.side = dict(self.pieces), self.side
        after.play(make_word(origin, target))
        king = next(square for square, piece in after.pieces.items() if piece == (self.side, KING))
        return not after.reachers(king)

    def play(self, word: int) -> tuple[str, int, int]:
        """Plays a `squares` word, and returns its UCI, its mover and its victim."""
        origin, target, promotion = word & 63, word >> 6 & 63, word >> 12 & 3
        side, pieces = self.side, self.pieces
        self.side, self.passed = 1 - side, None
        if word & 0x3FFF == NULL_MOVE:
            return "0000", NO_ROLE, NO_ROLE
        if promotion == 3 and origin % 8 == 3:
            pieces[target] = side, origin // 8
            return f"{LETTERS[origin // 8].upper()}@{square_name(target)}", origin // 8, NO_ROLE
        promoted = promotion + 1
        if promotion == 3 and origin % 8 == 4:
            origin, promoted = origin // 8 * 8 + (1 if target % 8 == 0 else 6), KING

        uci = square_name(origin) + square_name(target)
        _, mover = pieces.pop(origin)
        owner, victim = pieces.pop(target, (None, NO_ROLE))
        if mover == KING and (abs(target - origin) == 16 or owner == side):
            corner, king_file, rook_file = (7, 6, 5) if target > origin else (0, 2, 3)
            if owner != side:
                del pieces[corner * 8 + origin % 8]
            pieces[king_file * 8 + origin % 8] = side, KING
            pieces[rook_file * 8 + origin % 8] = side, ROOK
            return uci, KING, NO_ROLE

        pieces[target] = side, mover
        if mover == PAWN:
            if origin // 8 != target // 8 and victim == NO_ROLE:
                _, victim = pieces.pop(target // 8 * 8 + origin % 8)
            if abs(target - origin) == 2:
                self.passed = (origin + target) // 2
            if target % 8 in (0, 7):
                pieces[target] = side, promoted
                uci += LETTERS[promoted]
        if self.variant == ATOMIC and victim != NO_ROLE:
            for square, (_, role) in list(pieces.items()):
                near = abs(square // 8 - target // 8) <= 1 and abs(square % 8 - target % 8) <= 1
                if square == target or (near and role != PAWN):
                    del pieces[square]
        return uci, mover, victim


def from_san(board: Board, word: int) -> int:
    """The `squares` word for a `san` word."""
    role, target, k, promotion = word >> 1 & 7, word >> 4 & 63, word >> 10 & 3, 0
    if role in (PAWN, 6) and target % 8 in (0, 7):
        role, k, promotion = PAWN, int(role == 6), k
    elif role >= 6:
        role, k = KNIGHT if role == 6 else QUEEN, k + 4
    origins = [square for square, piece in board.pieces.items() if piece == (board.side, role)]
    if role != KING:  # There is only one king, and its move may be castling.
        origins = [s for s in origins if board.reaches(s, target) and board.is_legal(s, target)]
    return make_word(sorted(origins)[k], target, promotion)


def stored_lines(column: Cursor, games: list[tuple[Board, int]], san: bool) -> Iterator[list[int]]:
    words = [[column.uint(2) for _ in range(1 + plies)][1:] for _, plies in games]
    for (board, _), line in zip(games, words, strict=True):
        if san and column.uint() == 0:
            for ply, word in enumerate(line):
                line[ply] = from_san(board, word)
                board.play(line[ply])
        yield line


def from_byte(board: Board, code: int, ply: int, mover: int, captured: bool, square: int) -> int:
    """The word for a byte below 255. The last three arguments describe the ply before."""
    if code >= 253:
        return make_word(board.seen(32), board.seen(48 if code == 253 else 16))
    phase = 0 if ply < 14 else 1 if ply < 14 + 36 else 2
    context = ((phase * 7 + mover) * 2 + captured) * 64 + square
    target = board.seen(TARGETS[64 * context + code // 4])
    origin = board.reachers(target)[code % 4]
    promotes = board.pieces[origin][1] == PAWN and target % 8 in (0, 7)
    return make_word(origin, target, QUEEN - 1 if promotes else 0)


def fast_lines(column: Cursor, games: list[tuple[Board, int]]) -> Iterator[list[int]]:
    codes, escapes = Cursor(column.byte_list()), iter(column.numbers())
    for board, plies in games:
        line = []
        last = NO_ROLE, False, 0
        for ply, code in enumerate(codes.take(plies)):
            word = next(escapes) if code == 255 else from_byte(board, code, ply, *last)
            _, mover, victim = board.play(word)
            last = mover, victim != NO_ROLE, board.seen(word >> 6 & 63)
            line.append(word)
        yield line


def zigzag(number: int) -> int:
    return -(number + 1) // 2 if number % 2 else number // 2


def lichess_site(number: int) -> bytes:
    base, number = (36, number) if number < 36**8 else (62, number - 36**8)
    digits = (string.digits + string.ascii_letters).encode()
    return b"https://lichess.org/" + bytes(digits[number // base**i % base] for i in range(8))[::-1]


def tag_cells(name: bytes, column: Cursor, implied: list[bytes] | None) -> list[bytes | None]:
    """A tag's cells by game. `implied` has its values where another column gives them."""
    entries, numbers, lines = column.numbers(), iter(column.numbers()), column.numbers()
    strings = iter(column.strings())
    cells = resolve(entries, [VOCABULARY[n - 1] if n else next(strings) for n in lines], 2)
    time = 0
    for game in (game for game, entry in enumerate(entries) if entry == 1):
        number = next(numbers)
        if implied is not None:
            cells[game] = implied[game]
        elif name == b"Site":
            cells[game] = lichess_site(number)
        elif name in (b"WhiteRatingDiff", b"BlackRatingDiff"):
            cells[game] = b"%+d" % zigzag(number)
        elif name in (b"UTCTime", b"Time", b"StartTime", b"EndTime"):
            time += zigzag(number)
            cells[game] = b"%02d:%02d:%02d" % (time // 3600, time // 60 % 60, time % 60)
        else:
            cells[game] = b"%d" % number
    return cells


def player_cells(columns: Columns, dictionary: list[bytes]) -> list[bytes | None]:
    """White's and Black's cells by turns. Adds the block's names to the group's dictionary."""
    known = len(dictionary)
    dictionary += columns[NAMES].strings() if NAMES in columns else []
    new = iter(dictionary[known:])
    flags, distances = columns[ROSTER].numbers(), iter(columns[ROSTER].numbers())
    roster = [dictionary[known - next(distances)] if flag else next(new) for flag in flags]
    return resolve(columns[PLAYERS].numbers(), roster, 1)


def slots(shape: bytes) -> Iterator[tuple[bytes, bytes | None]]:
    """The name of each tag in a shape, with its value if that is inline."""
    cursor = Cursor(shape)
    while cursor.at < len(shape) and (kind := cursor.uint()):
        if kind >= 64:
            yield KNOWN_NAMES[kind - 64], None
        else:
            _lead, name, _middle = cursor.blob(), cursor.blob(), cursor.blob()
            yield name, cursor.blob() if kind == 2 else None


def read_games(method: tuple[int, int], columns: Columns, names: list[bytes]) -> Iterator[Game]:
    halves, ends = columns[OFFSETS].numbers(), columns[OFFSETS].numbers()
    plies = [2 * half + end % 2 for half, end in zip(halves, ends, strict=True)]
    starts = [b"\0"] * len(plies)
    if STARTS in columns:
        starts = [
            s or b"\0" for s in resolve(columns[STARTS].numbers(), columns[STARTS].strings(), 1)
        ]
    # A game without moves needs no board, and its FEN may be bad.
    games = [(Board(s[0], s[1:] if n else b""), n) for s, n in zip(starts, plies, strict=True)]
    moves = columns[MOVES]
    lines = (
        fast_lines(moves, games)
        if method == FAST
        else stored_lines(moves, games, method == STORE_SAN)
    )

    cells: dict[bytes, list[bytes | None]] = {}
    if PLAYERS in columns:
        players = player_cells(columns, names)
        cells = {b"White": players[0::2], b"Black": players[1::2]}
    implied = {b"Result": [OUTCOMES[end // 2] for end in ends], b"FEN": [s[1:] for s in starts]}
    if b"Site" in columns:
        cells[b"Site"] = tag_cells(b"Site", columns[b"Site"], None)
        implied[b"GameId"] = implied[b"LichessId"] = [(s or b"")[-8:] for s in cells[b"Site"]]
    for name, column in columns.items():
        if isinstance(name, bytes) and name not in cells:
            cells[name] = tag_cells(name, column, implied.get(name))

    rule_numbers = {}
    if DERIVED in columns:
        rule_numbers = {rule: columns[DERIVED].numbers() for rule in columns[DERIVED].byte_list()}

    shapes = columns[HEADS].strings()
    for game, shape in enumerate(resolve(columns[HEADS].numbers(), shapes, 0)):
        tags: dict[bytes, bytes] = {}
        for name, inline in slots(shape or b""):
            if name not in tags:
                value = cells[name][game] if inline is None else inline
                if value is None:
                    raise ValueError("a tag has no cell")
                tags[name] = value
        variant, fen, words = starts[game][0], starts[game][1:], next(lines)
        board = Board(variant, fen if words else b"")
        line = [board.play(word)[0] for word in words]
        facts = derived.Facts(tags, OUTCOMES[ends[game] // 2], variant, fen, line)
        for rule, numbers in rule_numbers.items():
            if numbers[game]:
                derived.complete(facts, rule, numbers[game] - 1)
        yield Game(tags, line, words, variant, fen)


def read_record(cursor: Cursor) -> tuple[tuple[int, int], int, int]:
    """A block's method, its place in its group and its count of games."""
    kind, model, _encoding, place = cursor.take(4)
    _first, games, _plies, _source, _problems, _names = (cursor.varint() for _ in range(6))
    cursor.take(17)  # Dates, ratings, longest, variants and flags.
    return (kind, model), place, games


def read_blocks(data: bytes) -> Iterator[Block]:
    require(len(data) >= 36 and data.endswith(b"p16a-end"), "not a whole archive")
    cursor = Cursor(data)
    require(cursor.checked(12).data == b"\x89p16a\r\n\x1a\1\0\0\0", "not version 1")
    table = Cursor(data, Cursor(data, len(data) - 20).checked(8).uint(8)).section(b"p16I")
    _flags, blocks = table.uint(), table.varint()
    for _ in range(blocks):
        _length, _record = table.varint(), read_record(table)
    for _ in range(table.varint()):
        _column, _total = table.column_id(), table.varint()
    table.extensions()

    names: list[bytes] = []
    for _ in range(blocks):
        head = cursor.section(b"p16B")
        method, place, games = read_record(head)
        require(method in (STORE_SQUARES, STORE_SAN, FAST), "not level store or fast")
        _text_crc = head.uint(4)
        columns: Columns = {}
        for _ in range(head.varint()):
            key, codec, column = head.column_id(), head.uint(), cursor.take(head.varint())
            require(zlib.crc32(column) == head.uint(4), "wrong checksum")
            if isinstance(key, bytes) or key < 128:
                require(codec == int(key == MOVES and method != FAST), "unknown codec")
                columns[key] = Cursor(column)
        head.extensions()
        if place == 0:
            names = []
        if games:
            yield Block(list(read_games(method, columns, names)), columns)


def read_archive(data: bytes) -> Iterator[Game]:
    for block in read_blocks(data):
        yield from block.games


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: reader.py ARCHIVE")
    try:
        for game in read_archive(Path(sys.argv[1]).read_bytes()):
            tags = {k.decode("latin-1"): v.decode("latin-1") for k, v in game.tags.items()}
            print(json.dumps({"tags": tags, "moves": game.moves}))
    except (OSError, ValueError) as error:
        sys.exit(f"reader.py: {error}")


if __name__ == "__main__":
    main()
