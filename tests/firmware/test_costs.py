"""Counts of instructions and bytes are exact, so a change that costs more is caught here."""

import json
from array import array

import numpy as np

import bench_board
from bench_board import random_net, random_states, usual_steps
from fieldmouse import ONE
from float_step import FloatQ


def test_no_board_figure_has_grown_by_more_than_5_per_cent(firmware):
    """If the growth is meant, `python tools/bench_board.py --record` writes the new figures."""
    recorded, now = json.loads(bench_board.RECORD.read_text()), bench_board.guarded(firmware)
    assert now.keys() == recorded.keys()
    grown = {name: (was, now[name]) for name, was in recorded.items() if now[name] > 1.05 * was}
    assert not grown
    assert now["FuzzyQ.step, worst"] <= 70_000


def test_a_step_grows_no_faster_than_its_job(firmware):
    def cost(*shape, trace_steps=1):
        return max(usual_steps(firmware, random_net(0, *shape, trace_steps=trace_steps), 0, 1))

    small = cost(4, 3, 1)
    assert cost(4, 6, 1) < 1.05 * small  # 16 times the rules, of which no more fire
    assert small < cost(8, 2, 1) < 10 * small  # 16 times as many fire
    assert small < cost(4, 3, 10, trace_steps=10) < 10 * small
    few, many = (
        np.mean(bench_board.usual_classifier_steps(firmware, "accuracy", rules=rules, count=8))
        for rules in (50, 500)
    )
    assert few < many < 10 * few


def test_the_baseline_in_floats_does_the_same_work():
    net = random_net(1, 4, 3, 3, trace_steps=4, rate=0.1, tune_rate=0.001, explore=0)
    first = net.buffers[1].reshape(4, -1) / 2**28
    floats = FloatQ(array("f", net.buffers[2][:-1] / 2**22), first.tolist(), 4, net.settings())
    for state in random_states(net, 1, 30):
        assert floats.step((state / ONE).tolist(), 0.25) == net.step(state, ONE // 4)
    assert np.allclose(floats.table, net.buffers[2][:-1] / 2**22, atol=0.001)
    knots = net.buffers[1].reshape(4, -1) / 2**28
    assert abs(floats.knots - knots).max() < 0.02 * abs(knots - first).max()
