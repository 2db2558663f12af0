"""An archive counts only once it is verified, and an unsound one is made again."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from dump_site import Dump, Site, games, pzstd, reply
from harness import P16, ROOT, Mirror, p16


def test_unusable_folder_stops_it_early(mirror: Mirror, site: Site) -> None:
    mirror.folder.touch()
    assert "Not a directory" in mirror.complains()
    assert site.requests == []


def test_month_published_again(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    again = site.publish("2024-01", games("again"))
    assert mirror.run("-n")[0] == f"{dump.name}: published again\n"
    # The new archive comes out sound, but of other games: the old one must stay.
    site.files[dump.path] = pzstd(games("other"))
    assert "its SHA-256 is" in mirror.complains()
    assert mirror.holds(dump)
    site.files[dump.path] = again.data
    mirror.succeeds()
    assert mirror.holds(again)


def test_folder_of_the_first_release_is_up_to_date(mirror: Mirror, site: Site, dump: Dump) -> None:
    archive = mirror.folder / dump.archive
    record = mirror.folder / ".mirror-lichess" / f"{archive.stem}.json"
    work = record.with_suffix(".work")
    work.mkdir(parents=True)
    (work / dump.name).write_bytes(dump.data[:100])
    shutil.copy(ROOT / "tests/golden/1-fast-1.p16a", archive)
    info, status = json.loads(p16("info", "--json", archive)), archive.stat()
    stored = (
        f'{{"sha256": "{hashlib.sha256(dump.data).hexdigest()}", "totals": '
        f'{{"games": {info["games"]}, "source_bytes": {info["source_bytes"]}}}, '
        f'"stamp": [{status.st_size}, {status.st_mtime_ns}]}}\n'
    )
    record.write_text(stored)
    mirror.succeeds()
    assert (site.ranges(dump), record.read_text(), work.exists()) == ([], stored, False)
    os.utime(archive, ns=(0, 1))
    mirror.succeeds()
    assert json.loads(record.read_text()) == {**json.loads(stored), "stamp": [status.st_size, 1]}


def test_indexes_are_made_and_kept_current(mirror: Mirror, site: Site, dump: Dump) -> None:
    archive = mirror.folder / dump.archive
    index = archive.with_suffix(".p16i")
    mirror.succeeds()
    mirror.succeeds("--index", "--dry-run")
    assert not index.exists()
    mirror.succeeds("--index")
    sound = index.read_bytes()
    # A bad index is no fault of the archive.
    flip_a_bit(index)
    mirror.succeeds("--verify")
    mirror.succeeds("--verify", "--index")
    assert (index.read_bytes(), site.ranges(dump)) == (sound, [None])
    site.publish("2024-01", games("again"))
    mirror.succeeds()
    assert json.loads(p16("info", "--json", archive))["index"]["current"]


def flip_a_bit(archive: Path) -> None:
    data = bytearray(archive.read_bytes())
    data[len(data) // 2] ^= 1
    archive.write_bytes(data)


def pack_over(archive: Path, data: bytes, *options: str) -> None:
    command = [str(P16), "pack", "-qf", *options, "-", "-o", str(archive)]
    subprocess.run(command, input=data, check=True, capture_output=True)


def append(archive: Path, text: bytes) -> None:
    command = [str(P16), "pack", "-q", "--append", "-", "-o", str(archive)]
    subprocess.run(command, input=text, check=True, capture_output=True)


HARMLESS_DAMAGES: dict[str, Callable[[Path, Dump], object]] = {
    "cut": lambda archive, _: os.truncate(archive, 100),
    "flipped": lambda archive, _: flip_a_bit(archive),
    "fewer games": lambda archive, dump: pack_over(archive, dump.text.rsplit(b"[Event ", 1)[0]),
    "partial": lambda archive, dump: pack_over(archive, dump.data + dump.data[:16], "--partial"),
}


@pytest.mark.parametrize("damage", HARMLESS_DAMAGES)
def test_unsound_archive_is_redone(mirror: Mirror, dump: Dump, damage: str) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    sound = archive.read_bytes()
    HARMLESS_DAMAGES[damage](archive, dump)
    assert dump.archive in mirror.complains(status=0)
    assert archive.read_bytes() == sound
    assert mirror.holds(dump)


def test_damaged_archive_that_may_hold_other_games_is_set_aside(mirror: Mirror, dump: Dump) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    for aside in [".p16a.damaged", ".p16a.damaged2"]:
        append(archive, games("mine", 3))
        flip_a_bit(archive)
        damaged = archive.read_bytes()
        assert f"is kept as {archive.with_suffix(aside)}" in mirror.run("-q")[1]
        assert archive.with_suffix(aside).read_bytes() == damaged
        assert mirror.archives() == {dump.archive: dump.text}


@pytest.mark.parametrize("has_record", [False, True])
def test_other_games_are_replaced_only_by_force(
    mirror: Mirror, site: Site, dump: Dump, has_record: bool
) -> None:
    mirror.folder.mkdir()
    if has_record:
        mirror.succeeds()
    pack_over(mirror.folder / dump.archive, games("other", 3))
    for _ in range(2):
        assert "would be lost; move it away" in mirror.run("-q", status=1)[1]
        assert mirror.archives() == {dump.archive: games("other", 3)}
    # The second run remembered, and did not fetch the dump again.
    assert len(site.ranges(dump)) == 1 + has_record
    mirror.succeeds("-f")
    assert mirror.holds(dump)


@pytest.mark.parametrize("change", ["append", "remove"])
def test_changed_month_is_kept(mirror: Mirror, site: Site, dump: Dump, change: str) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    if change == "append":
        append(archive, games("mine", 3))
    else:
        p16("remove", "-f", archive, "2")
    changed = archive.read_bytes()
    mirror.succeeds()
    assert site.ranges(dump) == [None]
    site.publish("2024-01", games("again"))
    assert "-f" in mirror.complains()
    assert archive.read_bytes() == changed


def test_month_published_again_keeps_its_mode(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    archive = mirror.folder / dump.archive
    archive.chmod(0o600)
    again = site.publish("2024-01", games("again"))
    mirror.succeeds()
    assert mirror.holds(again)
    assert archive.stat().st_mode & 0o777 == 0o600


def test_stub_is_not_adopted(mirror: Mirror, site: Site, dump: Dump) -> None:
    whole = site.publish("2024-02")
    site.files["/standard/counts.txt"] = f"{whole.name} 60\r\n{dump.name} 60\r\n".encode()
    mirror.folder.mkdir()
    pack_over(mirror.folder / dump.archive, dump.text.rsplit(b"[Event ", 1)[0])
    pack_over(mirror.folder / whole.archive, whole.text)
    assert "it has 59 games, and the site counts 60" in mirror.complains("--adopt", status=0)
    assert mirror.holds(dump, whole)
    assert (site.ranges(dump), site.ranges(whole)) == ([None], [])


def test_adopted_archive_is_not_the_mirrors_own(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.folder.mkdir()
    pack_over(mirror.folder / dump.archive, games("mine", 3))
    mirror.succeeds("--adopt")
    site.publish("2024-01", games("again"))
    assert "would be lost" in mirror.complains()
    assert mirror.archives() == {dump.archive: games("mine", 3)}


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
