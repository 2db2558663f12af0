"""Checks of arguments. Each error names the argument."""

import operator


def wrong_type(name: str, wanted: str, value: object, advice: str = "") -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}{advice}")


def integer(name: str, number: int) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise wrong_type(name, "an integer", number) from None


def checked_u64(name: str, number: int) -> int:
    if not 0 <= integer(name, number) < 1 << 64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, and is {number}")
    return number


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a str", value)
    return value


def optional_text(name: str, value: object) -> str | None:
    return None if value is None else text(name, value)


def boolean(name: str, value: bool) -> bool:
    """NumPy's own is taken too."""
    if type(value).__name__ not in ("bool", "bool_"):
        raise wrong_type(name, "True or False", value)
    return bool(value)
