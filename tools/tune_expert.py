"""Search for the `expert` strategy's weights, and print them for strategies.py.

An evolution strategy with mirrored samples, starting from the present weights. It maximises goal
difference and territory against the strongest other strategy, in both leagues and on the range of
bodies that teams are trained on, with the tuning seeds.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from fieldmouse_sim.numerics.rng import TUNING
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.opponents.strategies import EXPERT_WEIGHTS
from fieldmouse_sim.soccer.world.conditions import randomised
from fieldmouse_sim.soccer.world.leagues import LEAGUES

OPPONENT = "always:clear"  # the strongest of the others
PAIRS = 64
SPREAD = 0.3
HALF_S = 60  # many short matches tell more than a few long ones
PER_SECOND_IN_THEIR_HALF = 0.005  # in goals, which are few in so short a match


def score(weights: np.ndarray, seed: int) -> float:
    total, table = 0.0, randomised(np.random.default_rng((TUNING, seed)))
    for league in LEAGUES.values():
        match = Match(
            replace(league, half_s=HALF_S),
            ("expert", OPPONENT),
            seed,
            stream=TUNING,
            conditions=table,
        )
        match.game.tables[0] = weights
        match.run()
        result = match.result()
        lead_s = 2 * HALF_S * (2 * result.opponent_half - 1)
        total += result.goal_difference + PER_SECOND_IN_THEIR_HALF * lead_s
    return total / len(LEAGUES)


def search(generations: int) -> np.ndarray:
    random = np.random.default_rng(0)
    weights = np.array(EXPERT_WEIGHTS)
    with ThreadPoolExecutor() as pool:
        for generation in range(generations):
            steps = SPREAD * random.normal(size=(PAIRS, *weights.shape))
            seeds = range(generation * PAIRS, (generation + 1) * PAIRS)
            above = np.array(list(pool.map(score, weights + steps, seeds)))
            below = np.array(list(pool.map(score, weights - steps, seeds)))
            gains = (above - below) / np.std(above - below)
            pace = 2.5 * (1 - generation / generations)
            weights += pace * np.tensordot(gains, steps, 1) / PAIRS
            print(f"generation {generation}: {np.mean(above + below) / 2:+.2f}", file=sys.stderr)
    return weights


if __name__ == "__main__":
    for row in search(int(sys.argv[1]) if len(sys.argv) > 1 else 20):
        print(f"    {tuple(row.round(2).tolist())},")
