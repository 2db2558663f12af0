"""Archives that change under a server, and scans that take minutes."""

import http.client
import select
import shutil
import time
from pathlib import Path

import pytest
from running import ROOT, Server, p16, pack, wait_until


def wins(server):
    return server.json("/lichess")["white"]


def test_archives_and_indexes_that_come_and_go_are_picked_up(tmp_path):
    with Server(tmp_path) as server:
        assert wins(server) == 0
        pack("1. e4 1-0\n\n", tmp_path / "a.p16a")
        assert wins(server) == 1
        assert "`p16 index " in server.json("/api/archives")["notices"][0]
        pack("1. d4 1-0\n\n" * 100, tmp_path / "a.p16a", "--index")
        assert wins(server) == server.json("/api/stats")["games"] == 100
        assert server.json("/api/archives")["notices"] == []
        # More than the server keeps open.
        for number in range(20):
            pack("1. c4 1-0\n\n", tmp_path / f"b{number:02}.p16a")
        (tmp_path / "a.p16a").unlink()
        assert wins(server) == server.json("/api/stats")["games"] == 20
        last = server.json("/lichess")["recentGames"][0]["id"]
        assert server.fetch(f"/masters/pgn/{last}").text == "1. c4 1-0\n\n"


def test_a_file_that_is_still_being_copied_is_left_out_with_a_warning(tmp_path):
    whole = pack("1. e4 1-0\n\n", tmp_path / "a.p16a").read_bytes()
    with Server(tmp_path) as server:
        (tmp_path / "b.p16a").write_bytes(whole[:-9])
        assert wins(server) == wins(server) == 1
        assert server.log().count("a file is left out") == 1
        assert "b.p16a" in server.json("/api/archives")["notices"][0]
        (tmp_path / "b.p16a").write_bytes(whole)
        assert wins(server) == 2


def test_an_archive_that_is_cut_in_place_fails_every_request_until_it_is_mended(tmp_path):
    pack("1. e4 1-0\n\n", tmp_path / "a.p16a")
    whole = pack("1. d4 1-0\n\n", tmp_path / "b.p16a").read_bytes()
    (tmp_path / "latest.p16a").symlink_to("b.p16a")
    with Server(tmp_path, tmp_path / "a.p16a") as server:
        assert wins(server) == 2
        for broken in whole[:-9], b"", b"1. d4 *":
            (tmp_path / "b.p16a").write_bytes(broken)
            for path in "/lichess", "/api/games.pgn", "/api/stats":
                answer = server.fetch(path)
                assert answer.status == 500 and "b.p16a" in answer.text, path
        (tmp_path / "b.p16a").write_bytes(whole)
        assert wins(server) == 2


def test_without_an_index_it_says_how_to_make_one(folders):
    with Server(folders["plain"]) as server:
        assert f"`p16 index {folders['plain']}/0000.p16a` makes one" in server.log()


def test_damage_is_an_error_and_cuts_a_download(folders, tmp_path):
    damaged = bytearray((folders["plain"] / "0000.p16a").read_bytes())
    damaged[len(damaged) // 2 : len(damaged) * 3 // 4] = bytes(
        len(damaged) * 3 // 4 - len(damaged) // 2
    )
    (tmp_path / "x.p16a").write_bytes(damaged)
    with Server(tmp_path / "x.p16a") as server:
        response = server.fetch("/lichess")
        assert response.status == 500 and "damaged" in response.text
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            server.fetch("/api/games.pgn")


def is_idle(server):
    def ticks():
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    before = ticks()
    time.sleep(0.5)
    return ticks() == before


def test_long_scans_hold_up_nothing_and_end_with_their_clients(tmp_path):
    p16("pack", ROOT / "data/sample.pgn.zst", "--level", "best", "-o", tmp_path / "part")
    # Each scan of this takes minutes.
    copies = [shutil.copy(tmp_path / "part", tmp_path / f"part{number}") for number in range(400)]
    p16("merge", *copies, "-o", tmp_path / "long.p16a")
    with Server(tmp_path, "-T2") as server:
        scans = [server.send("/lichess?play=e2e4") for _ in range(17)]
        sockets = [scan.sock for scan in scans]
        (refused,), _, _ = select.select(sockets, [], [], 120)
        assert scans[sockets.index(refused)].getresponse().status == 503
        sockets.remove(refused)
        download = server.send("/api/games.pgn?material=KQQQQQk")
        assert len(server.json("/api/games")["games"]) == 20
        assert select.select(sockets, [], [], 0)[0] == []
        assert not is_idle(server)
        for connection in [*scans, download]:
            connection.close()
        wait_until(lambda: is_idle(server))
