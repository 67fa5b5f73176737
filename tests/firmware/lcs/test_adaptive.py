"""With its default settings, discovery pays in mazes and under noisy rewards."""

import os
from binascii import crc32
from pathlib import Path
from statistics import median

import pytest

from fieldmouse import ONE
from fieldmouse.lcs import Classifiers
from fieldmouse.lcs.structs import MAX_COPIES, Model, Rule
from fieldmouse.modelfile import ModelError
from fieldmouse_host.models.merging import merge_models
from fieldmouse_sim.learners.arrays import as_rules
from fieldmouse_sim.learners.benchmark_problems import Maze, NoisyMultiplexer, multiplexer


def steps_over_the_fewest(maze, seed, **settings):
    lcs = Classifiers(16, 8, seed=seed, **settings)
    return maze.mean_steps_after(lcs, 3000, seed) / maze.best_steps()


def test_the_fewest_steps_go_round_walls_and_cut_corners():
    assert Maze("OOOOOO\nO***FO\nO*OOOO\nOOOOOO").best_steps() == (3 + 2 + 1 + 3) / 4


def test_random_mazes_are_learned_but_not_without_discovery():
    assert sum(steps_over_the_fewest(Maze.random(n), n) <= 1.05 for n in range(10)) >= 9
    assert steps_over_the_fewest(Maze.random(0), 0, discover_every=0) > 2


@pytest.mark.parametrize(
    ("name", "fewest"), [("woods1", 1.6875), ("maze4", 3.5), ("maze5", 4.61), ("maze6", 5.19)]
)
def test_the_standard_mazes(name, fewest):
    path = Path(os.environ.get("FIELDMOUSE_TEST_DATA", "unset"), f"mazes/{name}.txt")
    if not path.exists():
        pytest.skip(f"the mazes are not ours to ship: put mazes/{name}.txt in FIELDMOUSE_TEST_DATA")
    maze = Maze(path.read_text())
    assert maze.best_steps() == pytest.approx(fewest, abs=0.005)
    assert sum(steps_over_the_fewest(maze, seed) <= 1.05 for seed in range(10)) >= 9


@pytest.mark.parametrize(
    ("address_bits", "rules", "trials", "settings"),
    [
        (3, 800, 12_000, {"explore_final": 1}),
        (4, 2000, 48_000, {"explore_final": 1}),
        (3, 512, 100_000, {}),  # long after it has nearly stopped exploring
    ],
)
def test_noisy_multiplexers_are_learned(address_bits, rules, trials, settings):
    def share_right(seed):
        puzzle = NoisyMultiplexer(address_bits, seed)
        puzzle.teach(lcs := Classifiers(puzzle.bits, 2, rules, seed=seed, **settings), trials)
        return puzzle.share_right(lcs.best)

    assert median(map(share_right, range(3))) >= 0.99


def test_a_tenth_of_the_rewards_are_flipped():
    lessons = NoisyMultiplexer(3, 0).lessons(10_000)
    assert 900 < sum(multiplexer(message, 3) != paid for message, paid in lessons) < 1100


@pytest.mark.parametrize(("discover_every", "made"), [(10, {"0110": -1}), (0, {})])
def test_a_surprise_gets_a_rule_of_its_own_if_discovery_is_on(discover_every, made):
    lcs = Classifiers(4, 1, discover_every=discover_every, explore=0)
    lcs.add("####", 0, ONE)
    lcs.step(0b0110, 0)
    lcs.end(-ONE)
    assert {rule.condition: rule.worth for rule in [*as_rules(lcs).values()][1:]} == made


def test_a_rule_that_is_seldom_used_outlasts_the_breeding_of_others():
    lcs = Classifiers(12, 2, 64, explore_final=1)
    lcs.add("1" * 12, 1, 3 * ONE)
    for trial in range(5000):
        message = trial * 37 % 2048
        lcs.end(ONE * (lcs.step(message, 0) == multiplexer(message, 3)))
    assert "1" * 12 in {rule.condition for rule in as_rules(lcs).values()}


def test_a_pool_of_many_copies_is_saved_and_merged_whole(tmp_path):
    pools = [Classifiers(6, 2, 40, seed=seed) for seed in range(2)]
    for lcs in pools:
        for trial in range(3000):
            lcs.end(ONE * (lcs.step(trial * 37 % 64, 0) == trial & 1))
    merged, _ = merge_models(pools, None)
    merged.save(tmp_path / "merged.fm")
    loaded = Classifiers.load(tmp_path / "merged.fm")
    assert loaded.adaptive
    assert as_rules(loaded) == as_rules(merged)
    assert sum(rule.copies for rule in as_rules(loaded).values()) > loaded.capacity

    Rule(merged.model[Model.rules :]).copies = MAX_COPIES + 1
    merged.save(tmp_path / "merged.fm")
    with pytest.raises(ModelError, match="impossible"):
        Classifiers.load(tmp_path / "merged.fm")


def test_a_stored_version_1_file_goes_on_learning_as_it_did():
    lcs = Classifiers.load(Path(__file__).parents[1] / "stored/version-1-classifiers.fm")
    for trial in range(2000):
        lcs.step(trial * 37 % 64, trial * 997 % ONE)
    assert not lcs.adaptive
    assert crc32(lcs.model) == 1668979085  # of the same steps in the release that wrote it
