"""Lichess's API, asked by its own client and held against a naive explorer."""

import json
import os
import random
from pathlib import Path

import berserk
import chess
import made_up
import pytest
from made_up import BANDS, Explored, listed, mean, results
from running import Server, p16, pack

COUNTS = ["white", "draws", "black"]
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
        assert [{"averageRating": None} | without(it, "opening") for it in answer["moves"]] == [
            {
                "uci": uci,
                "san": san,
                "averageRating": mean(game.ratings[expected.mover] for game in went_on),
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
        reached = Explored(games, play).finished
        seen = [game.month for game in reached]
        months = [f"2024-{month:02}" for month in range(1, 13)]
        months = [month for month in months if seen and min(seen) <= month <= max(seen)]
        assert client.get_lichess_games(play=play, history=True)["history"] == [
            {**results([it for it in reached if it.month == month]), "month": month}
            for month in months
        ]


def test_masters_has_fifteen_top_games_and_their_text(client, games):
    rng = random.Random(2)
    for play in [], ["e2e4"], ITALIAN, *(random_line(rng, games) for _ in range(20)):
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


def test_an_unrated_game_is_casual(tmp_path):
    text = '[Event "FICS unrated blitz game"]\n[White "Ann"]\n\n1. e4 1-0\n'
    with Server(pack(text, tmp_path / "x.p16a")) as server:
        rated, casual = (
            server.json("/player", player="Ann", color="white", modes=modes)["recentGames"]
            for modes in ("rated", "casual")
        )
    assert (rated, [game["mode"] for game in casual]) == ([], ["casual"])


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

    def by_move(answer):
        rows = {it.get("san"): [it[name] for name in COUNTS] for it in [answer, *answer["moves"]]}
        return {san: counts for san, counts in rows.items() if sum(counts)}

    assert by_move(ours) == by_move(theirs)


def test_castling_is_read_in_both_forms_and_written_onto_the_rook(server):
    before = ",".join(ITALIAN)
    assert server.json("/lichess", play=before)["moves"][0]["uci"] == "e1h1"
    after = server.json("/lichess", play=f"{before},e1g1")
    assert after["white"] > 0 and after == server.json("/lichess", play=f"{before},e1h1")


def test_openings_have_lichesss_names(server):
    sicilian = {"eco": "B20", "name": "Sicilian Defense"}
    assert server.json("/lichess")["opening"] is None
    assert server.json("/lichess", play="e2e4,c7c5,h2h4,h7h5,h1h3")["opening"]["eco"] == "B20"
    after_e4 = {
        move["san"]: move["opening"] for move in server.json("/lichess", play="e2e4")["moves"]
    }
    assert after_e4["c5"] == sicilian
    evans = server.json("/lichess", play=",".join([*ITALIAN, "b2b4"]))["opening"]
    assert evans == {"eco": "C51", "name": "Italian Game: Evans Gambit"}
    board = chess.Board()
    for san in "e4", "c5":
        board.push_san(san)
    assert server.json("/masters", fen=board.fen())["opening"] == sicilian
    for variant in "crazyhouse", "threeCheck", "kingOfTheHill", "atomic":
        named = server.json("/lichess", play="e2e4,c7c5", variant=variant)["opening"]
        assert named == (None if variant == "atomic" else sicilian)


def test_filters_that_lichess_ignores_or_that_name_all_values_keep_every_game(tmp_path):
    speeds = "ultraBullet,bullet,blitz,rapid,classical,correspondence"
    ratings = "400,1000,1200,1400,1600,1800,2000,2200,2500"
    ann = {"player": "Ann", "color": "white"}
    with Server(pack('[White "Ann"]\n\n1. e4 1-0\n', tmp_path / "x.p16a")) as server:
        for path, params, wins in [
            ("/lichess", {"speeds": speeds, "ratings": ratings}, 1),
            ("/lichess", {"speeds": "blitz"}, 0),
            ("/lichess", {"ratings": ratings.removeprefix("400,")}, 0),
            ("/masters", {"speeds": "blitz", "ratings": "2500", "modes": "casual"}, 1),
            ("/player", {**ann, "speeds": speeds, "ratings": "2500", "modes": "rated,casual"}, 1),
            ("/player", {**ann, "speeds": "blitz"}, 0),
        ]:
            assert server.json(path, **params)["white"] == wins, (path, params)
        assert "left out" not in server.log()


def test_performance_counts_only_rated_opponents(tmp_path):
    ends = [("?", "1-0"), ("?", "1-0"), ("2100", "0-1"), ("1100", "*")]
    text = "".join(f'[White "A"]\n[BlackElo "{elo}"]\n\n1. e4 {end}\n\n' for elo, end in ends)
    with Server(pack(text + '[White "A"]\n\n1. d4 1-0\n', tmp_path / "x.p16a")) as server:
        e4, d4 = server.json("/player", player="A", color="white")["moves"]
    assert (e4["averageOpponentRating"], e4["performance"], e4["white"]) == (2100, 1300, 2)
    assert "performance" not in d4


def test_history_has_the_empty_months_between_two_games(tmp_path):
    text = "".join(f'[Date "{day}"]\n\n1. e4 1-0\n\n' for day in ["2023.11.05", "2024.02.01"])
    with Server(pack(text, tmp_path / "x.p16a")) as server:
        history = server.json("/lichess", history="true")["history"]
    wins = {"2023-11": 1, "2023-12": 0, "2024-01": 0, "2024-02": 1}
    assert [(it["month"], it["white"]) for it in history] == list(wins.items())


@pytest.mark.parametrize("copies", [1, 70])
def test_a_player_drops_only_what_is_in_the_pocket(tmp_path, copies):
    trade = "e4 d5 exd5 Qxd5 Nc3 Qd8 Nb1"
    again = f"{trade} P@d5 Nc3 Nf6 Nxd5 Ng8 Nc3 Nf6 Nb1 Ng8"
    lines = [f"{again} P@e5", f"{trade} Nf6 Nf3 Ng8 Ng1 Nc6 Nc3 Nb8 Nb1 P@e6"]
    text = "".join(f'[Variant "Crazyhouse"]\n\n{line} 1-0\n\n' for line in lines) * copies
    with Server(pack(text, tmp_path / "x.p16a", "--index")) as server:
        answer = server.json("/lichess", variant="crazyhouse", play=again.replace(" ", ","))
        fen = "rnbqkbnr/ppp1pppp/8/8/8/8/PPPP1PPP/RNBQKBNR[PP] b KQkq - 0 1"
        assert server.json("/lichess", variant="crazyhouse", fen=fen)["moves"] == []
    assert [(move["san"], move["white"]) for move in answer["moves"]] == [("P@e5", copies)]


def test_lists_find_early_games_that_the_index_does_not_name(tmp_path):
    """The wanted games are too weak and too old for the lists, and far from the archive's end."""
    tags = '[WhiteElo "{0}"]\n[BlackElo "{0}"]\n[Date "{1}"]\n\n1. e4 e5 1-0\n\n'
    text = "".join(tags.format(1200 + n, 2001 + n) for n in range(20))
    text += (tags.format(2000, 2024) + "1. d4 0-1\n\n" * 20) * 300
    with Server(pack(text, tmp_path / "x.p16a", "--index", "--level", "best")) as server:
        answer = server.json("/lichess", play="e2e4", ratings=1200, recentGames=8)
    assert [game["white"]["rating"] for game in answer["topGames"]] == [1219, 1218, 1217, 1216]
    assert [game["year"] for game in answer["recentGames"]] == list(range(2020, 2012, -1))


@pytest.mark.skipif("P16_REAL_GAMES" not in os.environ, reason="needs the folder of real games")
@pytest.mark.parametrize("flags", [[], ["--index"]])
def test_the_questions_about_facts_get_their_answers(tmp_path, flags):
    folder = Path(os.environ["P16_REAL_GAMES"]) / "meaning"
    questions = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    questions = [it for it in questions if it["topic"] == "facts" and "get" in it]
    assert questions
    for question in questions:
        text = (folder / question["file"]).read_text()
        with Server(pack(text, tmp_path / "x.p16a", *flags)) as server:
            answer = json.loads(server.fetch(question["get"]).text)
        for path, expected in question["fields"].items():
            value = answer
            for step in path.split("."):
                value = value[int(step) if step.isdigit() else step]
            assert value == expected, question["why"]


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
