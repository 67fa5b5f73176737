"""A simulated robot under a simulated camera, of which `identify` is told nothing.

The firmware's own speed control turns the simulator's wheels. Time passes only as frames are taken.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from fieldmouse.motors.wheels import Wheels
from fieldmouse_host.common.sighting import SeenRobot, Sighting
from fieldmouse_host.identification.measuring import Measurement, measure
from fieldmouse_host.identification.trials import WatchedRobot
from fieldmouse_host.link.remote_wheels import HOLDS_S, Counts
from fieldmouse_host.match.pacing import Frame
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.world.body import Body
from fieldmouse_sim.soccer.world.camera import CameraModel
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import BALL, FRAME_HZ, LEAGUES
from fieldmouse_sim.soccer.world.physics import STEP_S, advance, put

FULL_DUTY = 65535
UM_PER_COUNT = 449  # as in the examples
JITTER_S = 0.002  # in when a picture arrives
LEAD_S = STEP_S / 2  # the simulator moves a body at a step's final speed, and so this much early


@dataclass(frozen=True)
class Setup:
    """The body's top speed is that at full power, and `flashed_mm_s` what its owner took it for."""

    body: Body
    flashed_mm_s: int = 1500
    wheels: tuple[float, float] = (1, 1)  # the share of its due that each gives. It may be negative
    swapped: bool = False
    patch_rad: float = 0
    encoders: tuple[int, ...] = ()  # the sign of each one's counts
    loss: float = 0.02  # of commands
    start: tuple[float, float, float] = (0.1, -0.15, 1)
    league: str = "vsss"

    @property
    def figures(self) -> dict[str, float]:
        """What `identify` should find, if the wiring is right."""
        body, share = self.body, sum(self.wheels) / 2
        return {
            "full_speed_mm_s": share * body.top_speed_mm_s,
            "track_mm": body.track_mm,
            "motor_lag_ms": body.motor_lag_ms,
            "dead_band_mm_s": share * body.dead_band_mm_s,
            "frames_per_second": body.frames_per_second,
            "delay_ms": body.delay_ms,
        }


def random_setup(seed: int) -> Setup:
    """Its owner has guessed its speed to within a third."""
    random = np.random.default_rng(seed)
    body = Body(
        mass_g=random.uniform(150, 650),
        motor_lag_ms=random.uniform(30, 120),
        dead_band_mm_s=random.uniform(30, 250),
        top_speed_mm_s=random.uniform(700, 2500),
        track_mm=random.uniform(50, 75),
        frames_per_second=float(random.choice((30, 50, 60, 90, 120))),
        delay_ms=random.uniform(25, 120),
    )
    x, y, heading = random.uniform((-0.3, -0.3, -math.pi), (0.3, 0.3, math.pi))
    return Setup(
        body,
        flashed_mm_s=round(body.top_speed_mm_s * random.uniform(0.67, 1.33)),
        wheels=(random.uniform(0.9, 1), random.uniform(0.9, 1)),
        start=(x, y, heading),
        league=str(random.choice(list(LEAGUES))),
    )


class HiddenRobot:
    """It stands in for RemoteWheels and its clock, and `frames` for live vision."""

    answering = controlled = True

    def __init__(self, setup: Setup, seed: int = 0) -> None:
        self.setup, self.league, self.clock = setup, LEAGUES[setup.league], self
        self.now_s, self.least_clearance_m = 0.0, math.inf
        self.hidden_from_s = math.inf
        self.commanded_s = -math.inf  # when it was last told to move
        self.counts: Counts | None = None
        self._random = np.random.default_rng(seed)
        conditions = Conditions(bodies=(setup.body, setup.body))
        self._game = Match(self.league, (None, None), seed, conditions=conditions).game
        self._game.bodies["present"][1:BALL] = False
        self._body = self._game.bodies[0]
        self._body.left_gain, self._body.right_gain = map(abs, setup.wheels)
        put(self._body, *setup.start)
        self._duties, self._rolled_m = [0] * 4, np.zeros(2)
        pins = [lambda duty, at=at: self._duties.__setitem__(at, duty) for at in range(4)]
        counters = [
            lambda at=at, sign=sign: round(sign * 1e6 * self._rolled_m[at] / UM_PER_COUNT)
            for at, sign in enumerate(setup.encoders)
        ]
        bridges = [(*pins[:2], None), (*pins[2:], None)]
        self.wheels = Wheels(bridges, counters, [], UM_PER_COUNT, setup.flashed_mm_s)

    def perf_counter(self) -> float:
        return self.now_s

    def join(self) -> None:
        pass

    def drive(self, left_mm_s: int, right_mm_s: int) -> bool:
        if self._random.random() >= self.setup.loss:
            self.wheels.drive(left_mm_s, right_mm_s)
            self.wheels.control(self.controlled)
            if self.setup.encoders:
                self.counts = Counts(self.now_s + LEAD_S, *self.wheels.counts())
            self.commanded_s = self.now_s if left_mm_s or right_mm_s else self.commanded_s
        return True

    def frames(self) -> Iterator[Frame]:
        body, random = self.setup.body, self._random
        poses = deque([self.setup.start] * 20, maxlen=20)  # a frame apart, the latest last
        arrivals_s = (n / body.frames_per_second + random.uniform(0, JITTER_S) for n in count(0.37))
        arrives_s = next(arrivals_s)
        while True:
            poses.append(self._moved(poses[-1]))
            frame = []
            while arrives_s <= self.now_s:
                age_s = self.now_s - arrives_s + body.delay_ms / 1000 + LEAD_S
                whole, share = divmod(age_s * FRAME_HZ, 1)
                later, earlier = np.array((poses[-1 - int(whole)], poses[-2 - int(whole)]))
                frame.append((self._sighting(later + share * (earlier - later), arrives_s), 0.0))
                arrives_s = next(arrivals_s)
            yield frame

    def measured(self) -> Measurement:
        wheels: Any = self
        robot = WatchedRobot(wheels, self.frames(), self.league, ("blue", 1))
        return measure(robot, self.setup.flashed_mm_s)

    def _moved(self, last: tuple[float, float, float]) -> tuple[float, float, float]:
        setup, body, duties = self.setup, self._body, self._duties
        if self.now_s - self.commanded_s >= HOLDS_S:
            self.wheels.drive(0, 0)
        self.wheels.correct(round(1000 * self.now_s))
        powers = [(duties[at] - duties[at + 1]) / FULL_DUTY for at in (0, 2)]
        powers = np.sign(setup.wheels) * powers[:: -1 if setup.swapped else 1]
        body.left, body.right = powers * setup.body.top_speed_mm_s / 1000
        put(self._game.bodies[BALL], -self.league.half_length - 0.05, 0, 0)  # out of the way
        advance(self._game.bodies, self._game.rules)
        self.now_s += 1 / FRAME_HZ
        x, y, cos, sin = body.x, body.y, body.cos, body.sin
        turned = math.remainder(math.atan2(sin, cos) - last[2], math.tau)
        rim_m = turned * setup.body.track_mm / 2000
        self._rolled_m += (x - last[0]) * cos + (y - last[1]) * sin + np.array((-rim_m, rim_m))
        clearance_m = min(self.league.half_length - abs(x), self.league.half_width - abs(y))
        self.least_clearance_m = min(self.least_clearance_m, clearance_m)
        return x, y, last[2] + turned

    def _sighting(self, pose: np.ndarray, arrived_s: float) -> Sighting:
        camera, random = CameraModel(), self._random
        x, y, heading = pose + random.normal(size=3) * (
            camera.noise_m,
            camera.noise_m,
            camera.noise_rad,
        )
        robot = SeenRobot("blue", 1, x, y, math.remainder(heading + self.setup.patch_rad, math.tau))
        seen = random.random() >= camera.dropout and arrived_s < self.hidden_from_s
        return Sighting(arrived_s, arrived_s, (), (robot,) * seen)
