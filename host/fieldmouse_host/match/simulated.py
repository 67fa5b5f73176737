"""Our simulator as a table: the host learns of it only through a camera, as of a real one."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from math import ceil
from typing import Any

import numpy as np

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer import game as simulator
from fieldmouse_sim.soccer.match import Match, Team
from fieldmouse_sim.soccer.rules.referee import attack_sign
from fieldmouse_sim.soccer.world.leagues import BALL, BALL_RADIUS_M, FRAME_HZ, TEAM

from ..common.sighting import Sighting
from .backends import Backend
from .pacing import Frames

# From every body's true x, y and heading, and the time.
Camera = Callable[[np.ndarray, float], Sighting]


class SimulatedBackend(Backend):
    """The opponents have the simulator's own camera, and are set down for restarts. The table
    keeps its own score, from where the ball truly is."""

    live = False
    settle_s = 0.25

    def __init__(
        self, match: Match, opponents: Team, seed: int, delay_frames: int | None = None
    ) -> None:
        conditions, swapped = match.conditions, match.game.referee.swapped
        self.world = Match(
            match.league, (None, opponents), seed, conditions=conditions, swapped=swapped
        )
        self._body = conditions.bodies[0]
        delay_frames = self._body.delay_frames if delay_frames is None else delay_frames
        self.goals = [0, 0]
        self._host = match.game
        self._delayed_poses: deque[np.ndarray] = deque(maxlen=delay_frames + 1)
        self._in_goal = False
        self._unseen_goals: deque[int | None] = deque(maxlen=delay_frames)
        self._given = 0

    def sightings(self, camera: Camera) -> Iterator[Sighting]:
        for frame in count():
            simulator.observe(self.world.game)
            self._delayed_poses.append(self.world.snapshot().poses)
            yield camera(self._delayed_poses[0], frame / FRAME_HZ)

    def exposed(self, frames: Frames) -> Frames:
        """With nothing in the frames that fall between a slow camera's pictures."""
        pictures = self._body.frames_per_second / FRAME_HZ
        for number, frame in enumerate(frames):
            yield frame if ceil((number + 1) * pictures) > ceil(number * pictures) else []

    def drive(self) -> None:
        world, host = self.world.game, self._host
        playing = host.team_views[0, scene.World.phase] == scene.PLAYING
        world.referee = host.referee
        simulator.update_team_views(world)
        if not playing:
            world.team_views[1, scene.World.phase] = scene.HALTED
        simulator.run_controllers(world)
        for wheel in ("left", "right"):
            world.bodies[wheel][:TEAM] = host.bodies[wheel][:TEAM]
        simulator.move(world)
        self._keep_score(playing)

    def set_down(self) -> None:
        self.world.game.referee = self._host.referee
        simulator.place_for_restart(self.world.game, TEAM)

    def facts(self) -> dict[str, Any]:
        return {"simulator_goals_for": self.goals[0], "simulator_goals_against": self.goals[1]}

    def _keep_score(self, playing: bool) -> None:
        referee, ball = self._host.referee, self.world.game.bodies[BALL]
        given, self._given = self._given, referee.goals.sum()
        was_in = self._in_goal
        # Once in, it is in until its centre is back on the pitch, or a wobble would count twice.
        beyond_m = 0.0 if was_in else BALL_RADIUS_M
        self._in_goal = abs(ball.x) > self._host.rules.half_length + beyond_m
        if playing:
            scorers = None
            if self._in_goal and not was_in:
                scorers = int(attack_sign(referee, 0) * ball.x < 0)
                self.goals[scorers] += 1
            self._unseen_goals.append(scorers)
            return
        # A whistle is for the moment that the camera shows. A goal since then came too late.
        for scorers in self._unseen_goals:
            if scorers is not None and given == self._given:
                self.goals[scorers] -= 1
        self._unseen_goals.clear()
