"""Paths as the package takes them."""

import os
from collections.abc import Iterable

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def absolute(path: AnyPath) -> str:
    """A path that means the same in a worker process, and never stands for stdin or stdout."""
    return os.path.join(os.getcwd(), path)


def all_absolute(paths: Paths) -> list[str]:
    return [absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
