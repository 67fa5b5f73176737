"""FIRASim and TraveSim, which speak the same messages in different units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..sighting import SeenRobot, Sighting, Team
from .messages import CLASSES, Malformed, finite, parse


@dataclass(frozen=True)
class Dialect:
    step_s: float
    step_modulus: int
    wheel_radius_m: float
    usual_commands: str
    one_port: bool  # for both teams' commands and for placing the ball


DIALECTS = {
    "firasim": Dialect(0.001, 1 << 32, 0.020, "127.0.0.1:20011", one_port=True),
    "travesim": Dialect(0.010, 1 << 16, 0.025, "127.0.0.1:20013?replacer=20011", one_port=False),
}


class States:
    """Sightings on the simulator's clock, which may run slower than ours."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._step = self._steps = 0

    def take(self, packet: bytes, received: float, arrived: float) -> list[Sighting]:
        environment = parse("firasim.Environment", packet)
        if not environment.HasField("frame"):
            raise Malformed
        frame = environment.frame
        teams: dict[Team, Any] = {"blue": frame.robots_blue, "yellow": frame.robots_yellow}
        robots = tuple(
            SeenRobot(team, one.robot_id, one.x, one.y, one.orientation)
            for team, robots in teams.items()
            for one in robots
        )
        balls = ((frame.ball.x, frame.ball.y),) if frame.HasField("ball") else ()
        finite(frame.ball.x, frame.ball.y, *(one.x + one.y + one.heading for one in robots))
        self._steps += (environment.step - self._step) % self._dialect.step_modulus
        self._step = environment.step
        return [Sighting(self._steps * self._dialect.step_s or received, arrived, balls, robots)]


def wheels_packet(dialect: Dialect, team: Team, wheels: Mapping[int, tuple[float, float]]) -> bytes:
    """From each robot's id to its left and right speeds in m/s."""
    commands = [
        {
            "id": number,
            "yellowteam": team == "yellow",
            "wheel_left": left / dialect.wheel_radius_m,
            "wheel_right": right / dialect.wheel_radius_m,
        }
        for number, (left, right) in wheels.items()
    ]
    return CLASSES["firasim.Packet"](cmd={"robot_commands": commands}).SerializeToString()


def ball_packet(x: float, y: float) -> bytes:
    return CLASSES["firasim.Packet"](replace={"ball": {"x": x, "y": y}}).SerializeToString()
