"""Decodes the texts of a block's edits at level `fast`, by docs/internals/notes-format.md."""

from collections.abc import Iterator
from itertools import accumulate, islice

import values
from line_fields import Lines
from number_fields import NumberList, Numbers, read_list
from reader import Block, Cursor, resolve

LAYOUT, COMMENTS, NOTES, LINES = 6, 7, 15, 16


def edit_plies(layout: Cursor) -> list[list[int]]:
    """The ply of each edit, by game."""
    _styles, _references = layout.strings(), layout.numbers()
    counts, steps = layout.numbers(), iter(layout.numbers())
    return [list(accumulate(step // 3 for step in islice(steps, count))) for count in counts]


def fill(pattern: Cursor, ply: int, numbers: Numbers, lines: Lines) -> bytes:
    lines.open = []
    text = pattern.blob()
    while pattern.at < len(pattern.data):
        branch, index, form = pattern.take(3)
        if branch:
            counts = [next(numbers.lists[index + i].numbers) for i in range(3)]
            field = lines.text(ply, branch, pattern.varint(), form, counts)
        else:
            field = numbers.text(ply, index, form)
        text += field.encode() + pattern.blob()
    return text


def note_texts(block: Block) -> Iterator[bytes]:
    column = block.columns[NOTES]
    predictors, patterns = column.byte_list(), column.strings()
    used = iter(resolve(column.numbers(), patterns, 0))
    lists = {
        4 + at // 6: NumberList(predictors[at : at + 6], read_list(column))
        for at in range(0, len(predictors), 6)
    }
    new_moves = iter(block.columns[LINES].strings() if LINES in block.columns else [])
    edits = edit_plies(block.columns[LAYOUT])
    by_game = zip(block.games, edits, values.clocks(block), values.evals(block), strict=True)
    for game, plies, clocks, evals in by_game:
        if plies:
            lines = Lines(game, next(new_moves, b""))
            numbers = Numbers(lists, clocks, evals, lines.main[0].legal.ply())
            for ply in plies:
                yield fill(Cursor(next(used) or b""), ply, numbers, lines)


def edit_texts(block: Block) -> list[bytes]:
    """The texts of all edits of a block, in order. A note's text is still a template."""
    if NOTES in block.columns:
        return list(note_texts(block))
    return block.columns[COMMENTS].strings() if COMMENTS in block.columns else []
