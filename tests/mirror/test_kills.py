"""A run may be killed at any point, and two never share a folder."""

from __future__ import annotations

import random
import signal
import time

import pytest
from dump_site import Dump, Site, games, stall
from harness import Mirror, wait_until


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_second_run_and_kill(mirror: Mirror, site: Site, dump: Dump, number: int) -> None:
    site.faults[dump.path] = [stall(1000)]
    first = mirror.start("-q")
    wait_until(lambda: site.ranges(dump))
    assert "another run" in mirror.complains(status=75)
    first.send_signal(number)
    assert first.communicate(timeout=20) == ("", "")
    assert first.returncode == -number
    mirror.succeeds()
    assert mirror.holds(dump)


def test_long_month_goes_on_from_its_checkpoint(mirror: Mirror, site: Site) -> None:
    dump = site.publish("2024-01", games("long", 1000) * 1500)
    site.faults[dump.path] = [stall(len(dump.data) - 1)]
    first = mirror.start("-q", "-T1")
    wait_until(lambda: any(it.stat().st_size for it in mirror.folder.rglob("*.p16-resume")))
    first.kill()
    first.wait()
    mirror.succeeds()
    (start,) = site.ranges(dump)[1:]
    assert start and int(start.removeprefix("bytes=").removesuffix("-")) > len(dump.data) * 0.7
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
