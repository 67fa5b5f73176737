"""What the log of `goto` keeps and its page shows: one `TripSetup`, and a `TripSnapshot` a step.

Places are metres and radians in the frame of the waypoints. None means "not known".
"""

from typing import Literal

from msgspec import Struct

from ..common.status import Charge, Status

# Those from "arrived" on are final.
Progress = Literal[
    "waiting", "not seen", "under way", "arrived", "gave up", "restarted", "lost link", "collided"
]


class Route(Struct):
    number: int
    waypoints: list[tuple[float, float]]


class Obstacle(Struct):
    """A rectangle with rounded corners. Its sides are measured without the rounding."""

    x: float
    y: float
    turn: float
    length: float
    width: float
    radius: float


class TripSetup(Struct):
    routes: list[Route]
    size: tuple[float, float] | None = None  # of the room, if there is a map
    obstacles: list[Obstacle] = []
    corner: tuple[float, float] = (0, 0)  # the room's bottom left
    radius: float = 0.15  # of the robots


class Reading(Struct, omit_defaults=True):
    degrees: float  # anticlockwise from straight ahead
    range_mm: int  # 4095 for no echo
    askew: bool = False  # if its robot has found that it points another way


class Navigator(Struct, omit_defaults=True):
    number: int
    progress: Progress
    reached: int  # how many of its waypoints
    status: Status | None = None
    x: float | None = None  # by its own reckoning
    y: float | None = None
    heading: float | None = None
    left_m: float | None = None  # in straight lines, through the waypoints that remain
    sonars: tuple[Reading, ...] = ()
    left_mm_s: int | None = None
    right_mm_s: int | None = None
    battery_mv: int | None = None
    link: float | None = None
    seen: bool | None = None  # whether vision, if there is any, has lately corrected its pose
    true_x: float | None = None  # of a simulated robot
    true_y: float | None = None
    charge: Charge | None = None  # unless its battery is sound, or unknown


class TripSnapshot(Struct, omit_defaults=True):
    time: float
    phase: Literal["under way", "stopped", "finished"]
    robots: tuple[Navigator, ...]
    notice: str = ""
    alarm: str = ""  # while a stop has failed
