import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.models.rules import read_rules
from fieldmouse_sim.learners.arrays import table_of
from fieldmouse_sim.soccer.training.q_learning import AveragedPlan, averaged, untrained


def test_the_model_is_left_with_the_mean_of_its_values():
    plan = AveragedPlan(league="vsss", matches=3)
    net = untrained(plan)
    tables = [table_of(net).copy() for _ in averaged(net, plan)]
    assert np.ptp(tables, axis=0).max() > 1000
    assert abs(table_of(net) - np.mean(tables, axis=0)).max() < 1


def test_rules_of_two_terms_are_read_in_soccers_words():
    net = FuzzyQ(7, 2, 5, shaping=False)
    net.label = untrained(AveragedPlan()).label
    table_of(net)[:] = np.arange(len(table_of(net)))
    rules = read_rules(net, None)
    assert {rule.conditions[1] for rule in rules} == {
        "ball near our goal or in midfield",
        "ball in midfield or near their goal",
    }
