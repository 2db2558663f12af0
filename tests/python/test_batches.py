"""NumPy batches for training."""

import numpy as np
import pytest

import p16


def order(games, **options):
    return [int(number) for batch in games.batches(500, **options) for number in batch.game]


def test_arrays_hold_what_the_games_hold(mixed):
    archive = p16.open(mixed)
    games = list(archive)
    batches = list(archive.batches(1000, seed=1))
    assert [len(batch) for batch in batches] == [1000, 1000, 1000, 3]
    for batch in batches:
        assert batch.words.flags.writeable and batch.offsets[-1] == len(batch.words)
        for at, game in enumerate(games[number - 1] for number in batch.game):
            plies = slice(*batch.offsets[at : at + 2])
            assert batch.words[plies].tolist() == game.words
            np.testing.assert_allclose(batch.clocks[plies], np.array(game.clocks, float), 1e-6)
            for name, values in [("cp", batch.eval_cp), ("mate", batch.eval_mate)]:
                expected = np.array([(it or {}).get(name) for it in game.evals], float)
                np.testing.assert_array_equal(values[plies], expected)
            control = game.tags.get("TimeControl", "")
            expected = np.array(control.split("+") if "+" in control else [None] * 2, float)
            np.testing.assert_array_equal([batch.time_base[at], batch.time_increment[at]], expected)
            ratings = [game.tags.get(name, "") for name in ("WhiteElo", "BlackElo")]
            expected = [int(rating) if rating.isdigit() else 0 for rating in ratings]
            assert [batch.white_elo[at], batch.black_elo[at]] == expected
            assert ["*", "0-1", "1-0", "1/2-1/2"][batch.result[at]] == game.result
            assert batch.standard[at] == (game.number not in (2, 3))


@pytest.mark.parametrize("seed", [None, 7])
@pytest.mark.parametrize("keywords", [{}, {"result": "1-0"}, {"sample": 3}])
def test_shards_are_equal_and_hold_each_game_once(mixed, seed, keywords):
    games = p16.open(mixed).find(**keywords)
    shards = [order(games, shard=shard, shards=5, seed=seed) for shard in range(5)]
    assert sorted(sum(shards, [])) == [game.number for game in games]
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


def test_the_seed_alone_sets_the_order(mixed):
    archive = p16.open(mixed)
    assert order(archive) == list(range(1, 3004))
    assert order(archive, seed=1) == order(p16.open(mixed, threads=1), seed=1)
    assert order(archive, seed=1) != order(archive, seed=2)
    assert abs(np.corrcoef(order(archive, seed=1), order(archive))[0, 1]) < 0.1


@pytest.mark.parametrize(
    "options", [{"size": 0}, {"shard": 2, "shards": 2}, {"shards": 0}, {"seed": -1}]
)
def test_bad_options_fail_at_once(mixed, options):
    with pytest.raises(ValueError, match="must be"):
        p16.open(mixed).batches(**options)
