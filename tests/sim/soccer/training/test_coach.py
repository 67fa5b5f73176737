import copy
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from fieldmouse import ONE
from fieldmouse.soccer import Player
from fieldmouse.soccer.player import PlayerState
from fieldmouse.soccer.scene import CLEAR, MARK
from fieldmouse_sim.learners.arrays import table_of, values_of
from fieldmouse_sim.soccer.evaluation import (
    make_team,
    play_matches,
    sharing_team,
    summarise,
    visited_states,
)
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.training.advantages import discounted_sums
from fieldmouse_sim.soccer.training.coach import Coach, CoachPlan
from fieldmouse_sim.soccer.training.policy import features
from fieldmouse_sim.soccer.training.rollout import VALUE_PER_LOGIT, collect_rollout
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import LEAGUES

MIROSOT, VSSS = LEAGUES["mirosot"], LEAGUES["vsss"]


@pytest.fixture
def coach():
    """With a team that mostly clears, and has whims."""
    coach = Coach(CoachPlan())
    coach.mean_weights[:] = np.random.default_rng(1).normal(0, 0.15, coach.mean_weights.shape)
    coach.mean_weights[0, CLEAR] = 3
    return coach


def test_the_firmware_chooses_by_the_coachs_own_logits(coach):
    match = Match(MIROSOT, (make_team(coach.model(), MIROSOT), "fixed"), 0)
    choices = collect_rollout(match)["choices"]
    choices = choices[choices["made"]]
    odds = np.exp(features(choices["state"][:, :7]) @ coach.mean_weights)
    chances = odds / odds.sum(axis=1, keepdims=True)
    assert choices["probabilities"] == pytest.approx(chances, abs=0.005)
    drawn = np.bincount(choices["action"]) / len(choices)
    assert drawn == pytest.approx(chances.mean(axis=0), abs=0.015)
    assert list(match.result().actions.values()) == pytest.approx(drawn, abs=0.06)


def test_the_transitions_add_up_to_the_referees_figures(coach):
    match = Match(MIROSOT, (make_team(coach.model(), MIROSOT), "fixed"), 1)
    transitions, result = collect_rollout(match), match.result()
    assert transitions["reward"].sum() == result.goals_for - result.goals_against
    assert transitions["last"][:-1].sum() == result.goals_for + result.goals_against > 0
    assert transitions["box_entries"].sum() == result.box_entries
    attempts, errors = (transitions["choices"][name].sum() for name in ("attempts", "errors"))
    assert errors / attempts == pytest.approx(result.action_errors, abs=0.01)


def test_a_frozen_coached_model_mostly_chooses_as_it_did_and_learns_nothing(coach):
    coach.mean_weights[0, CLEAR] = coach.mean_weights[99:] = (
        0  # whims of one or two inputs, and no habit
    )
    whole, frozen = coach.model(), coach.model()
    frozen.freeze()
    states = visited_states(whole, MIROSOT)
    choices = np.array([(whole.best(state), frozen.best(state)) for state in states])
    commonest = np.bincount(choices[:, 0]).max() / len(states)
    assert np.mean(choices[:, 0] == choices[:, 1]) > 0.7 > commonest
    table = table_of(frozen).copy()
    Match(MIROSOT, (sharing_team(frozen, MIROSOT, learning=True), "fixed"), 0).run(3000)
    assert (table_of(frozen) == table).all()


def test_a_td_error_reaches_back_through_its_own_episode_alone():
    td_errors = np.array([1, 0, 8, 0, 0, 0, 16], np.float32)
    last = np.array([0, 0, 1, 0, 0, 0, 1], bool)
    assert discounted_sums(td_errors, 0.5, last).tolist() == [3, 4, 8, 2, 4, 8, 16]


def test_a_few_rounds_take_a_team_from_nothing_to_nearly_the_experts_level():
    coach = Coach(CoachPlan(league="vsss", matches=160, seed=4))

    def margin():
        score = summarise(play_matches(coach.model(), "expert", VSSS, 20))
        return score["goals_for"] - score["goals_against"]

    coach.weights[:] = coach.mean_weights[:] = 0
    coach.weights[0, MARK] = coach.mean_weights[0, MARK] = 0.01  # or a tie would mean shooting
    assert margin() < -5
    list(coach.rounds())
    assert margin() > -2


def test_exploring_on_the_robot_does_not_disturb_a_coached_models_gaps(coach):
    def gaps_after_learning(net):
        net.configure(rate=0.1)
        net.schedule(0.5, 0.5)
        team = [Player(net.partner(), number) for number in range(5)]
        Match(MIROSOT, (team, "fixed"), 2).run()
        net.best([ONE // 2] * 7)
        values = values_of(net) / 2**20
        return values[CLEAR] - np.delete(values, CLEAR).mean()

    coach.mean_weights[1:] = 0
    coach.mean_weights[0] = 20 * np.eye(5)[CLEAR] - 20
    coached, plain = coach.model(), coach.model()
    plain.label = plain.label.replace(b'"coach"', b'"q"')
    assert gaps_after_learning(coached) == pytest.approx(20 * VALUE_PER_LOGIT, rel=0.02)
    assert gaps_after_learning(plain) != pytest.approx(20 * VALUE_PER_LOGIT, rel=0.1)


@pytest.mark.parametrize("wheels", [(0.75, 1), (1, 0.6), (1, 1)])
def test_robots_that_learn_find_how_weak_a_wheel_is(coach, wheels):
    def gains(player):
        drive = PlayerState(player.state).drive
        return drive.left_gain_q12 / ONE, drive.right_gain_q12 / ONE

    net = coach.model()
    team = [Player(copy.deepcopy(net), number, learning=number != 4) for number in range(5)]
    league = replace(MIROSOT, half_s=100)
    Match(league, (team, "fixed"), 3, conditions=Conditions(wheels=wheels)).run()
    for player in team[1:4]:
        assert gains(player) == pytest.approx(wheels, abs=0.05 * (wheels != (1, 1)))
    assert gains(team[4]) == (1, 1)


def test_self_is_the_team_as_it_is_and_as_it_was(monkeypatch):
    monkeypatch.setitem(LEAGUES, "vsss", replace(VSSS, half_s=5))
    coach = Coach(CoachPlan(league="vsss", against=("self",), matches=80))
    rounds = coach.rounds()
    selves = [coach.weights.tobytes() for _ in islice(rounds, 3)]
    met = {coach.sparring_weights(number).tobytes() for number in range(60, 120)}
    assert met >= set(selves)
    assert len(set(selves)) == 3
