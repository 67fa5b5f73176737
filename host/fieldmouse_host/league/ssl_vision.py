"""SSL-Vision's packets, from any number of cameras, as sightings of the whole field."""

import math
from collections.abc import Iterator
from typing import Any

from fieldmouse_sim.soccer.leagues import League

from ..sighting import SeenRobot, Sighting, Team
from .fields import check_field
from .messages import Malformed, finite, parse

SAME_BALL_M = 0.04  # cameras that overlap disagree by less than this,
SAME_ROBOT_M = 0.06  # and the centres of two robots are further apart
CAMERA_GONE_S = 0.2


def _robots(detection: Any) -> Iterator[tuple[float, SeenRobot]]:
    teams: dict[Team, Any] = {"blue": detection.robots_blue, "yellow": detection.robots_yellow}
    for team, robots in teams.items():
        for one in robots:
            number = one.robot_id if one.HasField("robot_id") else None
            seen = SeenRobot(team, number, one.x / 1000, one.y / 1000, one.orientation)
            yield one.confidence, seen


def _same(one: SeenRobot, other: SeenRobot) -> bool:
    """Whether two cameras may be showing one robot."""
    apart = math.hypot(one.x - other.x, one.y - other.y)
    if one.id is None or other.id is None:
        return one.team == other.team and apart < SAME_ROBOT_M
    return (one.team, one.id) == (other.team, other.id)


class Cameras:
    """Makes one sighting from a frame of each camera that has been heard lately."""

    def __init__(self, league: League | None = None) -> None:
        self._league = league
        self._heard: dict[int, float] = {}
        self._frames: dict[int, Any] = {}
        self._time = self._arrived = 0.0

    def take(self, packet: bytes, received: float, arrived: float) -> list[Sighting]:
        """`received` is the clock for senders whose own is always 0."""
        wrapper = parse("ssl_vision.Wrapper", packet)
        check_field(self._league, wrapper.geometry.field.length / 1000)
        if not wrapper.HasField("detection"):
            return []
        detection = wrapper.detection
        if not detection.ListFields():
            raise Malformed
        robots = (*detection.robots_blue, *detection.robots_yellow)
        finite(detection.t_capture, *(one.orientation for one in robots))
        finite(*(one.confidence + one.x + one.y for one in (*detection.balls, *robots)))

        camera = detection.camera_id
        sightings = self.flush() if camera in self._frames else []
        self._frames[camera] = detection
        # Cameras' clocks may differ, so the time is always the same camera's.
        if camera == min(self._frames):
            self._time = detection.t_capture or received
        self._arrived = arrived
        heard = self._heard | {camera: received}
        self._heard = {one: then for one, then in heard.items() if received - then < CAMERA_GONE_S}
        if self._heard.keys() <= self._frames.keys():
            sightings += self.flush()
        return sightings

    def flush(self) -> list[Sighting]:
        """The frames that are waiting for other cameras'. The surer of two duplicates is kept."""
        frames, self._frames = self._frames, {}
        if not frames:
            return []
        balls: list[tuple[float, float]] = []
        candidates = (ball for frame in frames.values() for ball in frame.balls)
        for ball in sorted(candidates, key=lambda ball: -ball.confidence):
            place = (ball.x / 1000, ball.y / 1000)
            if all(math.dist(place, other) >= SAME_BALL_M for other in balls):
                balls.append(place)
        robots: list[tuple[int, SeenRobot]] = []
        found = [(sure, at, one) for at, frame in frames.items() for sure, one in _robots(frame)]
        for _, camera, one in sorted(found, key=lambda entry: -entry[0]):
            if not any(camera != at and _same(one, other) for at, other in robots):
                robots.append((camera, one))
        return [Sighting(self._time, self._arrived, tuple(balls), tuple(one for _, one in robots))]
