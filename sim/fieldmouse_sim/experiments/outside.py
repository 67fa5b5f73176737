"""A team whose choices are made in Python. All else is the firmware's own player."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from fieldmouse.desktop import compiled
from fieldmouse.native import ptr32
from fieldmouse.soccer import scene
from fieldmouse.soccer.inputs import measure
from fieldmouse.soccer.player import DECIDE, IDLE, act, perceive
from fieldmouse.soccer.reward import collect, new_goal, watch

from ..records import Record
from ..soccer import game as frames
from ..soccer.leagues import TEAM
from ..soccer.match import Match

# What a robot has met in a frame: a row of these for each, by its number.
FOUND, HALTED, GOAL, GOAL_REWARD, REWARD = range(5)


class Mind(Protocol):
    """The verbs of `FuzzyQ`."""

    def step(self, state: np.ndarray, reward: int) -> int: ...
    def best(self, state: np.ndarray) -> int: ...
    def end(self, reward: int) -> None: ...
    def abandon(self) -> None: ...


@compiled
def _player(seat: Record) -> tuple[ptr32, ...]:
    return (
        ptr32(seat.player[0]),
        ptr32(seat.player[1]),
        ptr32(seat.player[2]),
        ptr32(seat.player[3]),
    )


@compiled
def _play_on(game: Record, side: int, news: np.ndarray, answered: bool) -> bool:
    """Play until there is something to tell a mind. Returns whether the match goes on.

    It stops in the middle of a frame, whose other half is played once the minds have `answered`.
    """
    while True:
        if answered:
            for number in range(1, len(news)):
                player = _player(game.seats[side * TEAM + number])
                if news[number, FOUND] != IDLE:
                    act(player, 1)
                view = player[0]
                wheels = view[scene.LEFT_MM_S], view[scene.RIGHT_MM_S]
                frames.command(game, side * TEAM + number, view[scene.ACTION], *wheels)
            frames.think(game)
            frames.move(game)
            if game.referee.phase == scene.FULL_TIME:
                return False
        answered, telling = True, False
        frames.observe(game)
        if frames.referee_frame(game):
            frames.set_down(game, 0)
        frames.brief_teams(game)
        for number in range(1, len(news)):
            seat = game.seats[side * TEAM + number]
            player = _player(seat)
            view, tally, briefing = player[0], player[2], ptr32(game.briefings[side])
            for word in range(scene.WORLD, scene.WORLD + scene.WORLD_WORDS):
                view[word] = briefing[word]
            found, goal = perceive(player, 1), new_goal(tally, view)
            halted = view[scene.PHASE] == scene.HALTED or view[scene.PHASE] == scene.FULL_TIME
            news[number, FOUND], news[number, HALTED], news[number, GOAL] = found, halted, goal
            if goal and not halted:
                news[number, GOAL_REWARD] = collect(tally, view, goal)
            if found != IDLE:
                watch(tally, view)
            if found == DECIDE:
                measure(view, ptr32(seat.net[3]))
                news[number, REWARD] = collect(tally, view, 0)
            telling |= halted or goal != 0 or found == DECIDE
        if telling:
            return True


def decisions(match: Match, side: int, minds: Sequence[Mind], learning: bool) -> Iterator[None]:
    """Play a new match out, yielding after each round of decisions. `minds` choose for the side's
    field players, whose own models only set their pace and reward."""
    places = range(side * TEAM + 1, side * TEAM + match.league.robots)
    players = [match.players[index] for index in places]
    for index in places:
        match.game.seats[index].driver = frames.OUTSIDE
    news = np.zeros((match.league.robots, 5), np.int64)
    answered = False
    while _play_on(match.game, side, news, answered):
        answered = True
        for player, mind, told in zip(players, minds, news[1:].tolist(), strict=True):
            if told[HALTED]:
                mind.abandon()
            elif told[GOAL]:
                mind.end(told[GOAL_REWARD])
            if told[FOUND] == DECIDE:
                state = player.net.buffers[3]
                action = mind.step(state, told[REWARD]) if learning else mind.best(state)
                player.scene[scene.ACTION] = action
        yield
