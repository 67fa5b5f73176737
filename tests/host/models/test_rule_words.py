"""A rule's words must be true wherever that rule is the strongest, however its terms have moved."""

import numpy as np
import pytest

from benchmarks.harness.scripted import ScriptedHost
from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ, wavelets
from fieldmouse.link import messages
from fieldmouse.soccer import Player
from fieldmouse_host.live.explanation import explain, explain_reported
from fieldmouse_host.models.rules import PAPER_TERMS, numbered_terms, tuned_terms
from fieldmouse_sim.learners.arrays import knots_of, set_values, table_of
from fieldmouse_sim.soccer.models import label
from support.bench import Bench
from support.command import run
from support.driving import PITCH, WORLD

# The knots of an input whose terms have all moved down, and of one whose terms have moved up.
DOWN, UP = (-0.5, 0, 0.15, 0.15, 0.35, 1.5), (-0.5, 0.75, 0.875, 0.875, 1, 1.5)


def moved(net, *knots):
    for i, chain in enumerate(knots):
        knots_of(net)[i] = np.array(chain) * 2**28
    assert wavelets.in_order(net.model)
    return net


def drifted_team():
    net = moved(FuzzyQ(7, 3, 5, tune_rate=0), UP, DOWN)
    table_of(net)[:] = 1
    net.label = label()
    return net


def test_the_page_calls_a_still_ball_still_and_our_corner_near_our_goal():
    net = drifted_team()
    net.best([ONE * 76 // 100, ONE // 2, 0, 0, 0, 0, 0])
    place, motion = explain(Player(net, 1))[1][0].split(", ")[:2]
    assert place == "If ball near their goal or in midfield or near our goal"
    assert motion == "still or rolling across or rolling away from their goal"


def test_the_rules_command_words_terms_where_they_lie():
    drifted_team().save("team.fm")
    first = run("rules", "team.fm", "--json")["rules"][0]["conditions"]
    assert "midfield" in first[0]
    assert "still" in first[1]


def test_terms_that_would_be_worded_alike_give_their_ranges():
    assert tuned_terms(drifted_team(), PAPER_TERMS)[0][1:] == [
        "ball near our goal (77% to 96%)",
        "ball near our goal (96% to 100%)",
    ]


def test_numbered_terms_that_have_moved_give_their_ranges():
    net = moved(FuzzyQ(1, 3, 1), UP)
    table_of(net)[:] = 1
    net.save("a.fm")
    assert [rule["conditions"] for rule in run("rules", "a.fm", "--json")["rules"]] == [
        ["input 0 is low (0% to 77%)"],
        ["input 0 is medium (77% to 96%)"],
        ["input 0 is high (96% to 100%)"],
    ]


@pytest.mark.parametrize("terms", range(1, 8))
def test_terms_that_have_not_moved_keep_their_words(terms):
    names = numbered_terms(2, terms)
    assert tuned_terms(FuzzyQ(2, terms), names) == names
    assert tuned_terms(FuzzyQ(7, 3), PAPER_TERMS) == list(map(list, PAPER_TERMS))


@pytest.mark.parametrize("seed", range(4))
def test_after_any_tuning_the_strongest_rule_is_true_of_the_state(seed):
    rng = np.random.default_rng(seed)
    net = FuzzyQ(7, 3, 5, tune_rate=1, seed=seed)
    for state in rng.integers(0, ONE, (3000, 7)):
        net.step(state, rng.integers(-4 * ONE, 4 * ONE))
    assert tuned_terms(net, PAPER_TERMS) != list(map(list, PAPER_TERMS))
    set_values(net, np.ones((3**7, 1)) * [1, 0, 0, 0, 0])  # so the strongest rule favours it most
    for level in range(50, ONE, 100):
        net.best([level] * 7)
        said = explain(Player(net, 1))[1][0].split(", ")
        true = [words[(level > ONE // 4) + (level > 3 * ONE // 4)] for words in PAPER_TERMS]
        for clause, words in zip(said, true, strict=True):
            assert words.removeprefix("ball ").removeprefix("I am ") in clause


def test_a_linked_robots_words_are_true_whatever_its_terms():
    def said(net):
        bench, host = Bench(2, net=net, learning=False), ScriptedHost()
        ((_, challenge),) = host.hear(bench.hear(host.hello()))
        bench.hear(host.join(challenge[:2]) + host.say(messages.ARM, PITCH))
        reports = host.hear(bench.hear(b"".join(host.world(WORLD) for _ in range(14))))
        return explain_reported({f[4] - 1: f[5] for _, f in reports if f[4]})[1][0]

    even = said(FuzzyQ(7, 3, 5))
    assert said(moved(FuzzyQ(7, 3, 5), *[UP] * 7)) == even
    assert said(moved(FuzzyQ(7, 3, 5), *[DOWN] * 7)) == even
