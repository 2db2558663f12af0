"""Downloads resume, retry and follow redirects, and only a sound one is kept."""

from __future__ import annotations

import resource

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
from harness import Mirror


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


def test_backs_off_gives_up_and_tries_again_next_time(
    mirror: Mirror, site: Site, dump: Dump
) -> None:
    site.faults[dump.path] = [cut(1000), reply(503), reply(429, {"Retry-After": 1}), reply(502)]
    line = mirror.complains("--retries", "3", "--retry-wait", "0.1")
    assert line.endswith(f"{dump.name}: HTTP 502 Bad Gateway (4 tries)\n")
    times = [request.time for request in site.requests[2:]]
    assert all(times[n + 1] - times[n] >= least for n, least in enumerate([0.1, 0.2, 1]))
    assert site.ranges(dump) == [None] + ["bytes=1000-"] * 3
    mirror.succeeds()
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
    line = mirror.complains(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert line.endswith(": File too large\n")
    assert mirror.holds()
    mirror.succeeds()
    assert site.ranges(dump) == [None, None]
    assert mirror.holds(dump)
