"""The games and archives that the server's tests share."""

import made_up
import pytest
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
