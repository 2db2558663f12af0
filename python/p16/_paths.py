"""Paths and addresses as the package takes them."""

import os
import re
from collections.abc import Iterable

from ._arguments import wrong_type

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def is_address(path: AnyPath) -> bool:
    return bool(re.match("(https?|s3)://", os.fspath(path), re.IGNORECASE))


def absolute(name: str, path: AnyPath) -> str:
    """A path that means the same in a worker process, and never stands for stdin or stdout.

    `name` is that of the argument.
    """
    if not isinstance(path, str | os.PathLike) or not isinstance(text := os.fspath(path), str):
        raise wrong_type(name, "a path", path)
    return text if is_address(text) else os.path.join(os.getcwd(), text)


def all_absolute(name: str, paths: Paths) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        return [absolute(name, paths)]
    if hasattr(paths, "__arrow_c_stream__") and hasattr(paths, "write"):
        raise wrong_type(name, "a path or several", paths, "; its own methods take its games")
    if isinstance(paths, bytes) or not isinstance(paths, Iterable):
        raise wrong_type(name, "a path or several", paths)
    return [absolute(f"each item of {name}", path) for path in paths]


def for_pickle(path: str) -> str:
    """The path, unless it holds a password."""
    if re.match("https?://[^/?#]*@", path, re.IGNORECASE):
        raise TypeError("an address with a password in it is never pickled or sent to a worker")
    return path
