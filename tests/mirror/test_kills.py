"""A run may be killed at any point, and two never share a folder."""

from __future__ import annotations

import os
import random
import signal
import sys
import time

import pytest
from dump_site import Dump, Site, stall
from harness import Mirror, wait_until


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
