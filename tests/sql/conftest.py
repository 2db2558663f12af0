import shutil

import pytest
from hosts import ROOT, command, pack_odd_games


@pytest.fixture(scope="session")
def odd(tmp_path_factory):
    """A folder of two archives, at `fast` and at `best`."""
    folder = tmp_path_factory.mktemp("odd")
    pack_odd_games(folder / "a.p16a", "fast", seed=1)
    pack_odd_games(folder / "b.p16a", "best", seed=2)
    return folder


@pytest.fixture(scope="session", params=["no index", "index"])
def exported(request, odd, tmp_path_factory):
    """A copy of that folder, with games.parquet and positions.parquet in it."""
    folder = shutil.copytree(odd, tmp_path_factory.mktemp("exported") / "odd")
    if request.param == "index":
        command("index", folder)
    command("export", folder, "-o", folder / "games.parquet")
    command("positions", folder, "-o", folder / "positions.parquet")
    return folder


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    archive = tmp_path_factory.mktemp("sample") / "month.p16a"
    command("pack", ROOT / "data/sample.pgn.zst", "-o", archive)
    return archive


@pytest.fixture(scope="session")
def broken_moves(tmp_path_factory):
    """An archive of two blocks. The moves of the second, which has Bob's games, are damaged."""
    folder = tmp_path_factory.mktemp("broken")
    for name, year, elo, result, control in [
        ("Ann", 2020, 1500, "1-0", "60+0"),
        ("Bob", 2021, 2500, "0-1", "600+5"),
    ]:
        tags = {"Site": f"https://lichess.org/{name}12345", "White": name, "Black": name + "y"}
        tags |= {"UTCDate": f"{year}.01.01", "UTCTime": "12:00:00", "TimeControl": control}
        tags |= {"WhiteElo": elo, "BlackElo": elo}
        moves = "1. e4 e5" if name == "Ann" else "1. h4 a5 2. Rh3 Ra6 3. Rb3 Rg6"
        text = "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items())
        (folder / f"{name}.pgn").write_text(f"{text}\n{moves} {result}\n\n")
        command("pack", folder / f"{name}.pgn", "--level", "store")
    archive = folder / "broken.p16a"
    command("merge", folder / "Ann.p16a", folder / "Bob.p16a", "-o", archive)
    words = command("get", folder / "Bob.p16a", "1", "--format", "p16")[-8:]
    stored = archive.read_bytes()
    assert stored.count(words) == 1
    archive.write_bytes(stored.replace(words, bytes(8)))
    return archive
