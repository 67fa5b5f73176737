from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer.evaluation import play_matches, summarise
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.opponents.strategies import STRATEGIES
from fieldmouse_sim.soccer.world.leagues import LEAGUES

both_leagues = pytest.mark.parametrize("league", LEAGUES.values(), ids=LEAGUES)


@both_leagues
def test_fixed_beats_random(league):
    score = summarise(play_matches("fixed", "random", league, 50))
    assert score["wins"] >= 45


@both_leagues
@pytest.mark.parametrize("other", [name for name in STRATEGIES if name != "expert"])
def test_expert_loses_to_no_other_strategy(league, other):
    score = summarise(play_matches("expert", other, league, 40))
    assert score["wins"] > score["losses"]


@both_leagues
@pytest.mark.parametrize("strategy", ["fixed", "expert"])
def test_a_strategy_against_itself_is_even_by_team_and_by_end(league, strategy):
    def margins(seed):
        match = Match(replace(league, half_s=150), (strategy, strategy), seed)
        referee = match.game.referee
        while referee.half == 0:
            match.run(20)  # less than the pause between halves
        first = np.subtract(*referee.goals)
        match.run()
        assert referee.phase == scene.FULL_TIME
        second = np.subtract(*referee.goals) - first
        return first + second, first - second, match.result().opponent_half - 0.5

    with ThreadPoolExecutor() as pool:
        samples = np.array(list(pool.map(margins, range(200))))
    assert np.all(abs(samples.mean(axis=0)) < 3 * samples.std(axis=0) / np.sqrt(len(samples)))


def test_a_seed_decides_the_match():
    def result(seed):
        return next(play_matches("random", "expert", LEAGUES["vsss"], 1, seed))

    assert result(3) == result(3) != result(4)
