"""What a navigating robot is like, as the simulator needs to know it."""

import math
from dataclasses import dataclass

from fieldmouse.navigation.motion import FAST_MM_S, TRACK_MM
from fieldmouse.navigation.view import SONARS

SECTOR_DEGREES = 360 / SONARS
DIAMETER_MM = (100, 500)  # the least and the most: a robot must fit the rooms' doors


@dataclass(frozen=True)
class Sonar:
    degrees: float  # anticlockwise from straight ahead
    # Ahead of the robot's middle and to its left. By default it is on the rim, pointing outwards.
    place_mm: tuple[float, float] | None = None
    turned_degrees: float = 0  # from where its robot believes that it points

    @property
    def sector(self) -> int:
        return round(self.degrees / SECTOR_DEGREES) % SONARS


def sonars_at(*degrees: float) -> tuple[Sonar, ...]:
    return tuple(map(Sonar, degrees))


def ring(count: int) -> tuple[Sonar, ...]:
    return sonars_at(*(360 * k / count for k in range(count)))


@dataclass(frozen=True)
class Body:
    sonars: tuple[Sonar, ...] = ring(SONARS)
    diameter_mm: float = 300
    top_speed_mm_s: float = 2 * FAST_MM_S  # of a wheel: more than a navigator ever asks for
    track_mm: float = TRACK_MM
    motor_lag_ms: float = 50  # the time in which a wheel makes 63% of a change of speed

    @property
    def radius_m(self) -> float:
        return self.diameter_mm / 2000

    @property
    def sectors(self) -> list[int]:
        return sorted(sonar.sector for sonar in self.sonars)

    @property
    def insets_mm(self) -> list[int]:
        """For each sector, how far its sonar's sound goes before it is level with the rim."""
        insets_mm = [0] * SONARS
        for one in self.sonars:
            if one.place_mm:
                turn = math.radians(one.degrees)
                out_mm = one.place_mm[0] * math.cos(turn) + one.place_mm[1] * math.sin(turn)
                insets_mm[one.sector] = round(self.diameter_mm / 2 - out_mm)
        return insets_mm

    @property
    def fitted(self) -> int:
        """A bit for each sector that has a sonar."""
        return sum(1 << sector for sector in self.sectors)


USUAL = Body()
