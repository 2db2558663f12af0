"""Times `pack` on one thread against a plain replay, on the text as it is and wrapped.

It prints a Markdown table. A short text is repeated, so that starting a process does not count.
"""

import os
import re

from pairs import Setup, discarding_output, first_games, print_heading, time_against

MIN_BYTES = 30 << 20
MAX_BYTES = 100 << 20


def wrapped(text: bytes) -> bytes:
    """With CRLF and at 80 columns, which only the general reader takes."""
    lines = (
        line if line[:1] == b"[" else re.sub(rb"(.{1,80})( |$)", rb"\1\n", line).strip()
        for line in text.splitlines()
    )
    return b"\n".join(lines).replace(b"\n", b"\r\n")


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    text = first_games(setup.dump, MAX_BYTES)
    text *= MIN_BYTES // len(text) + 1
    path = setup.folder / "text.pgn"
    print_heading()
    for name, form in [("as it is", text), ("wrapped, with CRLF", wrapped(text))]:
        path.write_bytes(form)
        time_against(
            f"`pack`, one thread, {name}",
            {"`fast`": discarding_output(setup.p16, "pack", "-qT1", path, "-o", os.devnull)},
            "pgn-reader and shakmaty",
            discarding_output(setup.folder / "replay", path),
        )


if __name__ == "__main__":
    main()
