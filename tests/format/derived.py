"""Completes tags by the rules of the column `derived`, in docs/internals/notes-format.md."""

import re
from typing import NamedTuple

import rules

TAGS = b"""PlyCount CurrentPosition Termination ECOUrl StartTime GameEndTime GameDuration
    Link""".split()
TIME_OF_DAY = re.compile(rb"(.{11})(\d\d):(\d\d):(\d\d)(?:\.(\d{3}))?(.*)", re.DOTALL)
DAY = 24 * 60 * 60 * 1000


class Facts(NamedTuple):
    tags: dict[bytes, bytes]
    outcome: bytes
    variant: int
    fen: bytes
    moves: list[str]


def last_fen(game: Facts, n: int) -> bytes:
    board = rules.start(game.variant, game.fen)
    for move in game.moves:
        rules.play(board, move)
    fen = board.fen(en_passant="legal" if n & 1 or not game.moves else "fen").encode()
    return fen.rsplit(b" ", 2)[0] if n & 2 else fen


def url_moves(game: Facts, first: int, count: int) -> bytes:
    board = rules.start(game.variant, game.fen)
    texts = []
    for ply, move in enumerate(game.moves[: first + count]):
        dots = "." if ply % 2 == 0 else "..." if ply == first else ""
        texts.append((f"{ply // 2 + 1}{dots}" if dots else "") + rules.play(board, move)[0])
    return "-".join(texts[first:]).encode()


def split_time(value: bytes) -> tuple[bytes, int, bool, bytes]:
    """The text before a time of day, its milliseconds, whether it shows them, and the rest."""
    match = TIME_OF_DAY.fullmatch(value)
    if not match:
        raise ValueError("a tag has no time of day")
    before, hours, minutes, seconds, fraction, after = match.groups()
    time = ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction or 0)
    return before, time, fraction is not None, after


def time_text(time: int, exact: bool) -> bytes:
    seconds, fraction = divmod(time % DAY, 1000)
    text = b"%02d:%02d:%02d" % (seconds // 3600, seconds // 60 % 60, seconds % 60)
    return text + b".%03d" % fraction if exact else text


def rule_text(game: Facts, rule: int, n: int) -> bytes:
    match rule:
        case 0:
            return b"%d" % len(game.moves)
        case 1:
            return last_fen(game, n)
        case 2:
            return game.tags[b"Black" if (game.outcome == b"0-1") != (n == 1) else b"White"]
        case 3:
            return url_moves(game, n // 256, n % 256)
        case 4:
            return game.tags[b"UTCTime"]
        case 5:
            before, start, exact, after = split_time(game.tags[b"GameStartTime"])
            return before + time_text(start + n, exact) + after
        case 6:
            start, end = (split_time(game.tags[t])[1] for t in (b"GameStartTime", b"GameEndTime"))
            return time_text(end - start, False)
        case 7:
            return b"%d" % n
    raise ValueError("unknown rule")


def complete(game: Facts, rule: int, n: int) -> None:
    """Adds the rule's text to its tag, which so far holds only its cell."""
    text, rest = rule_text(game, rule, n), game.tags[TAGS[rule]]
    game.tags[TAGS[rule]] = rest + text if rule in (3, 7) else text + rest
