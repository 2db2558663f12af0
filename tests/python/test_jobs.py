"""Packing and unpacking from Python."""

import json
import os
import signal
import threading
import time

import pytest

import p16


@pytest.mark.parametrize("level", ["store", "fast", "best"])
def test_pack_and_unpack_equal_the_command_line(cli, dump, tmp_path, level):
    info = p16.pack(dump, tmp_path / "a.p16a", level=level)
    assert (info["games"], info["level"]) == (3000, level)
    assert (tmp_path / "a.p16a").read_bytes() == cli.run("pack", dump, "--level", level, "-o", "-")
    p16.unpack(str(tmp_path / "a.p16a"), tmp_path / "a.pgn")
    assert (tmp_path / "a.pgn").read_bytes() == cli.run("unpack", "-c", tmp_path / "a.p16a")


@pytest.mark.parametrize("name", ["mixed.p16a", "odd.p16a"])
def test_info_equals_that_of_the_command_line(cli, folder, name):
    info = p16.open(folder / name).info
    assert info.keys() == p16.Info.__annotations__.keys()
    expected = json.loads(cli.run("info", "--json", folder / name))
    assert {"archive": str(folder / name), **info} == expected


def test_repack_and_append_keep_the_level_unless_it_is_given(cli, dump, tmp_path):
    archive = tmp_path / "a.p16a"
    p16.pack(dump, archive, append=True)
    assert p16.repack(archive, level="store", layout="san")["layout"] == "san"
    expected = cli.run("pack", dump, "--level", "store", "--layout", "san", "-o", "-")
    assert archive.read_bytes() == expected
    p16.repack(archive, tmp_path / "b.p16a")
    assert (tmp_path / "b.p16a").read_bytes() == expected
    (tmp_path / "more.pgn").write_text("1. e4 *\n")
    info = p16.pack([dump, tmp_path / "more.pgn"], archive, append=True)
    assert (info["games"], info["level"]) == (3001, "store")


def test_errors_are_ordinary_exceptions(dump, mixed, folder, tmp_path):
    with pytest.raises(FileNotFoundError, match="none.pgn"):
        p16.pack(tmp_path / "none.pgn", tmp_path / "a.p16a")
    with pytest.raises(FileExistsError, match=r"exists \(overwrite=True overwrites it\)$"):
        p16.pack(dump, mixed)
    with pytest.raises(ValueError, match="store, fast"):
        p16.pack(dump, tmp_path / "a.p16a", level="tiny")
    with pytest.raises(ValueError, match="game 2"):
        p16.pack(folder / "odd.pgn", tmp_path / "a.p16a", strict=True)
    with pytest.raises(ValueError, match="not a p16 archive"):
        p16.open(dump)
    with pytest.raises(IsADirectoryError):
        p16.open(folder)
    assert not list(tmp_path.iterdir())


def test_a_partial_archive_comes_with_a_warning(dump, tmp_path):
    (tmp_path / "cut.zst").write_bytes(dump.read_bytes()[:-1000])
    with pytest.raises(ValueError, match="bytes; partial=True packs what is there$"):
        p16.pack(tmp_path / "cut.zst", tmp_path / "a.p16a")
    with pytest.warns(UserWarning, match="partial"):
        assert p16.pack(tmp_path / "cut.zst", tmp_path / "a.p16a", partial=True)["partial"]


@pytest.mark.parametrize("job", ["pack", "unpack", "count"])
def test_another_thread_runs_and_ctrl_c_stops_the_job(cli, dump, mixed, copies, tmp_path, job):
    """The signal comes from a Python thread, which could not send it if the job held the GIL."""
    long = tmp_path / "long.p16a"
    cli.run("merge", *copies(mixed, 400), "-o", long)
    (tmp_path / "long.zst").write_bytes(dump.read_bytes() * 200)
    jobs = {
        "pack": lambda: p16.pack(tmp_path / "long.zst", tmp_path / "out", level="best", threads=1),
        "unpack": lambda: p16.unpack(long, tmp_path / "out", threads=1),
        "count": lambda: len(p16.find(long, unique=True, threads=1)),
    }
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    # A shell that starts a job in the background has it ignore the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    started = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            jobs[job]()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert time.monotonic() - started < 10
    assert not (tmp_path / "out").exists()


def test_remove_takes_numbers_filters_and_duplicates(dump, copies, tmp_path):
    archive = tmp_path / "a.p16a"
    games = p16.pack([dump, dump, *copies(dump, 1)], archive)["games"] // 2
    assert p16.pack(dump, archive, append=True)["games"] == 2 * games
    assert p16.remove(archive, duplicates=True)["removed"] == games
    wins = len(p16.find([archive, archive], result="1-0"))
    assert p16.remove(archive, result="1-0", dry_run=True)["removed"] == wins > 0
    assert p16.remove(archive, [], result="1-0", overwrite=True)["removed"] == 0
    with pytest.raises(FileExistsError, match="second time"):
        p16.remove(archive, 1)
    with pytest.raises(ValueError, match="nothing to remove"):
        p16.remove(archive, player=None)
    third = p16.open(archive)[2].tags
    report = p16.remove(archive, range(1, 3), output=tmp_path / "b.p16a")
    assert (report["removed"], report["games"]) == (2, games - 2)
    assert p16.open(tmp_path / "b.p16a")[0].tags == third
