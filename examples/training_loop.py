"""Fits a logistic model of who wins, from the ratings and the first ten moves.

Usage: python training_loop.py ARCHIVE
"""

import sys

import numpy as np

import p16

games = p16.open(sys.argv[1]).find(elo="1..", plies="10..", result="1-0,0-1")
word_weights, rating_weight = np.zeros(1 << 14), 0.0
for epoch in range(3):
    losses = []
    for batch in games.batches(256, seed=epoch):
        openings = batch.words[batch.offsets[:-1, None] + np.arange(10)]
        lead = (batch.white_elo - batch.black_elo) / 400
        white_won = batch.result == 2
        chance = 1 / (1 + np.exp(-word_weights[openings].sum(1) - rating_weight * lead))
        step = 0.5 * (white_won - chance) / len(batch)
        np.add.at(word_weights, openings, step[:, None])
        rating_weight += step @ lead
        losses.append(-np.log(np.where(white_won, chance, 1 - chance)).mean())
    print(f"epoch {epoch}: loss {np.mean(losses):.3f}")
