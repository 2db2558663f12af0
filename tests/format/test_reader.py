"""Holds the reader that follows docs/internals/format.md equal to the command that P16 names."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import notes
import pytest
import reader
import zstandard

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample.pgn.zst"
GOLDEN = Path(__file__).resolve().parents[1] / "golden"
every_method = pytest.mark.parametrize("level", ["fast", "store", "store --layout san"])


def game(moves: str, **tags: str) -> bytes:
    head = "".join(f'[{name} "{value}"]\n' for name, value in {"Event": "?", **tags}.items())
    return f"{head}\n{moves} *\n\n".encode()


# Later moves of most games go wrong unless the unusual ones left the right board.
LEGAL = [
    game(""),
    game("e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O Re1 Re8 Kf1 Kf8"),
    game("d4 d5 Nc3 Nc6 Bf4 Bf5 Qd2 Qd7 O-O-O O-O-O Re1 Re8 Kb1 Kb8"),
    game("e4! a6? e5!! d5?! exd6 Nf6 dxc7 Nc6 cxd8=N Kxd8"),
    game("e4 e6 d4 Bb4+ Nc3 a6 Ne2"),
    game("a4 h5 a5 h4 a6 h3 axb7 hxg2 bxa8=Q gxh1=R Qxb8 Rxg1"),
    game("a4 h6 a5 h5 a6 h4 axb7 h3 d4 Rh7 d5 Rh8 d6 Rh7 dxc7 Rh8 bxa8=B Rh7 Bf3"),
    game("b4 h6 b5 h5 b6 h4 bxa7 h3 d4 Rh7 d5 Rh8 d6 Rh7 dxc7 Rh8 cxb8=R Rh7 Rxa8"),
    game("e4 -- d4 e5 -- exd4 Qxd4"),
    game("Nf3 Nf6 Ng1 Ng8 " * 70),
    game("7... O-O-O 8. O-O Rd2 Rf2", FEN="r3k3/8/8/8/8/8/8/4K2R b Kq - 0 7", SetUp="1"),
    game("exd6 Kd7", FEN="4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2"),
    game("a8=Q+ Kd7 Qb7+", FEN="4k3/P7/8/8/8/8/8/4K3"),
    game("h1=N Kd2 Ng3", FEN="4k3/8/8/8/8/8/7p/4K3_b_-_-_0_1"),
    game("Nf5d4 Kb8", FEN="k7/8/8/1N3N2/8/1N3N2/2N1N3/7K w - - 0 1"),
    game("O-O O-O-O Rf2 Rd7", Variant="Chess960", FEN="rk5r/8/8/8/8/8/8/R5KR w HAha - 0 1"),
    game("O-O-O O-O Rd2 Rf7", Variant="Chess960", FEN="r4kr1/8/8/8/8/8/8/2RK3R w KQkq - 0 1"),
    game("e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O Re1", Variant="Chess960"),
    game("O-O Kc7 Rf2", FEN="1k6/8/8/8/8/8/8/1K4R1 w G - 0 1"),
    game("e4 d5 exd5 Qxd5 Nf3 P@e4 P@c4 exf3 cxd5 N@e4 Q@a4+ c6 Qxe4", Variant="Crazyhouse"),
    game("R@a1 B@h6 Ra2 Bg5", Variant="Crazyhouse", FEN="4k3/8/8/8/8/8/8/3Q~K3[Rb] w - - 0 1"),
    game("N@c3 Kd8 Nd5", Variant="Crazyhouse", FEN="4k3/8/8/8/8/8/8/4K3/N w - - 0 1"),
    game("a8=K h1=K Kb7 Kg2", Variant="Antichess", FEN="8/P7/8/8/8/8/7p/8 w - - 0 1"),
    game("Nf3 a6 Ne5 a5 Ng6 hxg6 e4 Rxh2 Qh5 g6 Qh8", Variant="Atomic"),
    game("e4 Nc6 e5 d5 exd6 Qd4 c3 Qd6", Variant="Atomic"),
    game("a5 e6 a6 Qe7 axb7 Bxb7", Variant="Horde"),
    game("a3 Kd8 a4", Variant="Horde", FEN="4k3/8/8/8/8/8/8/P7 w - - 0 1"),
    game("e3 e6 Ke2 Ke7 Kd3 Kd6 Kd4", Variant="King of the Hill"),
    game("Kh3 Ka3 Kh4 Ka4", Variant="Racing Kings"),
    game("e4 e5 Bc4 a6 Bxf7+ Kxf7 Qh5+", Variant="Three-check"),
    game("d4", Site="https://lichess.org/abcd0123", GameId="abcd0123", UTCTime="23:59:59"),
    game("d4", Site="https://lichess.org/ZZabcd01", LichessId="ZZabcd01", UTCTime="00:00:01"),
    game("d4", WhiteElo="0", BlackElo="007", WhiteRatingDiff="+0", BlackRatingDiff="-12"),
    game("d4", PlyCount="1", StartTime="10:00:00", EndTime="9:00", Result="1/2-1/2"),
    b'[Event "a \\"b\\" \\\\"]\n[Event "again"]\n[White "\xe9"]\n[White "B"]\n\n1. e4 *\n\n',
    b'[ Odd_name   "" ] [Black "\xc3\xa9"]\r\n[Result "?"]\r\n\r\n1. e4 (1. d4) {a} e5 1-0\r\n\r\n',
    b"1. c4 0-1\n\n",
]
PROBLEMS = [
    game("e4 e5 Ke3 Nf6"),
    game("e4", Variant="Unheard of"),
    game("e4", FEN="not a position"),
]


def p16(*arguments: str | Path) -> bytes:
    command = [os.environ["P16"], "--threads", "1", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def pack(folder: Path, level: str, texts: list[bytes]) -> Path:
    inputs = [folder / f"{number}.pgn" for number in range(len(texts))]
    for path, text in zip(inputs, texts, strict=True):
        path.write_bytes(text)
    archive = folder / "games.p16a"
    p16("pack", "--block-per-input", *inputs, "--output", archive, "--level", *level.split())
    return archive


def as_shown(value: str) -> str:
    """Raw bytes as `p16 get` shows them: unescaped, and as UTF-8 if they are that."""
    value = re.sub(r'\\(["\\])', r"\1", value)
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        return value


def compare(archive: Path) -> list[str | None]:
    """Checks every game, and returns each one's problem."""
    output = subprocess.check_output([sys.executable, reader.__file__, archive])
    expected = list(map(json.loads, p16("get", archive, "1-", "--format", "jsonl").splitlines()))
    for ours, theirs in zip(map(json.loads, output.splitlines()), expected, strict=True):
        tags = [(as_shown(name), as_shown(value)) for name, value in ours["tags"].items()]
        assert tags == list(theirs["tags"].items())
        assert ours["moves"] == theirs["moves"]
    return [theirs["problem"] for theirs in expected]


@every_method
def test_blocks_that_share_names(tmp_path: Path, level: str) -> None:
    with zstandard.open(SAMPLE) as file:
        games = re.split(rb"(?m)^(?=\[Event )", file.read())[1:]
    # The inputs overlap, so later blocks have both known names and new ones.
    archive = pack(tmp_path, level, [b"".join(games[n : n + 80]) for n in (0, 60, 120)])
    assert archive.read_bytes().count(b"p16B") == 3
    assert compare(archive) == [None] * 240


@every_method
def test_unusual_games(tmp_path: Path, level: str) -> None:
    problems = compare(pack(tmp_path, level, [b"".join(LEGAL + PROBLEMS)]))
    assert problems[: len(LEGAL)] == [None] * len(LEGAL)
    assert len(problems) == len(LEGAL + PROBLEMS) and all(problems[len(LEGAL) :])


@every_method
def test_sparse_blocks(tmp_path: Path, level: str) -> None:
    named = game("e4", White="Réti")
    texts = [b"\n\n", game(""), b"1. e4 *\n", named, named, named.decode().encode("utf-16")]
    assert compare(pack(tmp_path, level, texts)) == [None] * 5


@every_method
def test_any_damaged_byte_is_noticed(tmp_path: Path, level: str) -> None:
    data = pack(tmp_path, level, [game("e4 e5", White="A")]).read_bytes()
    for at in range(len(data)):
        with pytest.raises(ValueError):
            list(reader.read_archive(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]))


def test_derived_tags() -> None:
    assert compare(GOLDEN / "1-fast-1-notes.p16a") == [None] * 89


def edit_texts(archive: Path, column: int) -> list[bytes]:
    """The texts of all edits, from an archive whose blocks all have that column."""
    blocks = list(reader.read_blocks(archive.read_bytes()))
    assert all(column in block.columns for block in blocks)
    return [text for block in blocks for text in notes.edit_texts(block)]


def test_notes_equal_comments() -> None:
    expected = edit_texts(GOLDEN / "1-fast-1-comments.p16a", notes.COMMENTS)
    assert expected and edit_texts(GOLDEN / "1-fast-1-notes.p16a", notes.NOTES) == expected
