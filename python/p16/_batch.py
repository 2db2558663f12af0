"""Games and positions as NumPy arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._arguments import checked_u64, integer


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
    eval_cp: NDArray[np.float32]
    """For each ply, the centipawns after it from White's side, or NaN."""
    eval_mate: NDArray[np.float32]
    """For each ply, the moves until mate after it, negative if Black gives it, or NaN."""
    time_base: NDArray[np.float32]
    """The time control's seconds. NaN if it is unknown or has periods."""
    time_increment: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.game)


@dataclass(frozen=True, eq=False, kw_only=True)
class PositionBatch:
    """Some positions, each with the move that was played in it."""

    planes: NDArray[np.uint8]
    """N x 18 x 8 x 8, by rank and then file: White's P N B R Q K, Black's, White to move,
    castling K Q k q, and the square on which a pawn may take en passant."""
    word: NDArray[np.uint16]
    """The move in the `squares` layout, below 16,384. In a last position it is a null move."""
    elo: NDArray[np.int32]
    """The mover's rating, or 0."""
    opponent_elo: NDArray[np.int32]
    """0 if it is unknown."""
    clock: NDArray[np.float32]
    """The mover's seconds before the move, or NaN."""
    eval_cp: NDArray[np.float32]
    """Centipawns before the move, from White's side, or NaN."""
    result: NDArray[np.uint8]
    """0 unknown, 1 Black won, 2 White won, 3 draw."""
    game: NDArray[np.int64]
    """The game's number in its archive, from 1."""
    ply: NDArray[np.int32]
    turn: NDArray[np.bool_]
    """Whether White is to move. `flip` leaves it as it is, like `result` and `eval_cp`."""

    def __len__(self) -> int:
        return len(self.game)


def game_batch(buffers: list[bytearray]) -> Batch:
    game, offsets, words, clocks, white_elo, black_elo, result, standard, *rest = buffers
    eval_cp, eval_mate, time_base, time_increment = rest
    return Batch(
        game=np.frombuffer(game, np.int64),
        offsets=np.frombuffer(offsets, np.int64),
        words=np.frombuffer(words, np.uint16),
        clocks=np.frombuffer(clocks, np.float32),
        white_elo=np.frombuffer(white_elo, np.int32),
        black_elo=np.frombuffer(black_elo, np.int32),
        result=np.frombuffer(result, np.uint8),
        standard=np.frombuffer(standard, np.bool_),
        eval_cp=np.frombuffer(eval_cp, np.float32),
        eval_mate=np.frombuffer(eval_mate, np.float32),
        time_base=np.frombuffer(time_base, np.float32),
        time_increment=np.frombuffer(time_increment, np.float32),
    )


def position_batch(buffers: list[bytearray]) -> PositionBatch:
    planes, word, elo, opponent_elo, clock, eval_cp, result, game, ply, turn = buffers
    return PositionBatch(
        planes=np.frombuffer(planes, np.uint8).reshape(-1, 18, 8, 8),
        word=np.frombuffer(word, np.uint16),
        elo=np.frombuffer(elo, np.int32),
        opponent_elo=np.frombuffer(opponent_elo, np.int32),
        clock=np.frombuffer(clock, np.float32),
        eval_cp=np.frombuffer(eval_cp, np.float32),
        result=np.frombuffer(result, np.uint8),
        game=np.frombuffer(game, np.int64),
        ply=np.frombuffer(ply, np.int32),
        turn=np.frombuffer(turn, np.bool_),
    )


def checked_share(size: int, shard: int, shards: int, seed: int | None) -> dict[str, int | None]:
    """The arguments that both kinds of `batches` take, as the extension wants them."""
    if integer("size", size) < 1:
        raise ValueError(f"size must be at least 1, and is {size}")
    if not 0 <= integer("shard", shard) < integer("shards", shards):
        raise ValueError(f"shard must be from 0 to shards - 1, and is {shard} of {shards}")
    seed = None if seed is None else checked_u64("seed", seed)
    return {"shard": shard, "shards": shards, "seed": seed}
