"""What the log keeps and the page shows: one `Setup` a match, and one `Snapshot` a frame.

Places are metres and radians from the centre spot, as vision sees them, so the teams change ends
at half time. They are rounded to 0.1 mm. None means "not known". Numbers may be numpy's.
A snapshot is read by other threads: once it has been handed over, leave it and its parts unchanged.
"""

from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from fieldmouse_sim.soccer.world.leagues import League

from ..common.sighting import Team
from ..common.status import Charge, Status

# "stopped" is the emergency stop. The others are the referee's.
Phase = Literal["halted", "restart", "playing", "full time", "stopped"]
SHOOT_OUT = 5  # as a half, after two of extra time
SNAPSHOT_EVERY_FRAMES = 3  # in a simulated match that nobody watches


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)


class Setup(Struct):
    league: League
    blue: str  # the teams' names, as the user typed them
    yellow: str

    def __post_init__(self) -> None:
        # A name may be a file's, with bytes that are no text.
        self.blue, self.yellow = (
            name.encode(errors="replace").decode() for name in (self.blue, self.yellow)
        )


class Ball(Struct, omit_defaults=True):
    x: float | None = None
    y: float | None = None
    vx: float | None = None
    vy: float | None = None

    def __post_init__(self) -> None:
        self.x, self.y, self.vx, self.vy = map(_rounded, (self.x, self.y, self.vx, self.vy))


class Robot(Struct, omit_defaults=True):
    team: Team
    number: int
    x: float | None = None  # None while it is not seen
    y: float | None = None
    heading: float | None = None
    action: str | None = None  # one of SKILLS, or "keep goal". None if it is not ours to know
    values: tuple[float, ...] = ()  # of each of SKILLS, in units of reward
    rules: tuple[str, ...] = ()  # in words; see live/explanation.py
    left_mm_s: int | None = None
    right_mm_s: int | None = None
    battery_mv: int | None = None
    link: float | None = None  # the share of recent frames that it answered, 0 to 1
    status: Status | None = None  # of a robot behind a link, by its own word
    strengths: tuple[float, ...] = ()  # of each of `rules`: how far it applies, 0 to 1
    charge: Charge | None = None  # unless its battery is sound, or unknown

    def __post_init__(self) -> None:
        self.x, self.y, self.heading = _rounded(self.x), _rounded(self.y), _rounded(self.heading)


class Snapshot(Struct, omit_defaults=True):
    time: float  # seconds since the first snapshot, pauses included. It never goes back
    clock: float  # seconds played
    half: int  # 1 or 2; a league's referee may go on to extra time and a shoot-out
    phase: Phase
    blue_goals: int
    yellow_goals: int
    blue_attacks: int  # 1 for towards +x, or -1
    ball: Ball
    robots: tuple[Robot, ...]  # ours and then theirs, seen or not, in one order all match long
    call: str = ""  # the latest restart, such as "free ball",
    awarded: Team | None = None  # and who takes it
    notice: str = ""  # what the operator should know now, such as "Vision is lost."
    delay_ms: float | None = None  # from the frame's arrival to the robots being told
    alarm: str = ""  # while a stop has failed
    blue_correction: int | None = None  # how many of its goals the operator added, or took away
    yellow_correction: int | None = None
    mark_x: float | None = None  # where the ball belongs, until the restart has been taken
    mark_y: float | None = None

    @property
    def ours(self) -> Team:
        return self.robots[0].team if self.robots else "blue"


encode = msgspec.json.Encoder(enc_hook=np.generic.item).encode
