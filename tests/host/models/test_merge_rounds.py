"""Playing and merging again and again counts each step once."""

import copy
from pathlib import Path

import numpy as np
import pytest

from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.lcs import Classifiers
from fieldmouse.progress import MAX_STEPS
from fieldmouse.soccer import Player
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.models.loading import league_of, read_model
from fieldmouse_host.models.shipped import locate
from fieldmouse_sim.learners.arrays import set_steps, table_of
from fieldmouse_sim.soccer.match import Match
from support.command import run

STORED = Path(__file__).parents[1] / "stored"
TEAMS = [STORED / "soccer-1.fm", locate("shipped:mirosot"), locate("shipped:vsss")]


def play(team, seed, keep="k"):
    """A minute's play, each robot on its own copy. Gives their files, and the steps of each."""
    start = read_model(team)
    league = league_of(start)
    players = [Player(copy.deepcopy(start), number) for number in range(league.robots)]
    for player in players:
        player.net.reseed(10 * seed + player.number)
    Match(league, (players, "fixed"), seed).run(3600)
    Path(keep).mkdir(exist_ok=True)
    files = [Path(keep, f"robot-{player.number}.fm") for player in players]
    for player, path in zip(players, files, strict=True):
        player.net.save(path)
    return files, [player.net.steps - start.steps for player in players]


def merge(files, *options):
    facts = run("merge", *files, "-o", "team.fm", "--force", *options, "--json")
    return facts, read_model("team.fm")


def as_released(path, steps):
    """A team with no note of a merge in its label, and a count that has grown beyond reason."""
    net = FuzzyQ.load(path)
    set_steps(net, steps)
    net.save("team.fm")


@pytest.mark.parametrize("first", TEAMS)
@pytest.mark.parametrize("old_base", [False, True])
def test_rounds_count_each_step_once_and_the_keeper_weighs_nothing(first, old_base):
    as_released(first, steps := read_model(first).steps)
    for seed in range(3):
        files, taken = play("team.fm", seed)
        run("merge", *files, "--base", "team.fm", "-o", "right.fm", "--force")
        facts, team = merge(files, *["--base", first] * old_base)
        steps += sum(taken)
        assert taken[0] == 0 < min(taken[1:])
        assert (list(facts["steps"].values()), team.steps) == (taken, steps)
        assert Path("team.fm").read_bytes() == Path("right.fm").read_bytes()


@pytest.mark.parametrize("first", TEAMS)
def test_an_old_base_is_noticed_though_no_label_tells_of_a_merge(first):
    files, _ = play(first, 0, "day-1")
    as_released(files[1], 10**6)
    files, taken = play("team.fm", 1)
    assert merge(files, "--base", first)[1].steps == 10**6 + sum(taken)
    facts, team = merge(files[1:], "--base", first)
    assert team.steps == 10**6 + max(taken)
    assert min(facts["shares"].values()) > 0.2


def test_without_the_keeper_no_robots_learning_is_lost_and_no_step_counts_twice():
    files, taken = play(TEAMS[0], 0)
    assert "--base" in run("merge", *files[1:], "-o", "said.fm")
    start, (_, first) = FuzzyQ.load(TEAMS[0]), merge(files[1:])
    assert first.steps == start.steps + max(taken)

    files, taken = play("team.fm", 1)  # from now on the label says where they began
    robots, (_, team) = [FuzzyQ.load(path) for path in files[1:]], merge(files[1:])
    assert team.steps == first.steps + sum(taken)
    changed = np.array([table_of(net) != table_of(first) for net in robots])
    for net, own in zip(robots, changed & (changed.sum(axis=0) == 1), strict=True):
        assert own.any()
        assert (table_of(team) == table_of(net))[own].all()

    files, taken = play(TEAMS[0], 2)
    assert merge(files[1:], "--base", TEAMS[0])[1].steps == start.steps + sum(taken)


@pytest.mark.parametrize("room", [0, 10, 200])
@pytest.mark.parametrize("with_base", [False, True])
def test_a_team_whose_count_is_full_recovers(room, with_base):
    as_released(TEAMS[0], MAX_STEPS - room)
    before = FuzzyQ.load("team.fm")
    facts, team = merge(play("team.fm", 0)[0], *["--base", "team.fm"] * with_base)
    assert list(facts["shares"].values()) == pytest.approx([0] + [0.25] * 4, abs=0.02)
    assert team.steps == 0
    assert (table_of(team) != table_of(before)).any()
    files, taken = play("team.fm", 1)
    assert merge(files)[1].steps == sum(taken) > 0


@pytest.mark.parametrize("learner", [FuzzyQ(1, 2), Classifiers(3)])
def test_rounds_of_any_learner_count_each_step_once(learner):
    team = learner
    for number in range(1, 5):
        for robot in range(3):
            model = copy.deepcopy(team)
            for step in range(100 + robot):
                state = (step + robot) % 8
                model.step([state * 500] if isinstance(model, FuzzyQ) else state, ONE * robot - 9)
            model.save(f"{robot}.fm")
        facts, team = merge(["0.fm", "1.fm", "2.fm"], *["--base", "first.fm"] * (number > 2))
        assert (list(facts["steps"].values()), team.steps) == ([100, 101, 102], 303 * number)
        if number == 1:
            team.save("first.fm")


def test_a_copy_of_a_model_does_not_count_again():
    files, taken = play(TEAMS[0], 0)
    Path("copy.fm").write_bytes(files[1].read_bytes())
    facts, _ = merge([*files, "copy.fm"])
    assert list(facts["steps"].values()) == [*taken, 0]


def test_models_of_different_leagues_are_refused():
    five, three = play(TEAMS[1], 0, "five")[0], play(TEAMS[2], 0, "three")[0]
    for arguments in ((five[1], three[1]), (*five, "--base", "shipped:vsss")):
        with pytest.raises(UserError, match="differ in their league: mirosot and vsss"):
            run("merge", *arguments, "-o", "mixed.fm")


def test_a_robot_that_missed_the_last_merge_does_not_undo_it():
    day_1, _ = play(TEAMS[0], 0, "day-1")
    old, (_, new) = FuzzyQ.load(day_1[0]), merge(day_1)
    files, taken = play("team.fm", 1)
    _, team = merge([day_1[0], *files[1:]])
    assert team.steps == new.steps + max(taken)
    unmet = np.all([table_of(FuzzyQ.load(path)) == table_of(new) for path in files], axis=0)
    learned, kept = (abs(table_of(one) - table_of(old))[unmet].sum() for one in (new, team))
    assert kept >= 0.75 * learned > 0


@pytest.mark.parametrize("coincidence", [False, True])
def test_models_that_learned_apart_all_count_though_one_saw_less_than_the_others(coincidence):
    taken = [3000, 3010, 3020]
    nets = [FuzzyQ(3, 7, 2, seed=seed) for seed in range(3)]
    rng = np.random.default_rng(0)
    for net, steps, reach in zip(nets, taken, (0.3, 0.5, 1), strict=True):
        for state in rng.uniform(-reach, reach, (steps, 3)):
            net.step([int(part * ONE) for part in state], int(rng.integers(ONE)))
    if coincidence:
        place = abs(table_of(nets[0])).argmax()
        table_of(nets[1])[place] = table_of(nets[0])[place]
    for number, net in enumerate(nets):
        net.save(f"{number}.fm")
    facts, team = merge(["0.fm", "1.fm", "2.fm"])
    assert (list(facts["steps"].values()), team.steps) == (taken, sum(taken))
