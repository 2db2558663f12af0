"""Times `pack` on one thread against a plain replay, on the text as it is and wrapped.

It prints a Markdown table. A short text is repeated, so that starting a process does not count.
"""

import os
import re

from pairs import Setting, direct, print_heading, race

LEAST_BYTES = 30 << 20
MOST_BYTES = 100 << 20


def wrapped(text: bytes) -> bytes:
    """With CRLF and at 80 columns, which only the general reader takes."""
    lines = (
        line if line[:1] == b"[" else re.sub(rb"(.{1,80})( |$)", rb"\1\n", line).strip()
        for line in text.splitlines()
    )
    return b"\n".join(lines).replace(b"\n", b"\r\n")


def main() -> None:
    setting = Setting.from_arguments(__doc__)
    with setting.dump.open("rb") as file:
        text = file.read(MOST_BYTES)
    text = text[: text.rindex(b"\n[Event ") + 1]
    text *= LEAST_BYTES // len(text) + 1
    path = setting.folder / "text.pgn"
    print_heading()
    for name, form in [("as it is", text), ("wrapped, with CRLF", wrapped(text))]:
        path.write_bytes(form)
        race(
            f"`pack`, one thread, {name}",
            {"`fast`": direct(setting.p16, "pack", "-qT1", path, "-o", os.devnull)},
            "pgn-reader and shakmaty",
            direct(setting.folder / "replay", path),
        )


if __name__ == "__main__":
    main()
