"""Finding games on the page: their order and pages, names, and keeping one's place."""

import re

import pytest
from on_page import expect_total
from playwright.sync_api import expect
from running import Server, p16, pack


def white_players(page):
    return page.locator(".game-list .player.white")


def test_results_are_sorted_in_the_list_and_in_the_download(page, server, games, folders):
    found = [game for game in games if game.tags["White"] == "Player4"]
    found.sort(key=lambda game: -sum(game.ratings) if all(game.ratings) else 0)
    shown = [f"Player4 {game.ratings[0]}" for game in found]
    pages = -(-len(found) // 20)
    page.goto(f"{server.url}/?view=search&white=Player4")
    page.get_by_label("Order").select_option(label="Highest rated first")
    expect(white_players(page)).to_have_text(shown[:20])
    expect(page.get_by_label("Pages")).to_contain_text(f"Page 1 of {pages}")
    page.get_by_role("link", name="Last").click()
    expect(white_players(page)).to_have_text(shown[20 * (pages - 1) :])
    page.get_by_label("Order").select_option(label="Oldest first")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PGN").click()
    flags = "--white", "Player4", "--sort", "date", "--reverse"
    assert download.value.path().read_bytes() == p16("find", folders["fast"], *flags)


@pytest.mark.parametrize("level", ["plain", "fast", "best"])
def test_the_pages_of_each_order_hold_the_games_of_find(folders, level):
    with Server(folders[level]) as server:
        for key, flags in ("elo", []), ("date", ["--reverse"]), ("plies", []):
            text = p16("find", folders[level], "--moves", "e4", "--sort", key, *flags).decode()
            ids = re.findall(r"lichess.org/(\w+)", text)
            for number in 1, 7, -(-len(ids) // 20), 999:
                asked = {"moves": "e4", "sort": key, "reverse": bool(flags), "page": number}
                listed = server.json("/api/games", **asked)["games"]
                assert [game["link"][-8:] for game in listed] == ids[20 * number - 20 :][:20]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    players = {"Carlsen,M": 30, "Carlsen,H": 4, "Magnus Fan": 9, "Réti, Richard": 2, "<b>x": 1}
    text = "".join(
        f'[White "{name}"]\n[Black "Ann"]\n\n1. e4 *\n\n' * games for name, games in players.items()
    )
    text += '[White "reti,richard"]\n[Black "RETI, RICHARD"]\n\n1. d4 *\n\n'
    with Server(pack(text, tmp_path_factory.mktemp("club") / "a.p16a")) as server:
        yield server


def test_any_part_of_a_name_is_completed_with_the_most_frequent_first(club):
    for typed, offered in {
        "Magnus Carlsen": {"Carlsen,M": 30},
        "carlsen, magnus": {"Carlsen,M": 30},
        "ARLS": {"Carlsen,M": 30, "Carlsen,H": 4},
        "magnus": {"Magnus Fan": 9},
        "richard ret": {"Réti, Richard": 3},
        "an": {"Ann": 46, "Magnus Fan": 9},
        "Tal": {},
        " ,": {},
    }.items():
        offers = club.json("/api/names", text=typed)
        assert [(it["name"], it["games"]) for it in offers] == list(offered.items()), typed


def test_a_name_is_picked_by_click_by_keyboard_or_from_the_notice(page, club):
    page.goto(f"{club.url}/?view=search")
    field = page.get_by_role("combobox", name="Player", exact=True)
    field.press_sequentially("Magnus Carlsen")
    page.get_by_role("option", name="Carlsen,M").click()
    expect(page.get_by_role("status").filter(has_text="30 games")).to_be_visible()
    field.fill("carl")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    for key in "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(white_players(page)).to_have_text(["Carlsen,H"] * 4)
    page.goto(f"{club.url}/?view=search&white=Magnus Carlsen")
    page.locator(".notice").get_by_role("button", name="Carlsen,M").click()
    expect(page.get_by_text("30 games", exact=True)).to_be_visible()
    page.goto(club.url)
    page.locator(".filters summary").click()
    field.fill("<b")
    page.get_by_role("option", name="<b>x").click()
    expect_total(page, 1)


def test_back_from_a_game_keeps_the_scroll_and_the_focus_and_asks_nothing(page, server):
    page.goto(f"{server.url}/?view=search&result=1-0")
    expect(page.get_by_label("Pages")).to_contain_text(" of ")
    link = page.locator(".games a").nth(18)
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(page.locator(".replay")).to_be_visible()
    asked = []
    page.on("request", lambda it: re.search("api/(games|count)", it.url) and asked.append(it.url))
    page.go_back()
    expect(link).to_be_focused()
    assert (page.evaluate("scrollY"), asked) == (top, []) and top > 0


def test_the_next_page_and_a_new_result_come_into_view(page, server):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{server.url}/?view=search&eco=A..E")
    page.get_by_label("Result").select_option("0-1")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".found h2")).to_be_in_viewport()
    expect(page.locator(".games a").first).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_label("Pages")).to_contain_text("Page 2")
    expect(page.locator(".games a").first).to_be_in_viewport(ratio=0.9)


def test_a_long_scan_shows_how_far_it_has_come(page, server):
    # The server finishes the scan, and the page is not told.
    page.route("**/api/count*", lambda route: route.fetch() and None)
    page.goto(f"{server.url}/?view=search&material=KQk")
    expect(page.get_by_role("progressbar", name="Counting the games")).to_have_attribute(
        "value", "1"
    )
    page.unroute_all(behavior="ignoreErrors")
