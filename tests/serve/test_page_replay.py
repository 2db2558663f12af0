"""The replay of whole games: side lines, engine lines, symbols, arrows, clocks and matches."""

import re

import pytest
from on_page import expect_current, expect_moves, open_first_game, square
from playwright.sync_api import expect
from running import Server, pack

GAMES = """[White "Coach"]
[Black "Pupil"]
[TimeControl "180+2"]

1. e4 $14 { [%clk 0:03:01] [%cal Ge2e4,Rd7d5] [%csl Yf7] Centre } e5 { [%clk 0:03:00] }
(1... c5 2. Nf3 (2. c3 d5 +-) 2... d6 { Solid, e8=Q is far }) (1... e6) 2. Nf3 Nc6
{ [%clk 0:02:50] } 3. Bb5!? $250 *

[White "Tcec"]
[Black "Arena"]
[TimeControl "1800+3"]

1. d4 {book, mb=+0+0+0+0+0,} d5 { (d7d5 c2c4 e7e6) +0.06/19 16 }
2. c4 {d=31, tb=33, mt=34958, tl=1768042, n=1077932204, pv=c4 e6 Nc3 Nf6, wv=1.19,} *

[White "Cutechess"]

1. c4 {+0.31/18 1.2s} e5 {+1.50/17 0.5s} *

[White "House"]
[Variant "Crazyhouse"]

1. e4 { One } d5 2. exd5 *

"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Server(pack(GAMES, tmp_path_factory.mktemp("replay") / "a.p16a")) as server:
        yield server


def test_side_lines_are_played_by_click_and_by_keyboard(page, served):
    open_first_game(page, served, "white=Coach")
    side_lines = ["1… c5", "2. Nf3", "2. c3", "d5 +−", "2… d6", "1… e6"]
    expect_moves(page, "1. e4 +=", "1… e5", *side_lines, "2. Nf3", "Nc6", "3. Bb5!? $250")
    expect(page.locator(".comment")).to_have_text(["Centre", "Solid, e8=Q is far"])
    page.get_by_role("button", name="2. c3").click()
    expect(square(page, "c3")).to_have_attribute("data-piece", "P")
    expect(square(page, "c5")).to_have_attribute("data-piece", "p")
    for key, move in [
        ("ArrowRight", "d5 +−"),
        ("ArrowUp", "2. Nf3"),
        ("ArrowLeft", "1… c5"),
        ("ArrowDown", "1… e6"),
        ("ArrowLeft", "1. e4 +="),
        ("ArrowRight", "1… e5"),
        ("ArrowDown", "1… c5"),
        ("End", "2… d6"),
    ]:
        page.keyboard.press(key)
        expect_current(page, move)
    page.reload()
    page.get_by_role("link", name="Explore this position").click()
    expect_moves(page, "1. e4", "c5", "2. Nf3", "d6")


def test_arrows_and_circles_are_drawn_and_turn_with_the_board(page, served):
    open_first_game(page, served, "white=Coach")
    expect(page.locator("[data-shape]")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator("path[data-shape]")).to_have_count(2)
    for _ in "white", "black":
        circle, f7 = page.locator("circle.yellow").bounding_box(), square(page, "f7").bounding_box()
        assert abs(circle["x"] - f7["x"]) + abs(circle["y"] - f7["y"]) < f7["width"] / 4
        page.keyboard.press("f")
    expect(page.locator("main")).not_to_contain_text("%c")


def test_a_clock_shows_at_the_start_and_where_a_move_lacks_it(page, served):
    open_first_game(page, served, "white=Coach")
    expect(page.locator(".clock")).to_have_text(["3:00", "3:00"])
    page.keyboard.press("End")
    expect(page.locator(".clock")).to_have_text(["2:50", "3:01"])
    expect(page.locator(".clock.old")).to_have_text("3:01")


def test_engine_games_have_a_graph_compact_comments_and_lines_to_play(page, served):
    open_first_game(page, served, "white=Tcec")
    expect(page.get_by_label("Graph of the evaluations")).to_be_visible()
    # Nothing in this game tells from whose side Arena scores, so its score stays a comment.
    expect(page.locator(".comment")).to_have_text(["book", "+0.06/19"])
    page.keyboard.press("End")
    note = page.get_by_label("This move")
    expect(note.locator("h2")).to_have_text(re.compile(r"2. c4\+1.19depth 31 · 35 s"))
    expect(note.locator(".details")).to_have_text("tb=33, n=1077932204")
    expect(note.get_by_role("button")).to_have_text(["2. c4", "e6", "3. Nc3", "Nf6"])
    note.get_by_role("button", name="Nc3").click()
    page.keyboard.press("ArrowRight")
    expect(square(page, "f6")).to_have_attribute("data-piece", "n")
    for key in "ArrowUp", "ArrowLeft", "ArrowDown", "End":
        page.keyboard.press(key)
    expect(note.get_by_role("button")).to_have_text(["1… d5", "2. c4", "e6"])
    expect(square(page, "e6")).to_have_attribute("data-piece", "p")
    open_first_game(page, served, "white=Cutechess")
    expect(page.locator(".move-list small")).to_have_text(["+0.31/18", "-1.50/17"])


@pytest.mark.parametrize(
    ("search", "marked"),
    [
        ("white=Coach&played=N*", ["2. Nf3", "Nc6"]),
        ("pieces=8/8/8/1B6/8/8/8/8", ["3. Bb5!? $250"]),
        ("played=c3&variations=1", ["2. c3"]),
        ('scout={"black-move":"Nc6"}', ["Nc6"]),
    ],
)
def test_the_moves_that_a_search_matched_are_marked(page, served, search, marked):
    open_first_game(page, served, search)
    expect(page.locator(".marked")).to_have_text(marked)
    expect_current(page, marked[-1])


def test_a_game_opens_from_the_side_that_was_looked_at(page, served):
    open_first_game(page, served, "player=pupil")
    expect(page.locator(".square").first).to_have_attribute("data-place", "h1")
    page.goto(served.url)
    expect(page.locator(".games a").first).to_be_visible()
    page.keyboard.press("f")
    page.locator(".games a").last.click()
    expect(page.locator(".replay .square").first).to_have_attribute("data-place", "h1")


@pytest.mark.parametrize("size", [(320, 568), (390, 844), (1280, 800)])
def test_the_buttons_and_the_comment_of_a_move_are_on_the_screen(page, served, size):
    page.set_viewport_size(dict(zip(["width", "height"], size, strict=True)))
    open_first_game(page, served, "white=Coach")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".note .said")).to_be_in_viewport(ratio=1)
    if size[1] >= 800:
        open_first_game(page, served, "white=House")
        expect(page.get_by_label("Next move")).to_be_in_viewport(ratio=1)
        page.goto(f"{served.url}/?variant=crazyhouse")
        expect(page.locator(".pocket").first).to_be_visible()
        expect(page.get_by_label("Next move")).to_be_in_viewport(ratio=1)


def test_a_game_with_very_many_or_very_deep_lines_still_opens(page, tmp_path):
    many = "1. e4 " + "(1. d4) " * 30_000 + "e5 *\n\n"
    deep = "1. e4 " + "(1. d4 " * 900 + ")" * 900 + " e5 *\n\n"
    with Server(pack(many + deep, tmp_path / "a.p16a")) as server:
        links = [game["link"] for game in server.json("/api/games")["games"]]
        game = server.json(f"/api/game/{links[0]}")
        assert len(game["lines"][0]["moves"]) == 2 and "The download has all" in game["notices"][0]
        page.goto(f"{server.url}/?view=game&id={links[1]}&ply=2")
        expect(square(page, "e5")).to_have_attribute("data-piece", "p")


def test_no_word_of_a_comment_is_lost_and_a_person_is_not_taken_for_an_engine(tmp_path):
    comments = {
        "(d4) is the other move": {"comment": "(d4) is the other move"},
        "Good, plan=attack, then win": {"comment": "Good, plan=attack, then win"},
        "[%foo a b] [%c_arrow g1f3;from;g1]": {"details": "foo a b", "shapes": ["Yg1f3"]},
        "d=5, pv=, n=7, wv=0.10,": {"details": "n=7"},
        "pv=e4 Ke3, n=7,": {"details": "pv=e4 Ke3, n=7"},
    }
    text = "".join(f"1. e4 {{{comment}}} *\n\n" for comment in comments)
    # Nothing shows whose side Black's score is from.
    text += "1. e4 e5 {(e7e5 Ng1f3) -0.22/29 20} *\n\n"
    with Server(pack(text, tmp_path / "a.p16a")) as server:
        games = [
            server.json(f"/api/game/{it['link']}") for it in server.json("/api/games")["games"]
        ]
    moves = [game["lines"][0]["moves"][-1] for game in games]
    said = [{key: it[key] for key in ("comment", "details", "shapes") if key in it} for it in moves]
    assert said == [*comments.values(), {"comment": "-0.22/29"}]


def test_numbers_go_on_after_a_null_move_and_a_problem_game_shows_its_text(page, tmp_path):
    with Server(pack("1. e4 -- 2. d4 d5 3. Ke3 { Oops } *\n", tmp_path / "a.p16a")) as server:
        open_first_game(page, server)
        expect_moves(page, "1. e4", "--", "2. d4", "d5")
        expect(page.locator(".game-text")).to_contain_text("3. Ke3 { Oops }")
