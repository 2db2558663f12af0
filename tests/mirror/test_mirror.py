"""Runs scripts/mirror-lichess against sites on loopback. $P16 names the binary."""

from __future__ import annotations

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from dump_site import (
    LIST,
    SUMS,
    Dump,
    Fault,
    Handler,
    Site,
    cut,
    games,
    reply,
    silence,
    stall,
    trickle,
)

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "scripts" / "mirror-lichess"
P16 = Path(os.environ.get("P16") or ROOT / "target" / "debug" / "p16").resolve()


def p16(*arguments: str | Path) -> bytes:
    return subprocess.run([P16, "-q", *arguments], check=True, stdout=subprocess.PIPE).stdout


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Mirror:
    """A folder, and runs of the script on it. Every run is given the test's own site."""

    def __init__(self, site: Site, temporary: Path) -> None:
        self.site, self.temporary = site, temporary
        self.folder = temporary / "the mirror"
        self.children: list[subprocess.Popen[str]] = []

    def start(self, *arguments: str | Path, **popen: Any) -> subprocess.Popen[str]:
        fixed = ["--base-url", self.site.url, "--retry-wait", "0", "--retries", "2"]
        child = subprocess.Popen(
            [sys.executable, "-S", SCRIPT, *fixed, *arguments, self.folder],
            env={"P16": str(P16), "PATH": os.defpath},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **popen,
        )
        self.children.append(child)
        return child

    def run(self, *arguments: str | Path, status: int = 0, **popen: Any) -> tuple[str, str]:
        child = self.start(*arguments, **popen)
        output, errors = child.communicate(timeout=30)
        assert child.returncode == status, errors
        assert "Traceback" not in errors
        return output, errors

    def succeeds(self, *arguments: str | Path) -> None:
        assert self.run("-q", *arguments) == ("", "")

    def complains(self, *arguments: str | Path, status: int = 1, **popen: Any) -> str:
        """The one line that a quiet run prints."""
        output, errors = self.run("-q", *arguments, status=status, **popen)
        assert (output, errors.count("\n")) == ("", 1), errors
        return errors

    def downloads(self) -> list[bytes]:
        return [path.read_bytes() for path in self.folder.rglob("*.pgn.zst")]

    def archives(self) -> dict[str, bytes]:
        return {path.name: p16("unpack", "-c", path) for path in self.folder.glob("*.p16a")}

    def holds(self, *dumps: Dump) -> bool:
        """Whether the folder has just these archives, and no leftovers."""
        assert self.archives() == {dump.archive: dump.text for dump in dumps}
        rest = {path.suffix for path in self.folder.glob(".mirror-lichess/*")}
        return rest <= {".json", ".lock"} and len(os.listdir(self.folder)) == len(dumps) + 1

    def p16_that(self, pattern: str, action: str) -> Path:
        """A p16 that first runs a shell command, if its arguments match a pattern."""
        path = self.temporary / "p16"
        path.write_text(f'#!/bin/sh\ncase "$*" in {pattern}) {action};; esac\nexec "{P16}" "$@"\n')
        path.chmod(0o755)
        return path


@pytest.fixture
def site() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture
def elsewhere() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture
def dump(site: Site) -> Dump:
    return site.publish("2024-01")


@pytest.fixture
def mirror(site: Site, tmp_path: Path) -> Iterator[Mirror]:
    mirror = Mirror(site, tmp_path)
    yield mirror
    for child in mirror.children:
        with child:
            child.kill()


# Choosing what to fetch


def test_fetches_what_is_missing_and_no_more(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    later = site.publish("2024-02", b'[Event "A problem game is no failure"]\n\n1. e5 1-0\n')
    output, errors = mirror.run()
    assert output == ""
    assert errors.endswith("1 fetched, 1 up to date, 0 failed\n")
    assert mirror.holds(dump, later)
    assert site.ranges(dump) == site.ranges(later) == [None]


@pytest.mark.parametrize(
    ("months", "expected"),
    [
        ("2024-01", ["2024-01"]),
        ("2024", ["2024-01", "2024-12"]),
        ("2023-12..2024-01", ["2023-12", "2024-01"]),
        ("2024-02..", ["2024-12", "2025-01"]),
        ("..2023", ["2023-12"]),
        ("2030", []),
    ],
)
def test_dry_run_prints_the_range(
    mirror: Mirror, site: Site, months: str, expected: list[str]
) -> None:
    dumps = {month: site.publish(month) for month in ("2023-12", "2024-01", "2024-12", "2025-01")}
    output, _ = mirror.run("--dry-run", "--months", months)
    assert output.splitlines() == [f"{dumps[month].name}: missing" for month in expected]
    assert [request.path for request in site.requests] == [LIST, SUMS]
    assert not mirror.folder.exists()


def test_variants_share_a_folder_at_their_own_levels(mirror: Mirror, site: Site) -> None:
    hill = site.publish("2024-01", variant="kingOfTheHill")
    broadcast = site.publish("2024-01", variant="broadcast")
    mirror.succeeds("--variant", "kingofthehill", "--level", "store")
    mirror.succeeds("--variant", "broadcast")
    assert mirror.holds(hill, broadcast)
    infos = (p16("info", "--json", mirror.folder / each.archive) for each in (hill, broadcast))
    assert [json.loads(info)["level"] for info in infos] == ["store", "fast"]


@pytest.mark.parametrize(
    "option",
    ["--months=2024-13", "--months=2025..2024", "--variant=..", "--timeout=nan", "--base-url="],
)
def test_wrong_usage(mirror: Mirror, site: Site, option: str) -> None:
    assert option.partition("=")[0] in mirror.run(option, status=2)[1]
    assert site.requests == []


# What the site says


def test_listed_addresses_are_not_followed(mirror: Mirror, site: Site, elsewhere: Site) -> None:
    site.listed_url = elsewhere.url
    dump = site.publish("2024-01")
    site.files = {f"/copy{path}": data for path, data in site.files.items()}
    mirror.succeeds("--base-url", f"{site.url}/copy/")
    assert mirror.holds(dump)
    assert elsewhere.requests == []


def test_listed_names_are_not_paths(mirror: Mirror, site: Site, dump: Dump) -> None:
    strays = [
        "../escape.pgn.zst",
        f"{mirror.temporary}/absolute_2024-02.pgn.zst",
        f"..%2F{dump.name}",
        f"{dump.name}.torrent",
        "lichess_db_atomic_rated_2024-03.pgn.zst",
    ]
    site.files[LIST] = "\r\n".join(["\x1b[2J", *strays, f"../../{dump.name}", ""]).encode()
    site.files[SUMS] += "".join(f"{'0' * 64}  {name}\n" for name in strays).encode()
    line = mirror.complains(status=0)
    assert "and 5 more: not a monthly dump" in line
    assert "\x1b" not in line
    assert mirror.holds(dump)
    assert list(mirror.temporary.iterdir()) == [mirror.folder]
    assert [request.path for request in site.requests] == [LIST, SUMS, dump.path]


@pytest.mark.parametrize(
    ("path", "fault", "cause"),
    [
        (LIST, reply(200, body=b"<html>\xff</html>"), "lists no monthly dump"),
        (LIST, reply(200, body=b"x" * (5 << 20)), "too long for a list of dumps"),
        (LIST, cut(10), "cut short after 10 bytes (3 tries)"),
        (SUMS, reply(404), "HTTP 404 Not Found"),
    ],
)
def test_useless_list(
    mirror: Mirror, site: Site, dump: Dump, path: str, fault: Fault, cause: str
) -> None:
    site.faults[path] = [fault] * 3
    assert mirror.complains() == f"mirror-lichess: {site.url}{path}: {cause}\n"
    assert site.ranges(dump) == []


def test_month_without_a_checksum_waits(mirror: Mirror, site: Site, dump: Dump) -> None:
    early = site.publish("2023-12")
    ours, theirs = site.files[SUMS].splitlines(keepends=True)
    site.files[SUMS] = ours
    assert f"{early.name}: not fetched, since it has no checksum" in mirror.complains()
    assert mirror.holds(dump)
    assert site.ranges(early) == []
    # A finished month needs its checksum no longer.
    site.files[SUMS] = theirs[:64].upper() + b" *" + theirs[66:]
    mirror.succeeds()
    assert mirror.holds(dump, early)


def test_failed_months_do_not_stop_the_rest(mirror: Mirror, site: Site, dump: Dump) -> None:
    gone, junk = site.publish("2023-11"), site.publish("2023-12", b"no chess here\n")
    del site.files[gone.path]
    first, second = mirror.run("-q", status=1)[1].splitlines()
    assert f"{gone.name}: HTTP 404" in first
    assert junk.name in second
    assert site.ranges(gone) == [None]
    assert mirror.archives() == {dump.archive: dump.text}
    assert mirror.downloads() == [junk.data]


# Downloads


def test_resumes_for_as_long_as_it_gets_further(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[LIST] = [reply(500), cut(5)]
    site.faults[SUMS] = [lambda handler: handler.wfile.write(b"not HTTP\r\n")]
    site.faults[dump.path] = [cut(1000)] * 5
    mirror.succeeds()
    assert site.ranges(dump) == [None] + [f"bytes={n}000-" for n in range(1, 6)]
    assert mirror.holds(dump)


def test_stalls_time_out(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [silence, stall(2000), trickle]
    mirror.succeeds("--timeout", "0.3")
    assert site.ranges(dump)[:3] == [None, None, "bytes=2000-"]
    assert len(site.ranges(dump)) > 3
    assert mirror.holds(dump)


def test_backs_off_gives_up_and_resumes_next_time(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [cut(1000), reply(503), reply(429, {"Retry-After": 1}), reply(502)]
    line = mirror.complains("--retries", "3", "--retry-wait", "0.1")
    assert line.endswith(f"{dump.name}: HTTP 502 Bad Gateway (4 tries)\n")
    times = [request.time for request in site.requests[2:]]
    assert all(times[n + 1] - times[n] >= least for n, least in enumerate([0.1, 0.2, 1]))
    mirror.succeeds()
    assert site.ranges(dump)[4:] == ["bytes=1000-"]
    assert mirror.holds(dump)


def test_server_that_ignores_ranges(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [cut(1000), reply(200, body=dump.data)]
    mirror.succeeds()
    assert site.ranges(dump) == [None, "bytes=1000-"]
    assert mirror.holds(dump)


@pytest.mark.parametrize(
    "fault", [reply(416), reply(206, {"Content-Range": "bytes 7-9/10"}, b"abc"), reply(206)]
)
def test_useless_range_starts_afresh(mirror: Mirror, site: Site, dump: Dump, fault: Fault) -> None:
    site.faults[dump.path] = [cut(1000), fault]
    mirror.succeeds()
    assert site.ranges(dump) == [None, "bytes=1000-", None]
    assert mirror.holds(dump)


def test_resumes_through_a_redirect(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.files["/moved"] = dump.data
    site.faults[dump.path] = [reply(code, {"Location": "../moved"}) for code in (302, 308)]
    site.faults["/moved"] = [cut(1000)]
    mirror.succeeds()
    assert (site.requests[-1].path, site.requests[-1].range) == ("/moved", "bytes=1000-")
    assert mirror.holds(dump)


def test_redirect_away_needs_leave(mirror: Mirror, site: Site, elsewhere: Site, dump: Dump) -> None:
    elsewhere.files["/moved"] = dump.data
    site.faults[dump.path] = [reply(302, {"Location": f"{elsewhere.url}/moved"})] * 2
    assert "away from the base address" in mirror.complains()
    assert elsewhere.requests == []
    mirror.succeeds("--trust-redirects")
    assert len(elsewhere.requests) == 1
    assert mirror.holds(dump)


def test_redirects_that_lead_nowhere(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [reply(302, {"Location": mirror.temporary.as_uri()})]
    assert "not an HTTP address" in mirror.complains("--trust-redirects")
    site.faults[dump.path] = [reply(302, {"Location": dump.path})] * 20
    assert "too many redirects" in mirror.complains()


def test_file_changes_during_a_run(mirror: Mirror, site: Site, dump: Dump) -> None:
    def cut_and_publish(handler: Handler) -> None:
        cut(1000)(handler)
        site.publish("2024-01", games("again"))

    site.faults[dump.path] = [cut_and_publish]
    mirror.succeeds()
    mirror.succeeds()
    assert site.ranges(dump) == [None, "bytes=1000-"]
    assert mirror.holds(site.dumps[dump.path])


def test_file_changes_between_runs(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [cut(1000)]
    assert "cut short at byte 1000" in mirror.complains("--retries", "0")
    again = site.publish("2024-01", games("again"))
    mirror.succeeds()
    assert site.ranges(dump) == [None, None]
    assert mirror.holds(again)


def test_wrong_checksum_is_never_kept(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.files[dump.path] = dump.data.replace(b"Blitz", b"Rapid")
    assert f"{dump.name}: its SHA-256 is" in mirror.complains()
    assert site.ranges(dump) == [None, None]
    assert mirror.holds()


def test_spoilt_start_is_fetched_again(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [reply(200, {"Content-Length": len(dump.data)}, bytes(1000))]
    mirror.succeeds()
    assert site.ranges(dump) == [None, "bytes=1000-", None]
    assert mirror.holds(dump)


def test_no_room(mirror: Mirror, site: Site, dump: Dump) -> None:
    site.faults[dump.path] = [reply(200, {"Content-Length": 10**17})]
    assert f"{dump.name}: needs {10**17} more bytes" in mirror.complains()
    line = mirror.complains(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert line.endswith(f"{dump.name}: File too large\n")
    mirror.succeeds()
    assert site.ranges(dump) == [None, None, "bytes=2000-"]
    assert mirror.holds(dump)


# Archives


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


# Kills and second runs


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_second_run_and_kill(mirror: Mirror, site: Site, dump: Dump, number: int) -> None:
    site.faults[dump.path] = [stall(1000)]
    first = mirror.start("-q")
    wait_until(lambda: mirror.downloads() == [dump.data[:1000]])
    assert "another run" in mirror.complains(status=75)
    first.send_signal(number)
    assert first.communicate(timeout=20) == ("", "")
    assert first.returncode == -number
    mirror.succeeds()
    assert site.ranges(dump) == [None, "bytes=1000-"]
    assert mirror.holds(dump)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_p16_ends_with_the_run(mirror: Mirror, dump: Dump, number: int) -> None:
    if number == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("only Linux ties a child to its parent")
    pipe = mirror.temporary / "alive"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as alive:
        sleeper = mirror.p16_that("verify*", f'exec 3>"{pipe}"; echo >&3; exec sleep 25')
        run = mirror.start("--p16", sleeper)
        wait_until(lambda: alive.read(1))
        run.send_signal(number)
        wait_until(lambda: alive.read(1) == b"")
    assert run.wait(20) == -number
    assert (mirror.archives(), mirror.downloads()) == ({}, [dump.data])
    mirror.succeeds()
    assert mirror.holds(dump)


def test_kills_at_random_points(mirror: Mirror, site: Site) -> None:
    dumps = [site.publish(f"2024-{month:02}") for month in range(1, 5)]
    texts = {dump.archive: dump.text for dump in dumps}
    chance = random.Random(16)
    for _ in range(6):
        site.requests.clear()
        run = mirror.start("-q")
        wait_until(lambda: len(site.requests) >= 2)
        time.sleep(chance.uniform(0, 0.1))
        run.kill()
        assert run.communicate() == ("", "")
        assert mirror.archives().items() <= texts.items()
    mirror.succeeds()
    assert mirror.holds(*dumps)
