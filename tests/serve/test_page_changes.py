"""The page shows what is true now, while archives change and requests fail."""

import random

import pytest
from on_page import click_move, expect_moves, expect_total, open_first_game
from playwright.sync_api import expect
from running import Server, p16, pack


def test_totals_notices_and_results_follow_the_folder(page, tmp_path):
    pack("1. e4 1-0\n\n" * 3, tmp_path / "a.p16a")
    with Server(tmp_path) as server:
        page.goto(f"{server.url}/?view=search")
        expect(page.locator(".notices")).to_contain_text("no current index")
        page.get_by_label("Opening").fill("half typed")
        p16("index", tmp_path)
        expect(page.locator(".notices")).to_be_empty()
        for change, games in [
            (lambda: pack("1. d4 0-1\n\n" * 2, tmp_path / "b.p16a"), 5),
            (lambda: pack("1. c4 0-1\n\n" * 6, tmp_path / "a.p16a"), 8),
            ((tmp_path / "a.p16a").unlink, 2),
        ]:
            change()
            expect(page.locator(".totals")).to_have_text(f"{games} games")
            expect(page.locator(".found h2")).to_have_text(f"{games} games")
            expect(page.locator(".games a")).to_have_count(games)
        expect(page.get_by_label("Opening")).to_have_value("half typed")
        page.get_by_role("link", name="Explorer").click()
        expect_total(page, 2)
        pack("1. e4 1-0\n\n", tmp_path / "c.p16a")
        expect_total(page, 3)


def test_pressing_search_again_asks_again(page, server):
    page.goto(f"{server.url}/?view=search")
    expect(page.locator(".found h2")).to_have_text("5,000 games")
    with page.expect_request("**/api/count*"):
        page.get_by_role("button", name="Search").click()


def test_a_bad_filter_is_named_as_its_field_and_leaves_nothing_old(page, server):
    page.goto(f"{server.url}/?play=e2e4")
    expect(page.get_by_text("Top-rated games")).to_be_visible()
    page.locator(".filters summary").click()
    page.get_by_label("From").fill("abc")
    page.keyboard.press("Enter")
    click_move(page, "c7", "c5")
    expect(page.locator(".opening")).to_contain_text("Sicilian")
    expect(page.get_by_role("alert").first).to_contain_text('From: "abc" is not a month')
    expect(page.locator(".games a:visible")).to_have_count(0)


@pytest.mark.parametrize("site", ["", '[Site "https://lichess.org/abcdefg{}"]\n'])
def test_a_link_to_a_game_outlasts_repack_append_and_remove(tmp_path, site):
    moves = ["e4", "d4 { One view }", "d4 { Another }", "b3"]
    texts = [f'{site.format(n)}[White "Ann"]\n\n1. {move} *\n\n' for n, move in enumerate(moves)]
    archive = pack("".join(texts[:3]), tmp_path / "a.p16a")
    with Server(tmp_path) as server:
        links = [game["link"] for game in server.json("/api/games")["games"]]
        p16("repack", archive, "--level", "best")
        p16("pack", "-", "--append", "-o", archive, text=texts[3].encode())
        p16("remove", archive, "1", "-f")
        assert server.fetch(f"/api/game/{links[0]}").status == 404
        for link, text in zip(links[1:], texts[1:3], strict=True):
            assert server.fetch(f"/api/games.pgn?game={link}").text == text


def test_a_game_stays_on_the_page_when_its_archive_is_packed_again(page, tmp_path):
    archive = pack("1. e4 e5 *\n\n1. d4 d5 *\n\n", tmp_path / "a.p16a")
    with Server(tmp_path) as server:
        open_first_game(page, server, "moves=d4")
        p16("repack", archive, "--level", "store")
        page.reload()
        expect_moves(page, "1. d4", "d5")


def test_a_failed_download_says_why(page, tmp_path):
    rng = random.Random(1)
    text = "".join(f'[Event "e"]\n\n1. e4 {{ {rng.random()} }} *\n\n' for _ in range(3000))
    archive = pack(text, tmp_path / "a.p16a", "--level", "store")
    damaged = bytearray(archive.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    archive.write_bytes(damaged)
    with Server(archive) as server:
        page.goto(f"{server.url}/?view=search")
        page.get_by_role("link", name="Download PGN").click()
        expect(page.get_by_text("The download failed.")).to_contain_text("a.p16a")
