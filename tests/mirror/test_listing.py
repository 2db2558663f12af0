"""Which months are fetched, and how far the site's lists are trusted."""

from __future__ import annotations

import json

import pytest
from dump_site import LIST, SUMS, Dump, Fault, Site, cut, reply
from harness import Mirror, p16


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
    assert mirror.complains() == f"p16: {site.url}{path}: {cause}\n"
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
    assert mirror.holds(dump)


def test_json_tells_of_every_month(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    gone, new = site.publish("2024-02"), site.publish("2024-03")
    del site.files[gone.path]
    dry = json.loads(mirror.run("--json", "-n")[0])
    assert (dry["ok"], dry["to_fetch"], dry["up_to_date"], dry["fetched"]) == (True, 2, 1, 0)
    report = json.loads(mirror.run("--json", "-q", status=1)[0])
    months = report.pop("months")
    assert report == {
        "folder": str(mirror.folder),
        "variant": "standard",
        "ok": False,
        "fetched": 1,
        "to_fetch": 0,
        "up_to_date": 1,
        "failed": 1,
        "error": None,
    }
    assert [month["status"] for month in months] == ["up_to_date", "failed", "fetched"]
    assert "HTTP 404" in months[1]["error"]
    assert months[2] == {
        "month": "2024-03",
        "dump": new.name,
        "archive": str(mirror.folder / new.archive),
        "status": "fetched",
        "reason": "missing",
        "games": 60,
        "error": None,
    }
    del site.files[LIST]
    assert "HTTP 404" in json.loads(mirror.run("--json", status=1)[0])["error"]
