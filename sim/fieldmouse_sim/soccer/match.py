"""Setting up a simulated match, playing it, and reading its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fieldmouse.soccer import SKILLS, Player
from fieldmouse.soccer.player import skill_weights

from ..numerics.records import Record, new_record
from ..numerics.rng import EVALUATION, derive_seed
from ..storage.user_code import is_user_code
from . import game
from .models import placeholder_model
from .opponents.line_ups import table_for
from .opponents.strategies import PERIOD_FRAMES, STRATEGIES, TABLES
from .programs.hooks import Program
from .programs.names import PROGRAMS, program_of
from .programs.python import PythonReward
from .rules.referee import PENALTY
from .team_view import set_body, set_pitch
from .world.conditions import NOMINAL, Conditions
from .world.leagues import BALL, TEAM, League
from .world.physics import add_body

# A strategy or program by name, a program, or players in number order. None is driven externally.
Team: TypeAlias = str | Program | Sequence[Player | None] | None

_BUILT_IN = placeholder_model(period_frames=PERIOD_FRAMES)


@dataclass(frozen=True)
class Result:
    """One team's figures for one match, as docs/soccer.md defines them."""

    goals_for: int
    goals_against: int
    box_entries: int
    penalties_conceded: int
    possession: float
    opponent_half: float
    action_errors: float
    passes: int
    passes_arrived: int
    by_wall: float
    actions: dict[str, float]

    @property
    def goal_difference(self) -> int:
        return self.goals_for - self.goals_against


def match_seed(series_seed: int, number: int) -> int:
    """The seed of one match in a series."""
    return (series_seed << 32) + number


class Match:
    """Team 0 kicks off, and attacks +x in the first half unless the ends are swapped."""

    def __init__(
        self,
        league: League,
        teams: tuple[Team, Team],
        seed: int,
        *,
        stream: int = EVALUATION,
        conditions: Conditions = NOMINAL,
        swapped: bool = False,
    ) -> None:
        self.league, self.conditions = league, conditions
        self.game = new_record(game.GAME)
        self.game.rules = league.record()
        self.game.referee.swapped = swapped
        self.game.rng[0] = derive_seed(stream, seed)
        self.game.weights = [np.frombuffer(skill_weights(number), np.uint8) for number in (0, 1)]
        add_body(self.game.bodies, BALL)
        self.players: dict[int, Player] = {}
        self._pinned: list[object] = []  # keeps alive the buffers that the controllers point to
        self._seed = derive_seed(stream, seed, 1)  # for programs
        for side, team in enumerate(teams):
            if program := program_of(team):
                self._start(program, self.game.programs[side], side)
            for number in range(league.robots):
                self._add_robot(side * TEAM + number, program or team)
        conditions.apply(self.game)
        game.kick_off(self.game)

    def _start(self, program: Program, hook: Record, side: int) -> None:
        body = self.conditions.bodies[side]
        self._pinned.append(program.start(hook, self.league, body, self._seed + side))

    def add_reward(self, reward: str, period_frames: int, side: int = 0) -> None:
        """Have a team paid by this reward, if it is one in Python. Players reckon the others."""
        if is_user_code(reward):
            self.game.rewards[side].period_frames = period_frames
            self._start(PythonReward(reward), self.game.rewards[side], side)

    def _add_robot(self, index: int, team: Team) -> None:
        body = self.conditions.bodies[index // TEAM]
        add_body(self.game.bodies, index, body)
        controller = self.game.controllers[index]
        if isinstance(team, str):
            if team not in STRATEGIES:
                raise ValueError(f"{team!r} is not one of {', '.join((*STRATEGIES, *PROGRAMS))}")
            controller.driver = STRATEGIES.index(team)
            if team in TABLES:
                table = table_for(team, self.league.robots)
                rows, columns = np.shape(table)
                self.game.tables[index // TEAM, :rows, :columns] = table
            player = Player(_BUILT_IN, index % TEAM)
        elif isinstance(team, Program):
            controller.driver, player = game.PROGRAM, Player(_BUILT_IN, index % TEAM)
        elif team and (player := team[index % TEAM]):
            controller.driver = game.LEARNER
        else:
            controller.driver = game.EXTERNAL
            return
        set_pitch(player, self.league)
        set_body(player, body)
        buffers = player.state, player.net.model, player.net.episode
        addresses = [buffer.ctypes.data for buffer in buffers]
        controller.player, controller.model, controller.episode = addresses
        if controller.driver != game.PROGRAM:
            self.players[index] = player
        self._pinned += buffers

    def run(self, frames: int = 1 << 62) -> bool:
        """Play on, by default to the end. Returns whether there is more to play."""
        return game.run(self.game, frames)

    def command(self, index: int, action: int, left_mm_s: int, right_mm_s: int) -> None:
        """Move a robot that is driven externally."""
        game.command(self.game, index, action, left_mm_s, right_mm_s)

    def snapshot(self) -> np.record:
        shot = new_record(game.SNAPSHOT)
        game.take_snapshot(self.game, shot)
        return shot

    def result(self, team: int = 0) -> Result:
        totals, referee = self.game.totals, self.game.referee

        def share(part: int, whole: int, of_nothing: float) -> float:
            return float(part / whole) if whole else of_nothing

        has_skills = self.game.controllers[team * TEAM].driver != game.PROGRAM
        action_frames = totals.action_frames[team] * has_skills
        return Result(
            goals_for=int(referee.goals[team]),
            goals_against=int(referee.goals[1 - team]),
            box_entries=int(totals.box_entries[team]),
            penalties_conceded=int(referee.calls[PENALTY, 1 - team]),
            possession=share(totals.possession_frames[team], totals.possession_frames.sum(), 0.5),
            opponent_half=share(
                totals.opponent_half_frames[team], totals.opponent_half_frames.sum(), 0.5
            ),
            action_errors=share(totals.errors[team], totals.attempts[team], 0.0),
            passes=int(totals.passes[team]),
            passes_arrived=int(totals.passes_arrived[team]),
            by_wall=share(totals.wall_frames, referee.played_frames, 0.0),
            actions={
                skill: share(frames, action_frames.sum(), 0.0)
                for skill, frames in zip(SKILLS, action_frames, strict=True)
            },
        )
