import numpy as np
import pytest

from fieldmouse_sim.soccer import drills
from fieldmouse_sim.soccer.training.perceptron import Perceptron
from fieldmouse_sim.soccer.training.skills import ppo


def test_a_perceptron_learns_what_no_line_can():
    random = np.random.default_rng(0)
    seen, unseen = random.uniform(-1, 1, (2, 20_000, 3)).astype(np.float32)
    network = Perceptron((3, 96, 48, 1), random)
    for _ in range(20):
        network.fit(seen, seen[:, :1] * seen[:, 1:2], random)
    errors = network.outputs(unseen)[:, 0] - unseen[:, 0] * unseen[:, 1]
    assert np.std(errors) < 0.06  # a line leaves 0.33


def test_its_parameters_are_all_that_a_perceptron_needs_to_carry_on():
    inputs = np.random.default_rng(0).uniform(-1, 1, (9000, 3)).astype(np.float32)
    first, second = (Perceptron((3, 8, 3), np.random.default_rng(seed)) for seed in (1, 2))
    first.fit(inputs, inputs**2, np.random.default_rng(3))
    second.parameters[:] = first.parameters
    for network in (first, second):
        network.fit(inputs, inputs**2, np.random.default_rng(4))
    assert (first.outputs(inputs) == second.outputs(inputs)).all()


def test_a_few_rounds_of_self_play_teach_a_robot_to_reach_the_ball(monkeypatch):
    trainer = ppo.SkillTrainer(0)
    monkeypatch.setattr(
        "fieldmouse_sim.soccer.match.skill_weights",
        lambda number: ppo.as_bytes(trainer.networks[number]),
    )
    assert drills.success_rate("wall", range(40)) == pytest.approx(0, abs=0.1)
    for _ in range(20):
        trainer.train_round(0)
    assert drills.success_rate("wall", range(40)) > 0.5
