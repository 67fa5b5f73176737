"""An environment that is written wrongly gets one line that says what to change."""

import sys
from pathlib import Path

import gymnasium
import pytest

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.models.names import action_names
from fieldmouse_sim.learners.arrays import table_of
from support.command import run

pytestmark = pytest.mark.filterwarnings("error")

MODULE = """import gymnasium
import numpy as np
class Slide(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-9, 9, (2,))
    action_space = gymnasium.spaces.Discrete(2)
    def reset(self, *, seed=None, options=None):
        self.place = np.float32([2, 0])
        return self.place, {}
    def step(self, action):
        self.place = self.place + np.float32([action - 0.5, 0])
        return self.place, -abs(float(self.place[0])), False, False, {}
gymnasium.register("Slide-v0", Slide, max_episode_steps=9)
"""
REWARD = "-abs(float(self.place[0]))"


@pytest.fixture
def train(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def train(right="", wrong=""):
        assert right in MODULE
        Path("slide.py").write_text(MODULE.replace(right, wrong))
        briefly = ("--learner", "q", "--attempts", 1, "--steps", 100, "--trials", 1, "--force")
        try:
            run("train", "gym:slide:Slide-v0", "-o", "a.fm", *briefly)
        finally:
            sys.modules.pop("slide", None)
            gymnasium.registry.pop("Slide-v0", None)
        return FuzzyQ.load("a.fm")

    return train


def test_a_reward_in_an_array_teaches_what_the_number_does(train):
    plain, boxed = train(), train(REWARD, "-abs(self.place[:1])")
    assert table_of(plain).any()
    assert table_of(plain).tolist() == table_of(boxed).tolist()


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        (
            ", *, seed=None, options=None",
            "",
            r"Define `reset\(self, \*, seed=None, options=None\)`",
        ),
        (", options=None", "", "Define `reset"),
        ("return self.place, {}", "return self.place", "`reset` of .* must return `observation, "),
        ("return self.place, {}", "return 2.0, 0.0", "`reset` of .* must return"),
        ("False, False", "False", "`step` of .* must return five things"),
        (REWARD, "self.place", "as its reward, which must be one number"),
        (REWARD, "None", "None as its reward"),
        ("False, False", "self.place > 0, False", "as its `terminated`"),
        ("self.place, -abs", "self.place[0], -abs", "observation, which must be 2 numbers"),
        ("self.place, -abs", "{'x': 1}, -abs", "observation, which must be 2 numbers"),
        ("def step(self, action):", "def step(self, action)", "slide.py, line 9: expected ':'"),
        ("import numpy as np", "import numpy as np; nq", "slide.py, line 2: NameError"),
        ("action - 0.5", "1 // 0", "in `step`: .*slide.py, line 10: ZeroDivisionError"),
        ("[2, 0]", "['a', 0]", "in `reset`: .*slide.py, line 7: ValueError"),
        ("    action_space =", "    actions =", "action_space"),
    ],
)
def test_a_mistake_is_told_in_one_line(train, right, wrong, advice):
    with pytest.raises(UserError, match=advice) as refusal:
        train(right, wrong)
    assert "\n" not in str(refusal.value)
    assert [path.name for path in Path().iterdir()] == ["slide.py"]


@pytest.mark.parametrize("name", ["gym:Slide-v0", "gym:slide.py:Slide-v0"])
def test_an_environment_of_ones_own_that_is_named_wrongly_is_told_how_to_name_it(name):
    with pytest.raises(UserError, match="name it as gym:heater:Heater-v0"):
        run("train", name, "-o", "a.fm")


def test_rules_give_a_level_that_happens_to_equal_its_actions_number():
    net = FuzzyQ(1)
    net.label = b'{"task": "gym", "version": 2, "actions": [[0], [250000000]]}'
    assert action_names(net) == ["action 0 (0)", "action 1 (0.25)"]
