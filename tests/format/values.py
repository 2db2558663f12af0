"""Decodes the columns `clocks` and `evals`, from which numbers in notes are predicted."""

from collections.abc import Iterator

from reader import Block, Cursor, zigzag

CLOCKS, EVALS = 4, 5
Values = dict[int, int]  # A game's values, by the plies that have one.


def smalls(column: Cursor) -> Iterator[int]:
    small, extra = column.byte_list(), iter(column.numbers())
    return (byte + next(extra) if byte == 255 else byte for byte in small)


def clocks(block: Block) -> list[Values]:
    """The clocks by game, in milliseconds."""
    games: list[Values] = [{} for _ in block.games]
    if not (column := block.columns.get(CLOCKS)):
        return games
    kinds, firsts, increments, gains = (iter(column.numbers()) for _ in range(4))
    lists = [smalls(column) for _ in range(5)]
    for game, values, kind in zip(block.games, games, kinds, strict=True):
        if not kind:
            continue
        expected, increment = [next(firsts)] * 2, next(increments)
        for ply in range(len(game.moves)):
            if n := next(lists[(kind - 1) % 5]):
                clock = expected[ply % 2] - (zigzag(next(gains)) if n == 1 else n - 2)
                expected[ply % 2] = clock + increment
                values[ply] = clock * (1000, 100, 10, 1)[(kind - 1) // 5]
    return games


def evals(block: Block) -> list[Values]:
    """The evaluations by game, in the thousandths of list 2."""
    games: list[Values] = [{} for _ in block.games]
    if not (column := block.columns.get(EVALS)):
        return games
    flags, changes, mates = column.numbers(), smalls(column), smalls(column)
    for game, values, flag in zip(block.games, games, flags, strict=True):
        centipawns = mate = 0
        for ply in range(len(game.moves) if flag else 0):
            n, sign = next(changes), -1 if ply % 2 else 1
            if n == 1:
                mate += sign * zigzag(next(mates))
                values[ply] = 1000 * abs(mate)
            elif n:
                centipawns += sign * zigzag(n - 2)
                values[ply] = 10 * centipawns
    return games
