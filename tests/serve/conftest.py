"""The games, the archives and the browser that the server's tests share."""

import os
import shutil

import made_up
import pytest
from playwright.sync_api import expect, sync_playwright
from running import Server, p16, pack


@pytest.fixture(scope="session")
def games():
    """The first 4,400 are of one month, and are enough for the index to list games by class."""
    return [made_up.game(n, 3 if n < 4400 else 2 + n % 3) for n in range(5000)]


@pytest.fixture(scope="session")
def folders(games, tmp_path_factory):
    """The same games in several archives: with no index, and indexed at each level."""
    ways = {
        "plain": ("fast", [range(5000)]),
        "fast": ("fast", [range(4400), range(4400, 5000)]),
        "best": ("best", [range(3000), range(3000, 5000)]),
    }
    folders = {}
    for name, (level, archives) in ways.items():
        folders[name] = folder = tmp_path_factory.mktemp(name)
        for numbers in archives:
            # Each part becomes a block.
            parts = [games[first : numbers.stop][:700] for first in numbers[::700]]
            parts = ["".join(game.pgn() for game in part) for part in parts]
            parts = [pack(it, folder / f"{n}.part", "--level", level) for n, it in enumerate(parts)]
            p16("merge", *parts, "-o", folder / f"{numbers.start:04}.p16a")
        if name != "plain":
            p16("index", folder)
    return folders


@pytest.fixture(scope="session")
def server(folders):
    with Server(folders["fast"]) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    """The Chromium that $CHROMIUM names, or that is on the path."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "these tests need Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    """A test fails if a script throws, the security policy is broken, or another host is asked."""
    with browser.new_context(viewport={"width": 1280, "height": 900}, has_touch=True) as context:
        page = context.new_page()
        expect.set_options(timeout=20_000)
        faults = []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
        yield page
        assert faults == []
