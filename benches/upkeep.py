"""Measures how much room an archive takes when its games arrive in small parts.

It prints a Markdown table. Each size is compared with one `pack` of the joined text.
"""

import json
import re
import zipfile
from pathlib import Path

from pairs import Setup, first_games, run

GAMES = 1000
NIGHTS = 100


def sizes(p16: str, archive: Path) -> tuple[int, int]:
    """The bytes of an archive, and how many of them are the records of its inputs."""
    info = json.loads(run(p16, "info", "--json", archive))
    return info["archive_bytes"], info["columns"]["segments"]


def write_parts(folder: Path, games: list[bytes], parts: int) -> list[Path]:
    folder.mkdir()
    each = len(games) // parts
    paths = [folder / f"{part}.pgn" for part in range(parts)]
    for part, path in enumerate(paths):
        path.write_bytes(b"".join(games[part * each : (part + 1) * each]))
    return paths


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    p16, folder = setup.p16, setup.folder
    games = re.split(rb"(?m)^(?=\[Event )", first_games(setup.dump, 8 << 20))[1 : GAMES + 1]
    if len(games) < GAMES:
        raise SystemExit(f"the dump has fewer than {GAMES} games")
    (joined,) = write_parts(folder / "joined", games, 1)
    singles = write_parts(folder / "singles", games, GAMES)
    nights = write_parts(folder / "nights", games, NIGHTS)
    with zipfile.ZipFile(folder / "singles.zip", "w") as members:
        for path in singles:
            members.write(path, path.name)
    ways: dict[str, list[list[str | Path]]] = {
        "one file": [[joined]],
        f"{GAMES:,} one-game files": [[*singles]],
        "the same in a zip": [[folder / "singles.zip"]],
        f"{NIGHTS} appends of {GAMES // NIGHTS} games": [["--append", it] for it in nights],
        "a block for each game, after `repack`": [["--block-per-input", *singles]],
    }
    print("| input | level | bytes | times one file | the same without the records |")
    print("| --- | --- | --- | --- | --- |")
    for level in ("fast", "best"):
        one_file = 0
        for way, runs in ways.items():
            archive = folder / "upkeep.p16a"
            archive.unlink(missing_ok=True)
            for arguments in runs:
                run(p16, "pack", "-q", "--level", level, "-o", archive, *arguments)
            if "repack" in way:
                run(p16, "repack", "-q", archive)
            run(p16, "verify", "-q", archive, "--against", joined)
            size, records = sizes(p16, archive)
            one_file = one_file or size
            ratios = f"{size / one_file:.3f} | {(size - records) / one_file:.3f}"
            print(f"| {way} | `{level}` | {size:,} | {ratios} |")


if __name__ == "__main__":
    main()
