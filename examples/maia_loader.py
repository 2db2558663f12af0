"""A PyTorch loader for a model that predicts people's moves, in the manner of Maia.

It skips the first ten plies and moves made with under 30 seconds left, and takes equally many
positions from each band of ratings. Run it as `python examples/maia_loader.py month.p16a`.
"""

import sys
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

import p16

BANDS = [(1100, 1399), (1400, 1699), (1700, 1999)]
ROWS_PER_BAND = 128
WORDS = 1 << 14


class Moves(IterableDataset[dict[str, torch.Tensor]]):
    """Batches of boards from the mover's side. An epoch ends with the smallest band."""

    def __init__(self, archive: str, epoch: int) -> None:
        games = p16.open(archive, threads=1).find(variant="standard", no_bots=True)
        self.bands = [games.find(elo=band).positions(ply="10..", min_clock=30) for band in BANDS]
        self.epoch = epoch

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        worker = get_worker_info()
        shard, shards = (worker.id, worker.num_workers) if worker else (0, 1)
        streams = [
            band.batches(ROWS_PER_BAND, shard=shard, shards=shards, seed=self.epoch, flip=True)
            for band in self.bands
        ]
        for batches in zip(*streams, strict=False):
            if all(len(batch) == ROWS_PER_BAND for batch in batches):
                yield {
                    name: torch.from_numpy(np.concatenate([getattr(it, name) for it in batches]))
                    for name in ("planes", "word", "elo", "clock", "game", "ply")
                }


def main(archive: str) -> None:
    model = torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(18 * 8 * 8, 32),
        torch.nn.ReLU(),
        torch.nn.Linear(32, WORDS),
    )
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for epoch in range(2):
        losses = []
        for batch in DataLoader(Moves(archive, epoch), batch_size=None, num_workers=2):
            guesses = model(batch["planes"].float())
            loss = torch.nn.functional.cross_entropy(guesses, batch["word"].long())
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
