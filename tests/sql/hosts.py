"""The DuckDB shell with the extension, the command, and games whose tags are often odd."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
P16 = os.environ.get("P16", ROOT / "target/debug/p16")
EXTENSION = os.environ.get("P16_DUCKDB", ROOT / "target/debug/p16.duckdb_extension")

NAMES = ["Ann", "ann", "ANN ", "Ánn", "Bo*", "Bob", "Carlsen,M", "Carlsen, M", 'O"Neil', "d'Or"]
NAMES += ["?", "", " ", "\u0301", "Žofia", "zed"]
RATINGS = ["?", "0", "", " 1500", "99999", "unrated"]
CONTROLS = ["60+0", "180+2", "600+5", "1800+0", "-", "?", "40/7200", "15+0"]
MOVES = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O"


def shell_command(*statements):
    load = f"load '{EXTENSION}'; set timezone = 'UTC'"
    # With no colour mode, the shell would ask a terminal for its colours and wait.
    commands = [part for statement in (load, *statements) for part in ("-c", statement)]
    return [shutil.which("duckdb"), "-unsigned", "-no-init", "-dark-mode", "-jsonlines", *commands]


def shell(*statements, cwd=None):
    return subprocess.run(shell_command(*statements), capture_output=True, text=True, cwd=cwd)


def rows(*statements, cwd=None):
    done = shell(*statements, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def error(*statements):
    done = shell(*statements)
    assert done.returncode == 1, done.stdout
    return done.stderr


def command(*arguments):
    return subprocess.run([P16, "-q", *map(str, arguments)], check=True, capture_output=True).stdout


def game_id(number):
    return f"id{number:06}"


def odd_game(rng, number, part):
    """The games of a part have like dates and ratings, so that summaries rule some blocks out."""
    date = f"2024.{1 + part // 2:02}.{rng.randint(1, 3):02}"
    is_odd = part % 3 == 0

    def usually(value, others):
        return rng.choice(others) if is_odd and rng.random() < 0.3 else value

    tags = {
        "Site": usually(f"https://lichess.org/{game_id(number)}", ["?", "Oslo"]),
        "GameId": usually(None, [game_id(number + 1), "short", "twelve-chars"]),
        usually("White", ["WHITE"]): rng.choice(NAMES),
        "Black": rng.choice(NAMES[part:]),
        "Result": rng.choice(["1-0", "0-1", "1/2-1/2", "*"]),
        "UTCDate": usually(date, [None, "2024.??.??", "2024.02.30"]),
        "Date": usually(None, ["1999.12.31", date, "????.??.??"]),
        "UTCTime": usually(rng.choice(["00:00:00", "12:30:00", "23:59:59"]), [None]),
        "WhiteElo": usually(1000 + 100 * part + rng.randrange(150), RATINGS),
        usually("BlackElo", ["blackelo"]): usually(1000 + 100 * part + rng.randrange(9), RATINGS),
        "TimeControl": rng.choice(CONTROLS),
    }
    escaped = {name: str(it).replace('"', '\\"') for name, it in tags.items() if it is not None}
    moves = MOVES.split()[: rng.randrange(part + 5)] + usually([], [["Ke5"]])
    lines = "".join(f'[{name} "{value}"]\n' for name, value in escaped.items())
    return f"{lines}\n{' '.join([*moves, tags['Result']])}\n\n"


def pack_odd_games(archive, level, seed):
    """An archive of ten blocks."""
    rng = random.Random(seed)
    parts = [archive.with_name(f"part-{part}.bin") for part in range(10)]
    for part, path in enumerate(parts):
        text = "".join(odd_game(rng, 60 * part + number, part) for number in range(60))
        path.with_suffix(".pgn").write_text(text)
        command("pack", path.with_suffix(".pgn"), "--level", level, "-fo", path)
    command("merge", *parts, "-o", archive)
