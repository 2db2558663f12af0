"""Lichess's API, asked by its own client and held against a naive explorer."""

import json
import random

import berserk
import chess
import made_up
import pytest
from made_up import BANDS, Explored, listed, mean, results
from running import Server, p16, pack

ITALIAN = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5"]


def client_of(server):
    client = berserk.Client(base_url=server.url, explorer_url=server.url).opening_explorer
    client._r.session.trust_env = False
    return client


@pytest.fixture(scope="module", params=["plain", "fast", "best"])
def client(request, folders):
    with Server(folders[request.param]) as server:
        yield client_of(server)


def random_line(rng, games):
    ucis = rng.choice(games).ucis
    return ucis[: rng.randint(0, len(ucis))]


def without(object, *names):
    return {name: value for name, value in object.items() if name not in names}


def test_lichess_gives_the_naive_answer_under_any_filters(client, games):
    rng = random.Random(1)
    singles = 0
    for _ in range(120):
        play = random_line(rng, games)
        speeds = rng.choice([None, rng.sample(["ultraBullet", "bullet", "blitz", "rapid"], 2)])
        bands = rng.choice([None, rng.sample(BANDS, rng.randint(1, 3))])
        since, until = rng.choice(
            [(None, None), (None, None), ("2024-03", None), (None, "2024-02")]
        )
        sizes = rng.choice([(None, None, None), (30, 2, 8), (3, 0, 1)])
        passing = [
            game
            for game in games
            if (not speeds or game.speed in speeds)
            and (not bands or game.band in bands)
            and (since or "0") <= game.month <= (until or "9")
        ]
        expected = Explored(passing, play)
        ratings = bands and list(map(str, bands))
        answer = client.get_lichess_games(
            "standard", None, play, speeds, ratings, since, until, *sizes
        )
        moves, top, recent = sizes if sizes[0] else (12, 4, 4)
        assert [without(move, "opening") for move in answer["moves"]] == [
            {
                "uci": uci,
                "san": san,
                "averageRating": mean(rating for game in went_on for rating in game.ratings),
                **results(went_on),
                "game": listed(went_on[0]) if len(went_on) == 1 else None,
            }
            for (uci, san), went_on in expected.moves[:moves]
        ]
        assert without(answer, "moves", "opening") == {
            **results(expected.games),
            "topGames": expected.top(top),
            "recentGames": expected.recent(recent),
        }
        singles += sum(move["game"] is not None for move in answer["moves"])
    assert singles > 50


def test_history_has_each_month(client, games):
    for play in [], ITALIAN, games[7].ucis:
        reached = Explored(games, play).games
        months = sorted({game.month for game in reached})
        assert client.get_lichess_games(play=play, history=True)["history"] == [
            {**results([it for it in reached if it.month == month]), "month": month}
            for month in months
        ]


def test_masters_has_fifteen_top_games_and_their_text(client, games):
    for play in [], ["e2e4"], ITALIAN:
        answer = client.get_masters_games(play=play, since=2024, until=2024)
        top = Explored(games, play).top(15)
        assert answer["topGames"] == [without(game, "speed", "mode") for game in top]
        assert "recentGames" not in answer
    assert client.get_masters_games(until=2023)["moves"] == []
    assert client.get_otb_master_game("id004711") == games[4711].pgn()


def test_player_rates_the_opponents(client, games):
    for color, play in [("white", []), ("black", ["e2e4"]), ("black", ITALIAN)]:
        own = [it for it in games if it.tags[color.title()] == "Player3" and it.speed == "blitz"]
        expected = Explored(own, play)
        answer = client.get_player_games("player3", color, play=play, speeds=["blitz"])
        assert answer["recentGames"] == expected.recent(8)
        assert [(move["uci"], move.get("averageOpponentRating")) for move in answer["moves"]] == [
            (uci, mean(game.ratings[color == "white"] for game in went_on))
            for (uci, _), went_on in expected.moves
        ]
        assert answer["queuePosition"] == 0


def test_modes_go_by_the_event(server, games):
    own = [game for game in games if game.tags["White"] == "Player1"]
    for modes in "rated", "casual", "rated,casual":
        answer = server.json("/player", player="Player1", color="white", modes=modes)
        assert results([it for it in own if it.mode in modes]).items() <= answer.items()


def test_performance_follows_fides_table(tmp_path):
    ends = {"e4": ["1-0"] * 3 + ["0-1"], "d4": ["1-0", "0-1", "0-1"], "c4": ["1/2-1/2"] * 2}
    tags = '[White "A"]\n[Black "B"]\n[WhiteElo "2000"]\n[BlackElo "1500"]\n\n'
    text = "".join(f"{tags}1. {san} {end}\n\n" for san in ends for end in ends[san])
    with Server(pack(text, tmp_path / "x.p16a")) as server:
        white, black = (
            [it["performance"] for it in server.json("/player", player=name, color=color)["moves"]]
            for name, color in [("A", "white"), ("B", "black")]
        )
    assert white == [1500 + 193, 1500 - 122, 1500]
    assert black == [2000 - 193, 2000 + 122, 2000]


def test_the_tallies_are_those_of_the_command(server, folders):
    theirs = json.loads(p16("explore", folders["fast"], "--json", "--moves", "1. e4"))
    ours = server.json("/lichess", play="e2e4", moves=99)
    for mine, other in zip([ours, *ours["moves"]], [theirs, *theirs["moves"]], strict=True):
        assert all(mine.get(name) == other.get(name) for name in ("san", "white", "draws", "black"))


def test_castling_is_read_in_both_forms_and_written_onto_the_rook(server):
    before = ",".join(ITALIAN)
    assert server.json("/lichess", play=before)["moves"][0]["uci"] == "e1h1"
    after = server.json("/lichess", play=f"{before},e1g1")
    assert after["white"] > 0 and after == server.json("/lichess", play=f"{before},e1h1")


def test_openings_are_named_by_the_table_or_by_tags_that_agree(server, tmp_path):
    sicilian = {"eco": "B20", "name": "Sicilian Defense"}
    assert server.json("/lichess")["opening"] is None
    assert server.json("/lichess", play="e2e4,c7c5,h2h4,h7h5,h1h3")["opening"]["eco"] == "B20"
    assert server.json("/lichess", play="e2e4")["moves"][1]["opening"] == sicilian
    board = chess.Board()
    for san in "e4", "c5":
        board.push_san(san)
    assert server.json("/masters", fen=board.fen())["opening"] == sicilian

    start = "4k3/8/8/8/8/8/8/4K2R w K - 0 1"
    text = "".join(
        f'[FEN "{start}"]\n[ECO "A00"]\n[Opening "{name}"]\n\n1. {move} Kd7 *\n\n'
        for name, move in [("Rook", "Rh2"), ("King", "Ke2")]
    )
    with Server(pack(text, tmp_path / "x.p16a")) as other:
        assert other.json("/lichess", fen=start)["opening"] is None
        named = other.json("/lichess", fen=start, play="h1h2")["opening"]
    assert named == {"eco": "A00", "name": "Rook"}


@pytest.mark.parametrize("flags", [[], ["--index"]])
def test_each_variant_has_its_own_games(tmp_path, flags):
    fen = "rkrbbnnq/pppppppp/8/8/8/8/PPPPPPPP/RKRBBNNQ w KQkq - 0 1"
    lines = {
        "Standard": "1. e4 d5 2. exd5 Qxd5 3. Nc3",
        "Crazyhouse": "1. e4 d5 2. exd5 Qxd5 3. P@e4",
        "Atomic": "1. e4 d5 2. exd5 e5",
    }
    text = "".join(f'[Variant "{name}"]\n\n{line} 1-0\n\n' for name, line in lines.items()) * 70
    text += '[Variant "Atomic"]\n\n1. e4 d5 2. Ba6 0-1\n\n' * 70
    text += '[Variant "Atomic"]\n[White "Ann"]\n\n1. e4 d5 2. Ba6 bxa6 0-1\n\n'
    text += f'[Variant "Chess960"]\n[FEN "{fen}"]\n\n1. e3 e6 0-1\n\n'
    with Server(pack(text, tmp_path / "x.p16a", *flags)) as server:

        def moves(**params):
            return [move["uci"] for move in server.json("/lichess", **params)["moves"]]

        assert moves(play="e2e4,d7d5,e4d5,d8d5") == ["b1c3"]
        assert moves(play="e2e4,d7d5,e4d5,d8d5", variant="crazyhouse") == ["P@e4"]
        assert moves(play="e2e4,d7d5,e4d5", variant="atomic") == ["e7e5"]
        assert moves(fen=fen, variant="chess960") == ["e2e3"]
        assert moves(variant="kingOfTheHill") == []
        (only,) = server.json("/lichess", variant="atomic", play="e2e4,d7d5,f1a6")["moves"]
    assert only["game"]["white"] == {"name": "Ann", "rating": None}


def test_a_filter_finds_the_one_early_game_of_a_move_that_many_others_play(tmp_path):
    text = '[White "Ann"]\n[TimeControl "-"]\n\n1. e4 1-0\n\n' + "1. e4 0-1\n\n" * 5000
    with Server(pack(text, tmp_path / "x.p16a", "--index", "--level", "best")) as server:
        answer = server.json("/lichess", speeds="correspondence", topGames=0, recentGames=0)
    assert answer["moves"][0]["game"]["white"]["name"] == "Ann"


def test_a_game_without_an_id_gets_one_that_outlasts_the_server(tmp_path):
    games = [made_up.game(number, 1) for number in range(40)]
    for game in games:
        game.tags["Site"] = "Berlin"
    pack("".join(game.pgn() for game in games), tmp_path / "b.p16a")
    with Server(tmp_path) as server:
        ids = [game["id"] for game in server.json("/masters")["topGames"]]
    pack("1. e4 *\n", tmp_path / "a.p16a")
    expected = Explored(games, []).top(15)
    with Server(tmp_path) as server:
        for id, top in zip(ids, expected, strict=True):
            assert (
                f'[WhiteElo "{top["white"]["rating"]}"]' in server.fetch(f"/masters/pgn/{id}").text
            )
        archive = ids[0].partition("-")[0]
        for id in "abcdefgh", f"{archive}-0", f"{archive}-41", "0-1", "..%2F..%2Fx", "":
            assert server.fetch(f"/masters/pgn/{id}").status == 404
