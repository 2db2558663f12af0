"""Each test's own sites and mirror. Their classes are elsewhere, since tests/python has a
conftest too and so neither can be imported by name."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from dump_site import Dump, Site

pytest.register_assert_rewrite("harness")
from harness import Mirror  # noqa: E402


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
