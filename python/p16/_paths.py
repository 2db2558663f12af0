"""Paths and addresses as the package takes them."""

import os
import re
from collections.abc import Iterable

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def is_address(path: AnyPath) -> bool:
    return bool(re.match("(https?|s3)://", os.fspath(path), re.IGNORECASE))


def absolute(path: AnyPath) -> str:
    """A path that means the same in a worker process, and never stands for stdin or stdout."""
    return os.fspath(path) if is_address(path) else os.path.join(os.getcwd(), path)


def all_absolute(paths: Paths) -> list[str]:
    return [absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def for_pickle(path: str) -> str:
    """The path, unless it holds a password."""
    if re.match("https?://[^/?#]*@", path, re.IGNORECASE):
        raise TypeError("an address with a password in it is never pickled or sent to a worker")
    return path
