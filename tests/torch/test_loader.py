"""Batches under the DataLoader of PyTorch, which .ci/python installs for these tests."""

import re
import runpy
import shutil
from collections import Counter
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

import p16

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(ROOT / "examples/maia_loader.py")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("torch") / "sample.p16a"
    p16.pack(ROOT / "data/sample.pgn.zst", path)
    return str(path)


def load(dataset, start_method="fork"):
    options = {"num_workers": 2, "multiprocessing_context": start_method, "timeout": 120}
    return list(DataLoader(dataset, batch_size=None, **options))


def rows(batches):
    return Counter(
        (int(game), int(ply), bytes(planes.flatten().tolist()))
        for games, plies, boards in batches
        for game, ply, planes in zip(games, plies, boards, strict=True)
    )


class Sharded(IterableDataset):
    def __init__(self, positions):
        self.positions = positions

    def __iter__(self):
        worker = get_worker_info()
        share = {"shard": worker.id, "shards": worker.num_workers} if worker else {}
        return ((it.game, it.ply, it.planes) for it in self.positions.batches(seed=1, **share))


class Started(IterableDataset):
    """Its iterator is made before the workers are."""

    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return (game.number for game in self.items)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_workers_give_each_row_once(archive, start_method):
    dataset = Sharded(p16.open(archive, threads=2).find(elo="1200..").positions(ply=(20, 22)))
    expected = rows(dataset)
    assert len(expected) > 3000 and rows(load(dataset, start_method)) == expected


def test_an_iterator_from_before_the_fork_runs_in_each_worker(archive, tmp_path):
    copies = [shutil.copy(archive, tmp_path / f"{number}.p16a") for number in range(3)]
    games = p16.find(copies, threads=2, played="*=Q")
    assert sorted(load(Started(iter(games)))) == sorted(2 * [game.number for game in games])


def test_the_example_balances_ratings_and_skips_openings_and_low_clocks(archive):
    batches = load(EXAMPLE["Moves"](archive, 0))
    assert len(batches) > 10
    for batch in batches:
        counts = [
            ((low <= batch["elo"]) & (batch["elo"] <= high)).sum() for low, high in EXAMPLE["BANDS"]
        ]
        assert counts == [128] * 3
        assert batch["ply"].min() >= 10 and not (batch["clock"] < 30).any()
        assert batch["planes"][:, 12].all()


def test_the_example_learns(archive, capsys):
    torch.manual_seed(0)
    EXAMPLE["main"](archive)
    first, second = map(float, re.findall(r"loss (\S+)", capsys.readouterr().out))
    assert second < first
