"""Seeded games that share their openings, and a naive explorer over them."""

import random
from collections import defaultdict
from dataclasses import dataclass

import chess

OPENINGS = [
    "",
    "e4",
    "e4 c5",
    "e4 e5 Nf3 Nc6 Bc4 Bc5",
    "e4 e5 Bc4 Bc5 Nf3 Nc6 O-O",
    "d4 Nf6 Nf3 Ng8 Ng1",
]
SPEEDS = {"15+0": "ultraBullet", "60+0": "bullet", "180+2": "blitz", "600+0": "rapid", "?": None}
BANDS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500]
WINNERS = {"1-0": "white", "0-1": "black", "1/2-1/2": None, "*": None}


@dataclass
class Game:
    number: int
    tags: dict
    sans: list
    # With castling as the king taking its rook.
    ucis: list
    # By EPD, the ply of the first visit.
    visits: dict

    def pgn(self):
        tags = "".join(f'[{name} "{value}"]\n' for name, value in self.tags.items())
        return f"{tags}\n{' '.join([*self.sans, self.tags['Result']])}\n\n"

    @property
    def ratings(self):
        return [
            int(it) if it != "?" else None for it in map(self.tags.get, ("WhiteElo", "BlackElo"))
        ]

    @property
    def band(self):
        if None in self.ratings:
            return None
        return max(start for start in BANDS if start <= sum(self.ratings) // 2)

    @property
    def speed(self):
        return SPEEDS[self.tags["TimeControl"]]

    @property
    def month(self):
        return self.tags["UTCDate"][:7].replace(".", "-")

    @property
    def mode(self):
        return self.tags["Event"].split()[0].lower()


def game(number, month):
    rng = random.Random(number)
    tags = {
        "Event": rng.choice(["Rated game", "Casual game"]),
        "Site": f"https://lichess.org/id{number:06}",
        "White": f"Player{rng.randrange(9)}",
        "Black": f"Player{rng.randrange(9)}",
        "Result": rng.choice(list(WINNERS)),
        "UTCDate": f"2024.{month:02}.{rng.randint(1, 28):02}",
        "WhiteElo": str(rng.randrange(800, 2800)),
        "BlackElo": "?" if rng.random() < 0.05 else str(rng.randrange(800, 2800)),
        "TimeControl": rng.choice(list(SPEEDS)),
    }
    board = chess.Board()
    made = Game(number, tags, [], [], {board.epd(): 0})
    for san in [*rng.choice(OPENINGS).split(), *[None] * rng.randrange(4)]:
        legal = [board.parse_san(san)] if san else sorted(board.legal_moves, key=str)
        if not legal:
            break
        move = legal[int(rng.expovariate(0.6)) % len(legal)]
        made.ucis.append(board.uci(move, chess960=True))
        made.sans.append(board.san_and_push(move))
        made.visits.setdefault(board.epd(), len(made.sans))
    return made


def results(games):
    ends = [game.tags["Result"] for game in games]
    return {"white": ends.count("1-0"), "draws": ends.count("1/2-1/2"), "black": ends.count("0-1")}


def mean(ratings):
    known = [rating for rating in ratings if rating]
    return (sum(known) + len(known) // 2) // len(known) if known else None


def listed(game):
    white, black = game.ratings
    return {
        "id": game.tags["Site"][-8:],
        "winner": WINNERS[game.tags["Result"]],
        "speed": game.speed,
        "mode": game.mode,
        "white": {"name": game.tags["White"], "rating": white},
        "black": {"name": game.tags["Black"], "rating": black},
        "year": 2024,
        "month": game.month,
    }


class Explored:
    """What is played after some moves. A game with no result is in `games` alone."""

    def __init__(self, games, play):
        board = chess.Board()
        for uci in play:
            board.push_uci(uci)
        epd = board.epd()
        self.mover = int(board.turn == chess.BLACK)
        self.games = [game for game in games if epd in game.visits]
        self.finished = [game for game in self.games if game.tags["Result"] != "*"]
        visits = [(game, game.visits[epd]) for game in self.finished]
        self.going_on = [(game, ply) for game, ply in visits if ply < len(game.ucis)]
        by_move = defaultdict(list)
        for game, ply in self.going_on:
            by_move[game.ucis[ply], game.sans[ply]].append(game)
        self.moves = sorted(by_move.items(), key=lambda item: (-len(item[1]), item[0]))

    def best(self, score, count):
        ranked = sorted(self.going_on, key=lambda it: (score(it[0]), it[0].number), reverse=True)
        return [{"uci": game.ucis[ply], **listed(game)} for game, ply in ranked[:count]]

    def top(self, count):
        return self.best(lambda game: sum(filter(None, game.ratings)), count)

    def recent(self, count):
        return self.best(lambda game: game.tags["UTCDate"], count)
