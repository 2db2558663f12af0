"""An archive counts only once it is verified, and an unsound one is made again."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from dump_site import Dump, Site, games, reply
from harness import P16, Mirror


def test_unusable_p16_or_folder_stops_it_early(mirror: Mirror, site: Site) -> None:
    assert "absent: No such file" in mirror.complains("--p16", mirror.temporary / "absent")
    assert "exited with 2" in mirror.complains("--p16", mirror.p16_that("pack*", "exit 2"))
    mirror.folder.touch()
    assert "Not a directory" in mirror.complains()
    assert site.requests == []


@pytest.mark.parametrize(
    ("pattern", "action", "cause"),
    [
        ("pack*.p16a", "kill -KILL $$", "p16 pack was killed by signal 9"),
        ("verify*", "echo 'p16: x: differs' >&2; exit 1", "x: differs"),
        ("verify*", "exit 0", "p16 verify did not print its totals"),
    ],
)
def test_download_stays_until_verified(
    mirror: Mirror, site: Site, dump: Dump, pattern: str, action: str, cause: str
) -> None:
    assert cause in mirror.complains("--p16", mirror.p16_that(pattern, action))
    assert (mirror.archives(), mirror.downloads()) == ({}, [dump.data])
    mirror.succeeds()
    assert site.ranges(dump) == [None]
    assert mirror.holds(dump)


def test_month_published_again(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    again = site.publish("2024-01", games("again"))
    assert mirror.run("-n")[0] == f"{dump.name}: published again\n"
    # The new archive comes out sound, but of other games: the old one must stay.
    other = mirror.temporary / "other.pgn"
    other.write_bytes(games("other"))
    action = f'for last; do :; done; set -- pack "{other}" -o "$last"'
    assert "differs" in mirror.complains("--p16", mirror.p16_that("pack*.p16a", action))
    assert (mirror.archives(), mirror.downloads()) == ({dump.archive: dump.text}, [again.data])
    mirror.succeeds()
    assert mirror.holds(again)


def flip_a_bit(archive: Path) -> None:
    data = bytearray(archive.read_bytes())
    data[len(data) // 2] ^= 1
    archive.write_bytes(data)


def pack_over(archive: Path, data: bytes, *options: str) -> None:
    command = [str(P16), "pack", "-qf", *options, "-", "-o", str(archive)]
    subprocess.run(command, input=data, check=True, capture_output=True)


DAMAGES: dict[str, Callable[[Path, Dump], object]] = {
    "cut": lambda archive, _: os.truncate(archive, 100),
    "flipped": lambda archive, _: flip_a_bit(archive),
    "no archive": lambda archive, dump: archive.write_bytes(dump.text),
    "other games": lambda archive, _: pack_over(archive, games("other", 3)),
    "partial": lambda archive, dump: pack_over(archive, dump.data + dump.data[:16], "--partial"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_unsound_archive_is_redone(mirror: Mirror, dump: Dump, damage: str) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    sound = archive.read_bytes()
    DAMAGES[damage](archive, dump)
    assert dump.archive in mirror.complains(status=0)
    assert archive.read_bytes() == sound
    assert mirror.holds(dump)


def test_silent_rot_is_found_and_remembered(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    before = archive.stat()
    flip_a_bit(archive)
    os.utime(archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert mirror.run("-n", "--verify")[0] == f"{dump.name}: damaged\n"
    assert mirror.run("-n")[0] == ""
    site.faults[dump.path] = [reply(404)]
    assert "damaged" in mirror.run("-q", "--verify", status=1)[1]
    mirror.succeeds()
    assert mirror.holds(dump)


def test_archive_at_another_level_stays(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    pack_over(mirror.folder / dump.archive, dump.text, "--level", "store")
    mirror.succeeds()
    assert site.ranges(dump) == [None]


@pytest.mark.parametrize(("options", "requests"), [([], [None]), (["--adopt"], [])])
def test_archives_packed_by_hand(
    mirror: Mirror, site: Site, dump: Dump, options: list[str], requests: list[None]
) -> None:
    short = site.publish("2024-02")
    mirror.folder.mkdir()
    archive = mirror.folder / dump.archive
    pack_over(archive, dump.text, "--level", "store")
    pack_over(mirror.folder / short.archive, short.data[:3000], "--partial")
    before = archive.read_bytes()
    mirror.run(*options)
    mirror.succeeds()
    assert site.ranges(dump) == requests
    assert archive.read_bytes() == before
    assert mirror.holds(dump, short)
