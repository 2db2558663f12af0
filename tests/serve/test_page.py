"""The page's main flows."""

import re

from made_up import Explored
from on_page import click_move, expect_moves, expect_total, paste, square
from playwright.sync_api import expect
from running import Server, pack

MARKUP = "<img src=x onerror=alert(1)>"
ANNOTATED = f"""[Event "{MARKUP}"]
[White "{MARKUP}"]
[Black "Zoë"]
[Result "0-1"]

{{ A short one. }} 1. f3? {{ [%eval -0.5] [%clk 0:03:00] }} e5 {{ [%clk 0:02:59] {MARKUP} }}
(1... d5 {{ Aside }}) 2. g4 {{ [%eval #-1] [%clk 0:00:09.5] }} Qh4# 0-1

"""


def test_moves_are_made_by_click_drag_tap_and_table_and_the_back_button_undoes_them(
    page, server, games
):
    page.goto(server.url)
    expect_total(page, len(games))
    click_move(page, "e2", "e4")
    expect_moves(page, "1. e4")
    square(page, "e7").drag_to(square(page, "e5"))
    expect_moves(page, "1. e4", "e5")
    square(page, "g1").drag_to(square(page, "g4"))
    square(page, "g1").tap()
    square(page, "f3").tap()
    expect_total(page, len(Explored(games, ["e2e4", "e7e5", "g1f3"]).games))
    page.get_by_role("button", name="Nc6", exact=True).click()
    expect_moves(page, "1. e4", "e5", "2. Nf3", "Nc6")
    assert page.url.endswith("?play=e2e4,e7e5,g1f3,b8c6")
    page.go_back()
    page.reload()
    expect_moves(page, "1. e4", "e5", "2. Nf3")
    expect(page.locator(".opening")).to_contain_text("C40")


def test_arrow_keys_walk_the_line_and_f_flips(page, server):
    page.goto(f"{server.url}/?play=e2e4,c7c5")
    expect(square(page, "c5")).to_have_attribute("data-piece", "p")
    page.keyboard.press("ArrowLeft")
    expect(square(page, "c7")).to_have_attribute("data-piece", "p")
    page.keyboard.press("End")
    expect(page.locator(".opening")).to_have_text("B20Sicilian Defense")
    page.keyboard.press("f")
    expect(page.locator(".square").first).to_have_attribute("data-place", "h1")


def test_the_keyboard_alone_makes_moves(page, server):
    page.goto(server.url)
    expect(square(page, "e2")).to_have_class(re.compile("movable"))
    for key in [*["Tab"] * 5, "Enter", "ArrowUp", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect_moves(page, "1. e4")
    page.get_by_label("Move, FEN or game").fill("c5")
    page.keyboard.press("Enter")
    expect_moves(page, "1. e4", "c5")


def test_promotion_castling_and_drops(page, server):
    page.goto(f"{server.url}/?fen=r3k3/1P6/8/8/8/8/8/4K2R w Kq - 0 9")
    click_move(page, "b7", "b8")
    page.keyboard.press("Escape")
    click_move(page, "e1", "g1")
    click_move(page, "e8", "e7")
    click_move(page, "b7", "a8")
    page.get_by_role("dialog").get_by_label("white knight").click()
    expect_moves(page, "9. O-O", "Ke7", "10. bxa8=N")
    page.goto(f"{server.url}/?variant=crazyhouse&play=e2e4,d7d5,e4d5,d8d5")
    click_move(page, "P@", "e4")
    expect(square(page, "e4")).to_have_attribute("data-piece", "P")


def test_a_fen_or_a_game_is_pasted_and_a_bad_one_is_explained(page, server):
    page.goto(server.url)
    paste(page, " 8/8/4k3/8/4K3/4P3/8/8 w - - 0 1 ")
    expect(page.locator(".piece")).to_have_count(3)
    expect(page.get_by_text("No game reaches this position.").first).to_be_visible()
    paste(page, '[Event "x"] 1. d4 { solid } d5 (1... f5) 2. c4! *')
    expect_moves(page, "1. d4", "d5", "2. c4")
    paste(page, "e4")
    expect(page.get_by_role("alert")).to_contain_text("illegal move 2... e4")
    paste(page, "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b")
    expect(page.get_by_label("FEN of the position")).to_have_value(re.compile(" b KQkq - "))
    paste(page, "1. e4 e5 2. Ke3")
    expect(page.get_by_role("alert")).to_contain_text("Ke3")
    paste(page, "8/8/8/9")
    expect(page.get_by_role("alert")).to_contain_text("needs 8 ranks")


def test_filters_narrow_the_explorer(page, server, games):
    page.goto(server.url)
    page.locator(".filters summary").click()
    for chip in "1600", "2200", "Blitz":
        page.get_by_text(chip, exact=True).first.click()
    games = [game for game in games if game.band in (1600, 2200) and game.speed == "blitz"]
    expect_total(page, len(games))
    page.get_by_label("Player", exact=True).fill("player2")
    page.get_by_label("Colour").select_option("black")
    page.get_by_label("From").fill("2024-03")
    page.keyboard.press("Enter")
    page.reload()
    expect_total(page, sum(it.tags["Black"] == "Player2" and it.month > "2024-02" for it in games))
    page.goto(f"{server.url}/?player=Playr2")
    page.locator(".notice").get_by_role("button", name="Player2").click()
    expect(page.locator(".filters summary")).to_contain_text("Player2")


def test_a_search_has_pages_and_a_download(page, server, games):
    found = [it for it in games if it.tags["White"] == "Player4" and it.tags["Result"] == "0-1"]
    page.goto(server.url)
    page.get_by_role("link", name="Search").click()
    page.get_by_text("More filters").click()
    page.get_by_label("White", exact=True).fill("Player4")
    page.get_by_label("Result").select_option("0-1")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_text(f"{len(found)} games")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".games .player.white")).to_have_text(
        [f"Player4 {game.ratings[0]}" for game in found[20:40]]
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PGN").click()
    assert download.value.path().read_text() == "".join(game.pgn() for game in found)
    page.get_by_label("Both ratings").fill("high")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").first).to_contain_text('"high" is not a number')


def test_a_replay_has_clocks_a_graph_and_comments_that_stay_text(page, tmp_path):
    with Server(pack(ANNOTATED, tmp_path / f"{MARKUP}.p16a")) as server:
        page.goto(f"{server.url}/?play=f2f3,e7e5")
        expect(page.locator(".notices")).to_contain_text(f"p16 index {tmp_path}/{MARKUP}")
        page.locator(".games a").first.click()
        expect_moves(page, "1. f3?", "e5", "1… d5", "2. g4", "Qh4#")
        expect(page.locator(".comment")).to_have_text(["A short one.", MARKUP, "Aside"])
        expect(page.locator(".clock")).to_have_text(["2:59", "3:00"])
        page.keyboard.press("ArrowRight")
        expect(page.locator(".clock")).to_have_text(["2:59", "0:09.5"])
        expect(page.locator(".evaluation")).to_have_text("#-1")
        page.get_by_label("Graph of the evaluations").click(position={"x": 2, "y": 9})
        expect(square(page, "f2")).to_have_attribute("data-piece", "P")
        expect(page.locator(".tags dd").first).to_have_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)


def test_the_overview_counts_games_and_bytes(page, server, games):
    page.goto(f"{server.url}/?view=overview")
    expect(page.get_by_text("5,000 games in 2 archives")).to_be_visible()
    march = sum(game.month == "2024-03" for game in games)
    expect(page.get_by_label(f"2024-03: {march:,} games")).to_be_visible()
    expect(page.get_by_text(re.compile(r"The PGN is [\d.]+ times as large"))).to_be_visible()


def test_waiting_and_failing_are_said(page, server):
    held = []
    page.route("**/api/explore*", lambda route: held.append(route))
    page.goto(server.url)
    expect(page.get_by_text("Counting the games…")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("**/api/explore*")
    page.get_by_role("button", name="Try again").click()
    expect_total(page, 5000)
    page.goto(f"{server.url}/?view=game&id=nothing0")
    expect(page.get_by_role("alert")).to_contain_text('no archive has a game "nothing0"')


def test_every_view_fits_a_phone_in_light_and_dark(page, server):
    page.set_viewport_size({"width": 340, "height": 700})
    backgrounds = set()
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        for view in "", "view=search&eco=A..E", "view=overview", "view=game&id=id000007":
            page.goto(f"{server.url}/?{view}", wait_until="networkidle")
            assert page.evaluate("document.documentElement.scrollWidth") <= 340
        backgrounds.add(page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))
    assert len(backgrounds) == 2
    page.set_viewport_size({"width": 740, "height": 360})
    page.goto(server.url)
    expect(square(page, "h1")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="e4", exact=True).last).to_be_in_viewport()
