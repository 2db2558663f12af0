"""Runs `p16 mirror` against a site on loopback.

$P16 names the binary.
"""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dump_site import (
    Dump,
    Site,
)

ROOT = Path(__file__).resolve().parents[2]
P16 = Path(os.environ.get("P16") or ROOT / "target" / "debug" / "p16").resolve()


def p16(*arguments: str | Path) -> bytes:
    return subprocess.run([P16, "-q", *arguments], check=True, stdout=subprocess.PIPE).stdout


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Mirror:
    """A folder, and runs of the command on it. Every run is given the test's own site."""

    def __init__(self, site: Site, temporary: Path) -> None:
        self.site, self.temporary = site, temporary
        self.folder = temporary / "the mirror"
        self.children: list[subprocess.Popen[str]] = []

    def start(self, *arguments: str | Path, **popen: Any) -> subprocess.Popen[str]:
        fixed = ["--base-url", self.site.url, "--retry-wait", "0", "--retries", "2"]
        child = subprocess.Popen(
            [P16, "mirror", *fixed, *arguments, self.folder],
            env={"PATH": os.defpath},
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
        assert "panicked" not in errors
        return output, errors

    def succeeds(self, *arguments: str | Path) -> None:
        assert self.run("-q", *arguments) == ("", "")

    def complains(self, *arguments: str | Path, status: int = 1, **popen: Any) -> str:
        """The one line that a quiet run prints."""
        output, errors = self.run("-q", *arguments, status=status, **popen)
        assert (output, errors.count("\n")) == ("", 1), errors
        return errors

    def archives(self) -> dict[str, bytes]:
        return {path.name: p16("unpack", "-c", path) for path in self.folder.glob("*.p16a")}

    def holds(self, *dumps: Dump) -> bool:
        """Whether the folder has just these archives, and no leftovers."""
        assert self.archives() == {dump.archive: dump.text for dump in dumps}
        rest = {path.suffix for path in self.folder.glob(".mirror-lichess/*")}
        return rest <= {".json", ".lock"} and len(os.listdir(self.folder)) == len(dumps) + 1
