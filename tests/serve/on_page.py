"""What the page's tests do and expect again and again."""

import re

from playwright.sync_api import expect


def square(page, name):
    return page.locator(f"[data-place='{name}']")


def click_move(page, origin, target):
    expect(square(page, origin)).to_have_class(re.compile("movable"))
    square(page, origin).click()
    square(page, target).click()


def expect_moves(page, *moves):
    expect(page.locator("[aria-label=Moves] button")).to_have_text(list(moves))


def expect_total(page, games):
    expect(page.locator(".move-table tfoot td").first).to_have_text(f"{games:,}")


def paste(page, text):
    page.get_by_label("Move, FEN or game").fill(text)
    page.keyboard.press("Enter")


def expect_current(page, move):
    expect(page.locator(".move-list [aria-current]").first).to_have_text(move)


def open_first_game(page, server, search=""):
    page.goto(f"{server.url}/?view=search&{search}")
    page.locator(".games a").first.click()
    expect(page.locator(".replay")).to_be_visible()
