"""One robot of a simulated team, as a Gymnasium environment."""

import json
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from fieldmouse import ONE
from fieldmouse.desktop import compiled
from fieldmouse.fixed import whole_number
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.native import object, ptr32
from fieldmouse.soccer import REWARDS, SKILLS, Player, scene
from fieldmouse.soccer.inputs import INPUTS, measure
from fieldmouse.soccer.player import DECIDE, DEFAULT_PERIOD_FRAMES, IDLE, act, perceive
from fieldmouse.soccer.reward import collect, new_goal, watch

from ..records import Record
from ..soccer import game as frames
from ..soccer.leagues import LEAGUES, TEAM
from ..soccer.match import Match


@compiled
def _play_on(
    game: Record, index: int, player: object, state: np.ndarray, decided: bool
) -> tuple[int, int]:
    """Play until the robot must decide, a goal, or full time. Returns the reward, and any goal.

    It stops in the middle of a frame, whose other half is played once the robot has `decided`.
    """
    view, tally = ptr32(player[0]), player[2]
    active = decided
    while True:
        if decided:
            if active:
                act(player, 1)
            wheels = view[scene.LEFT_MM_S], view[scene.RIGHT_MM_S]
            frames.command(game, index, view[scene.ACTION], *wheels)
            frames.think(game)
            frames.move(game)
        decided = True
        frames.observe(game)
        if frames.referee_frame(game):
            frames.set_down(game, 0)
        frames.brief_teams(game)
        for word in range(scene.WORLD, scene.WORLD + scene.WORLD_WORDS):
            view[word] = game.briefings[index // TEAM, word]
        found = perceive(player, 1)
        goal = new_goal(tally, view)
        if goal or game.referee.phase == scene.FULL_TIME:
            return collect(tally, view, goal), goal
        active = found != IDLE
        if active:
            watch(tally, view)
        if found == DECIDE:
            measure(view, state)
            return collect(tally, view, 0), 0


class Soccer(gymnasium.Env):
    """It sees what a learning player sees, and chooses its skills, from a kick-off to a goal."""

    def __init__(
        self,
        league: str = "mirosot",
        number: int = 2,
        mates: str = "fixed",
        against: str = "fixed",
        reward: str = REWARDS[0],
        period_frames: int = DEFAULT_PERIOD_FRAMES,
    ) -> None:
        if league not in LEAGUES:
            raise ValueError(f"{league!r} is not one of {', '.join(LEAGUES)}")
        self.observation_space = Box(0, 1, (INPUTS,), np.float32)
        self.action_space = Discrete(len(SKILLS))
        self._league, self._teams = LEAGUES[league], (mates, against)
        self._number = whole_number("number", number, 1, self._league.robots - 1)
        self._net = FuzzyQ(INPUTS, 1, len(SKILLS))  # only to tell the player its pace and reward
        label = {"task": "soccer", "reward": reward, "period_frames": period_frames}
        self._net.label = json.dumps(label).encode()
        self._state = np.zeros(INPUTS, np.int32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        side, match_seed = divmod(int(self.np_random.integers(2 << 32)), 1 << 32)
        ours, theirs = self._teams
        self.match = Match(self._league, (theirs, ours) if side else (ours, theirs), match_seed)
        self._index = side * TEAM + self._number
        self._player = Player(self._net, self._number)
        self._player.scene[:] = self.match.players[self._index].scene
        self.match.game.seats[self._index].driver = frames.OUTSIDE
        return self._play(decided=False)[0], {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self._player.scene[scene.ACTION] = whole_number("action", action, 0, len(SKILLS) - 1)
        seen, reward, goal = self._play(decided=True)
        full_time = bool(self.match.game.referee.phase == scene.FULL_TIME)
        return seen, reward, goal != 0, full_time and not goal, {"goal": goal}

    def _play(self, decided: bool) -> tuple[np.ndarray, float, int]:
        robot = self._index, self._player.buffers, self._state
        reward_q12, goal = _play_on(self.match.game, *robot, decided)
        return self._state.astype(np.float32) / ONE, reward_q12 / ONE, goal
