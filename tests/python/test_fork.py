"""Iterators that were made before a fork go on in the child, and in the parent."""

import multiprocessing

import pyarrow as pa
import pytest

import p16

ITERATORS = {
    "games": lambda games: (game.number for game in games),
    "batches": lambda games: (it.game.tolist() for it in games.batches(100, seed=1)),
    "planes": lambda games: (it.word.tobytes() for it in games.positions().batches(seed=1)),
    "table": lambda games: columns(games.table("game")),
    "positions": lambda games: columns(games.positions(columns="word")),
}


def columns(table):
    return (it.column(0).to_pylist() for it in pa.RecordBatchReader.from_stream(table))


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("taken", [0, 2])
@pytest.mark.parametrize("kind", ITERATORS)
def test_an_iterator_goes_on_in_both_processes(mixed, copies, kind, taken):
    games = p16.find(copies(mixed, 4), threads=2, result="1-0")
    expected = list(ITERATORS[kind](games))[taken:]
    items = ITERATORS[kind](games)
    for _ in range(taken):
        next(items)

    def finish():
        assert list(items) == expected

    child = multiprocessing.get_context("fork").Process(target=finish)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
    finish()
