"""Robots whose choices are made in Python. All else is the firmware's own player."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.fwnn.structs import Episode
from fieldmouse.soccer import Player
from fieldmouse.soccer.player import DECIDE, IDLE, PlayerState, act, perceive, sense
from fieldmouse.soccer.reward import accumulate, collect, new_goal
from fieldmouse.soccer.scene import FULL_TIME, HALTED, Scene

from ..learners.arrays import state_of
from ..numerics.records import Record, record_type
from . import game as loop
from .match import Match
from .world.leagues import TEAM


class StepInfo(NamedTuple):
    """What a robot has met in a frame. Rewards are in Q12."""

    found: int  # by `perceive`
    goal: int
    phase: int
    last_reward: int  # of an episode that a goal or full time ends
    reward: int  # if it must decide; its network's state then has the inputs


class Agent(Protocol):
    """The learning interface of `FuzzyQ`."""

    def step(self, state: np.ndarray, reward: int) -> int: ...
    def best(self, state: np.ndarray) -> int: ...
    def end(self, reward: int) -> None: ...
    def abandon(self) -> None: ...


_FOUND, _GOAL, _PHASE, _LAST_REWARD, _REWARD = range(len(StepInfo._fields))
_ROBOT = record_type(index="i8", player="i8", episode="i8")  # the last two are addresses


@compiled
def _advance(game: Record, robots: np.ndarray, infos: np.ndarray, begun: bool) -> None:
    """It stops in the middle of a frame, whose other half is played once robots have decided."""
    must_stop = False
    while not must_stop:
        if begun:
            for row, robot in enumerate(robots):
                player = PlayerState(robot.player)
                if infos[row, _FOUND] != IDLE:
                    act(player, game.weights[robot.index // TEAM, 1], 1)
                scene = player.scene
                loop.command(game, robot.index, scene.action, scene.left_mm_s, scene.right_mm_s)
            loop.run_controllers(game)
            loop.move(game)
        begun = True
        loop.observe(game)
        if loop.referee_frame(game):
            loop.place_for_restart(game, 0)
        loop.update_team_views(game)
        phase = game.referee.phase
        for row, robot in enumerate(robots):
            player = PlayerState(robot.player)
            scene, reward = player.scene, player.reward
            loop.read_team_view(game, robot.index, scene)
            found, goal = perceive(player, 1), new_goal(reward, scene)
            infos[row, _FOUND], infos[row, _GOAL], infos[row, _PHASE] = found, goal, phase
            if goal or phase == FULL_TIME:
                infos[row, _LAST_REWARD] = collect(reward, scene, goal)
            if found != IDLE:
                accumulate(reward, scene)
            if found == DECIDE:
                sense(player, Episode(robot.episode))
                infos[row, _REWARD] = collect(reward, scene, 0)
            must_stop |= goal != 0 or found == DECIDE
        must_stop |= phase in (HALTED, FULL_TIME)


class ExternalControl:
    """Takes over field robots of a new match. `players` has one for each of their indexes."""

    def __init__(self, match: Match, players: Mapping[int, Player]) -> None:
        self._match, self._players = match, players  # which keeps their buffers alive
        rows = []
        for index, player in players.items():
            match.game.controllers[index].driver = loop.EXTERNAL
            rows.append((index, player.state.ctypes.data, player.net.episode.ctypes.data))
        self._robots = np.array(rows, _ROBOT)
        self._infos, self._begun = np.zeros((len(rows), len(StepInfo._fields)), np.int64), False

    def advance(self) -> list[StepInfo]:
        """Play the actions in the scenes until a robot must decide, a goal, or a halt."""
        _advance(self._match.game, self._robots, self._infos, self._begun)
        self._begun = True
        return list(map(StepInfo._make, self._infos.tolist()))


def set_action(player: Player, action: int) -> None:
    player.state[PlayerState.scene + Scene.action] = action


def decisions(match: Match, side: int, agents: Sequence[Agent], learning: bool) -> Iterator[None]:
    """Play a new match out, yielding after each round of decisions. `agents` choose for the side's
    field players, whose own models only set their inputs, pace and reward."""
    places = range(side * TEAM + 1, side * TEAM + match.league.robots)
    players = {index: match.players[index] for index in places}
    control = ExternalControl(match, players)
    while (infos := control.advance())[0].phase != FULL_TIME:
        for player, agent, info in zip(players.values(), agents, infos, strict=True):
            if info.phase == HALTED:
                agent.abandon()
            elif info.goal:
                agent.end(info.last_reward)
            if info.found == DECIDE:
                state = state_of(player.net)
                action = agent.step(state, info.reward) if learning else agent.best(state)
                set_action(player, action)
        yield
