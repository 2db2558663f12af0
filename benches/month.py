"""Packs a synthetic month of 90 million games through a pipe, and runs the other commands on it.

It prints a Markdown table, beside the same for a tenth of the games, so that it shows whatever
grows faster than the input. The jobs that take minutes run on the tenth alone.
"""

import json
import os

from pairs import Command, Setup, Usage, measure_usage, run

GAMES = 90_000_000
SLOW_COMMANDS = {"stats", "book", "export"}


def usages(setup: Setup, games: int) -> dict[str, Usage]:
    p16 = setup.p16
    archive = setup.folder / "month.p16a"
    month: Command = [setup.folder / "month", setup.dump, str(games)]
    found = {"`pack` from a pipe": measure_usage([p16, "pack", "-qf", "-", "-o", archive], month)}
    info = json.loads(run(p16, "info", "--json", archive))
    if (info["games"], info["problem_games"]) != (games, 0):
        raise SystemExit(f"{games} games were packed as {info}")
    sizes = f"{info['source_bytes'] / 1e9:.1f} GB of text in {info['archive_bytes'] / 1e9:.2f} GB"
    print(f"{games:,} games: {info['plies']:,} plies, {sizes}.\n", flush=True)
    if games < GAMES:
        verify: Command = [p16, "verify", "-q", archive, "--against", "-"]
        found["`verify --against` a pipe"] = measure_usage(verify, month)
    last = json.loads(run(p16, "get", "--json", archive, str(games)))["tags"]
    jobs: dict[str, Command] = {
        "`info`": ["info"],
        "`get` of the last game": ["get", str(games)],
        "`get --id` of the last game": ["get", "--id", last["Site"]],
        "`find --player`": ["find", "--player", last["White"]],
        "`find --material --count`": ["find", "--material", "KRPkr", "--count"],
        "`find --sample 1000`": ["find", "--sample", "1000"],
        "`find --unique --count`": ["find", "--unique", "--count"],
        "`explore` after `1. e4 c5`": ["explore", "--moves", "1. e4 c5"],
        "`stats --by player`": ["stats", "--by", "player", "--json"],
        "`book`": ["book", "-fo", setup.folder / "month.bin"],
        "`export`, all columns": ["export", "-o", os.devnull],
        "`merge`": ["merge", "-o", os.devnull],
    }
    for name, (command, *rest) in jobs.items():
        if games < GAMES or command not in SLOW_COMMANDS:
            found[name] = measure_usage([p16, command, "-q", archive, *rest])
    archive.unlink()
    return found


def main() -> None:
    setup = Setup.from_arguments(__doc__)
    tenth = usages(setup, GAMES // 10)
    whole = usages(setup, GAMES)
    print("| job | a tenth: seconds | MB | a month: seconds | MB |")
    print("| --- | --- | --- | --- | --- |")
    for name in tenth:
        both = tenth[name], whole.get(name)
        cells = [f"{it.seconds:.3g} | {it.megabytes:.0f}" if it else " | " for it in both]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
