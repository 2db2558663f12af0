"""Games as flat NumPy arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch:
    """Some games. The plies of game `i` are `offsets[i]:offsets[i + 1]` of `words` and `clocks`."""

    game: NDArray[np.int64]
    """Each game's number in its archive, from 1."""
    offsets: NDArray[np.int64]
    words: NDArray[np.uint16]
    """Moves in the `squares` layout, without marks, so each is below 16,384."""
    clocks: NDArray[np.float32]
    """The seconds left to the mover, or NaN."""
    white_elo: NDArray[np.int32]
    """0 if it is unknown."""
    black_elo: NDArray[np.int32]
    """0 if it is unknown."""
    result: NDArray[np.uint8]
    """As in a header word: 0 unknown, 1 Black won, 2 White won, 3 draw."""
    standard: NDArray[np.bool_]
    """Whether the game is standard chess from the usual position."""

    def __len__(self) -> int:
        return len(self.game)


def from_buffers(buffers: list[bytearray]) -> Batch:
    game, offsets, words, clocks, white_elo, black_elo, result, standard = buffers
    return Batch(
        game=np.frombuffer(game, np.int64),
        offsets=np.frombuffer(offsets, np.int64),
        words=np.frombuffer(words, np.uint16),
        clocks=np.frombuffer(clocks, np.float32),
        white_elo=np.frombuffer(white_elo, np.int32),
        black_elo=np.frombuffer(black_elo, np.int32),
        result=np.frombuffer(result, np.uint8),
        standard=np.frombuffer(standard, np.bool_),
    )
