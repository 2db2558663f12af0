"""Games by index, by iteration and by filter."""

import datetime
import io
import multiprocessing
import os
import pickle
import time

import chess.pgn
import pytest

import p16


def as_line(game):
    fields = ["tags", "moves", "result", "clocks", "evals", "problem"]
    return {"game": game.number, **{name: getattr(game, name) for name in fields}}


def numbers(games):
    return [game.number for game in games]


def test_iteration_gives_what_the_command_line_prints(mixed, lines):
    archive = p16.open(mixed)
    assert len(archive) == archive.info["games"] == 3003
    assert [as_line(game) for game in archive] == lines


def test_moves_equal_those_of_python_chess(mixed):
    for game in p16.open(mixed)[3:100]:
        theirs = list(chess.pgn.read_game(io.StringIO(game.pgn)).mainline())
        assert game.moves == [node.move.uci() for node in theirs]
        assert game.san == [node.san() for node in theirs]


def test_indexes_count_from_zero(mixed, lines):
    archive = p16.open(mixed)
    for index in [0, 1, 2, 3, 2999, -1, -3003, 0]:
        assert as_line(archive[index]) == lines[index]
    assert archive[0].words == [0x0AA9, 0x0926, 0x0CF1, 0x0EDF]
    assert numbers(archive[-2:]) == [3002, 3003]
    assert numbers(archive[5:2]) == []
    for index in [3003, -3004]:
        with pytest.raises(IndexError):
            archive[index]


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"elo": (1600, None), "speed": ["blitz", "rapid"]}, "--elo 1600.. --speed blitz,rapid"),
        ({"player": ["ANN", "nobody"], "eco": None}, "--player ann"),
        (
            {"date": datetime.date(2024, 2, 29), "white_elo": 1500},
            "--date 2024-02-29 --white-elo 1500",
        ),
        (
            {"tag": {"BlackTitle": "BOT"}, "has": ["clocks", "evals"]},
            "--tag BlackTitle=BOT --has clocks,evals",
        ),
        ({"problems": True, "no_bots": False}, "--problems"),
        (
            {"limit": 7, "sample": 20, "seed": 5, "unique": True, "moves": "e4"},
            "--moves e4 --unique --sample 20 --seed 5 --limit 7",
        ),
    ],
)
def test_keywords_mean_what_flags_mean(cli, mixed, keywords, flags):
    expected = [line["game"] for line in cli.games(mixed, *flags.split())]
    found = p16.open(mixed).find(**keywords)
    assert expected and numbers(found) == expected and len(found) == len(expected)


def test_a_folder_is_searched_in_name_order(folder):
    assert numbers(p16.find(folder, variant="crazyhouse")) == [3, 3]


def test_bad_filters_fail_at_once(mixed):
    archive = p16.open(mixed)
    with pytest.raises(ValueError, match="backward"):
        archive.find(elo=(2, 1))
    with pytest.raises(ValueError, match="limit"):
        archive.find(limit=-1)
    with pytest.raises(TypeError, match="no filter 'rating'"):
        archive.find(rating=None)
    with pytest.raises(TypeError, match="pair"):
        archive.find(elo=range(1, 3))


def test_the_file_is_closed_with_the_last_reference(mixed):
    before = len(os.listdir("/dev/fd"))
    games = p16.open(mixed)[1:].find(limit=1)
    assert numbers(games) == [2]
    del games
    # The threads that read ahead may take a moment to let go.
    deadline = time.monotonic() + 5
    while len(os.listdir("/dev/fd")) > before and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(os.listdir("/dev/fd")) <= before


def test_damage_is_raised(mixed, tmp_path):
    damaged = bytearray(mixed.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "a.p16a").write_bytes(damaged)
    with pytest.raises(ValueError, match="games .*damaged"):
        numbers(p16.open(tmp_path / "a.p16a"))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_archives_selections_and_games_travel_between_processes(folder, monkeypatch, method):
    monkeypatch.chdir(folder)
    archive = p16.open("mixed.p16a")
    selections = [archive, archive[:50].find(result="1-0"), p16.find(".", sample=9)]
    expected = [[as_line(game) for game in games] for games in selections]
    monkeypatch.chdir("/")
    with multiprocessing.get_context(method).Pool(2) as pool:
        received = pool.map(list, selections)
    assert [[as_line(game) for game in games] for games in received] == expected
    assert pickle.loads(pickle.dumps(archive))[1].problem == archive[1].problem


def test_a_filter_that_is_likely_a_slip_gives_a_warning(mixed):
    with pytest.warns(UserWarning, match=r"write 180\+2"):
        assert len(p16.open(mixed).find(time_control="3+2")) == 0


def test_names_are_shown_without_control_codes(tmp_path):
    name = "O'Hara\x1b[2J\u202e"
    (tmp_path / "x.pgn").write_text(f'[White "{name}"]\n\n1. e4 *\n', encoding="utf-8")
    p16.pack(tmp_path / "x.pgn", tmp_path / "x.p16a")
    game = p16.open(tmp_path / "x.p16a")[0]
    assert game.tags["White"] == name
    assert repr(game) == r"<p16.Game 1: O'Hara\u{1b}[2J\u{202e} - ?, *>"
    with pytest.raises(FileNotFoundError, match="O'Hara") as raised:
        p16.open(tmp_path / name)
    assert str(raised.value).isprintable()
