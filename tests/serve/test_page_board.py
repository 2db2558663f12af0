"""The explorer's board: touch, half-typed filters, bad addresses, Chess960 and pasted games."""

import re

import chess
import pytest
from on_page import click_move, expect_moves, expect_total, paste, square
from playwright.sync_api import expect
from running import Server, pack


def test_a_promotion_is_chosen_by_tapping(page, server):
    page.goto(f"{server.url}/?fen=4k3/1P6/8/8/8/8/8/4K3 w - - 0 9")
    expect(square(page, "b7")).to_have_class(re.compile("movable"))
    square(page, "b7").tap()
    box = square(page, "b8").bounding_box()
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    page.get_by_role("dialog").get_by_label("white rook").tap()
    expect_moves(page, "9. b8=R+")


@pytest.mark.parametrize("way", ["board", "table"])
def test_a_move_after_a_name_without_enter_keeps_both(page, server, games, way):
    page.goto(server.url)
    expect_total(page, len(games))
    page.locator(".filters summary").click()
    page.get_by_label("Player", exact=True).fill("Player3")
    if way == "board":
        click_move(page, "e2", "e4")
    else:
        page.locator(".move-table").get_by_text("e4", exact=True).click(delay=300)
    expect_moves(page, "1. e4")
    assert "player=Player3" in page.url


def test_a_bad_address_shows_the_legal_part_and_the_board_goes_on(page, server):
    page.goto(f"{server.url}/?play=e2e4,e7e5,e1e3,d7d5")
    expect_moves(page, "1. e4", "e5")
    expect(page.get_by_role("alert")).to_contain_text('move 3, "e1e3", is illegal')
    click_move(page, "g1", "f3")
    expect_moves(page, "1. e4", "e5", "2. Nf3")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(f"{server.url}/?fen=8/8&play=e2e4")
    expect(page.get_by_role("alert")).to_contain_text("needs 8 ranks")
    click_move(page, "d2", "d4")
    expect_moves(page, "1. d4")


def test_chess960_lists_its_starts_and_plays_from_one(page, tmp_path):
    def game(number, shredder=False):
        fen = chess.Board.from_chess960_pos(number).fen(shredder=shredder)
        return f'[Variant "Chess960"]\n[FEN "{fen}"]\n\n1. e4 *\n\n'

    text = game(0) * 2 + game(0, shredder=True) + game(959) + "1. d4 *\n\n" * 7
    with Server(pack(text, tmp_path / "a.p16a")) as server:
        page.goto(f"{server.url}/?variant=chess960")
        starts = page.get_by_label("Starting positions").get_by_role("link")
        expect(starts).to_have_text(["BBQNNRKR 3", "RKRNNQBB 1"])
        expect(page.get_by_text("No game reaches this position.").first).to_be_visible()
        starts.first.click()
        expect_total(page, 3)
        paste(page, chess.Board.from_chess960_pos(959).fen())
        expect_total(page, 1)
        paste(page, "1. e4 e5")
        expect_moves(page, "1. e4", "e5")
        expect(square(page, "b1")).to_have_attribute("data-piece", "K")


def test_a_long_game_and_a_fen_with_no_moves_are_pasted(page, server):
    page.goto(server.url)
    paste(page, f"1. e4 {{ {'a long comment, ' * 4000} }} e5 *")
    expect_moves(page, "1. e4", "e5")
    paste(page, '[Event "Study"] [FEN "8/8/4k3/8/4K3/4P3/8/8 w - - 0 1"] *')
    expect(page.locator(".piece")).to_have_count(3)
    paste(page, "4k3/8/8/8/8/8/8/4K3[Qq] w - - 0 1")
    expect(page.locator(".pocket button")).to_have_count(2)
    paste(page, "e" * (2**20 + 1))
    expect(page.get_by_role("alert")).to_contain_text("at most 1 MiB")


def test_the_move_table_says_that_it_has_more_rows(page, tmp_path):
    board = chess.Board()
    text = "".join(f"1. {board.san(move)} *\n\n" for move in board.legal_moves)
    with Server(pack(text, tmp_path / "a.p16a")) as server:
        page.goto(server.url)
        moves = page.locator(".move-table tbody th:visible")
        expect(moves).to_have_count(10)
        page.get_by_role("button", name="Show 10 more moves").click()
        expect(moves).to_have_count(20)


def test_the_line_outlasts_the_variant_menu_and_the_variant_outlasts_the_logo(page, server):
    page.goto(f"{server.url}/?play=e2e4,e7e5")
    page.locator(".filters summary").click()
    page.get_by_label("Variant").focus()
    for key in [*["ArrowDown"] * 7, *["ArrowUp"] * 5]:
        page.keyboard.press(key)
    expect(page.locator(".pocket").first).to_be_visible()
    expect_moves(page, "1. e4", "e5")
    page.get_by_role("link", name="p16").click()
    expect_moves(page)
    assert page.url.endswith("?variant=crazyhouse")
