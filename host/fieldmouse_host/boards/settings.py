"""A robot's or base station's settings, as TOML. docs/robot.md lists the keys."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fieldmouse.soccer.drive import MAX_TRACK_MM, MIN_TRACK_MM
from fieldmouse_sim.navigation import body as navigation
from fieldmouse_sim.soccer.world.body import LIMITS

from ..common.tomlfile import Table, choice
from .pins import BOARDS

ROLES = {"player": "soccer", "keeper": "soccer", "navigator": "navigation", "base": None}
RADIO_PINS = {
    "usb": (),
    "hc12": ("tx", "rx"),
    "xbee": ("tx", "rx"),
    "espnow": (),
    "nrf24": ("sck", "mosi", "miso", "csn", "ce"),
}
CHANNELS = {"espnow": (1, 1, 13), "nrf24": (76, 0, 125)}  # the default, lowest and highest
PLAYING_MM_S = 1200  # what teams are trained at
FULL_MM_S, TRACK_MM = (50, 8000), (MIN_TRACK_MM, MAX_TRACK_MM)  # the lowest and highest


def _pin(value: Any) -> int | str:
    """As it is printed on a board: 2, "GP2", "GPIO2" or "X2"."""
    name = str(value).strip().upper()
    number = name.removeprefix("GP").removeprefix("IO")
    return int(number) if number.isdecimal() else name


PinName = Annotated[int | str, BeforeValidator(_pin)]
Role = Annotated[str, choice(*ROLES)]
FullSpeed = Annotated[int, Field(ge=FULL_MM_S[0], le=FULL_MM_S[1])]
TopSpeed = Annotated[int, Field(ge=50, le=LIMITS["top_speed_mm_s"][1])]
Track = Annotated[float, Field(ge=TRACK_MM[0], le=TRACK_MM[1])]


def _figure(name: str) -> Any:
    return Field(default=None, ge=LIMITS[name][0], le=LIMITS[name][1])


class BodyFigures(Table):
    mass_g: float | None = _figure("mass_g")
    motor_lag_ms: float | None = _figure("motor_lag_ms")
    dead_band_mm_s: float | None = _figure("dead_band_mm_s")
    diameter_mm: float | None = Field(
        default=None, ge=navigation.DIAMETER_MM[0], le=navigation.DIAMETER_MM[1]
    )


class CameraFigures(Table):
    frames_per_second: float | None = _figure("frames_per_second")
    delay_ms: float | None = _figure("delay_ms")


def playing_speed(full_mm_s: int, top_mm_s: int | None) -> int:
    if top_mm_s and top_mm_s > full_mm_s:
        raise ValueError("top_speed_mm_s must be at most full_speed_mm_s")
    return top_mm_s or min(PLAYING_MM_S, full_mm_s)


def check_dead_band(body: BodyFigures, top_mm_s: int) -> None:
    if 2 * (body.dead_band_mm_s or 0) > top_mm_s:
        raise ValueError(f"dead_band_mm_s must be at most half of the top speed, {top_mm_s}")


class Motor(Table):
    in1: PinName
    in2: PinName
    pwm: PinName | None = None
    encoder: tuple[PinName, PinName] | None = None


class Motors(Table):
    driver: Annotated[str, choice("tb6612", "drv8833")]
    standby: PinName | None = None
    full_speed_mm_s: FullSpeed
    top_speed_mm_s: TopSpeed | None = None
    wheel_diameter_mm: float | None = Field(default=None, ge=10, le=500)
    pulses_per_turn: float | None = Field(default=None, ge=4, le=100_000)
    track_mm: Track
    left: Motor
    right: Motor

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for side, motor in (("left", self.left), ("right", self.right)):
            if (motor.pwm is None) == (self.driver == "tb6612"):
                need = "needs a" if motor.pwm is None else "has no"
                raise ValueError(f"{side}: a {self.driver} {need} pwm pin")
        if bool(self.left.encoder) != bool(self.right.encoder):
            raise ValueError("give both wheels an encoder, or neither")
        if self.left.encoder and not (self.wheel_diameter_mm and self.pulses_per_turn):
            raise ValueError("encoders need wheel_diameter_mm and pulses_per_turn")
        return self


class Battery(Table):
    pin: PinName
    divider: float = Field(ge=1, le=20)
    flat_volts: float = Field(ge=1, le=50)


class Radio(Table):
    kind: Annotated[str, choice(*RADIO_PINS)]
    baud: int | None = Field(default=None, ge=9600, le=1_000_000)
    channel: int | None = None
    tx: PinName | None = None
    rx: PinName | None = None
    sck: PinName | None = None
    mosi: PinName | None = None
    miso: PinName | None = None
    csn: PinName | None = None
    ce: PinName | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        pins = RADIO_PINS[self.kind]
        if missing := [name for name in pins if getattr(self, name) is None]:
            raise ValueError(f"{self.kind} needs the pins {', '.join(missing)}")
        own = {"kind", *pins, "channel" if self.kind in CHANNELS else "baud" if pins else ""}
        if others := sorted(self.model_fields_set - own):
            raise ValueError(f"{self.kind} has no {', '.join(others)}")
        if self.kind in CHANNELS:
            usual, lowest, highest = CHANNELS[self.kind]
            self.channel = usual if self.channel is None else self.channel
            if not lowest <= self.channel <= highest:
                raise ValueError(f"{self.kind} has channels {lowest} to {highest}")
        return self


class SonarPlace(Table):
    degrees: float = Field(ge=-360, le=360)
    place_mm: tuple[float, float] | None = None


class Sonar(SonarPlace):
    trigger: PinName
    echo: PinName


def round_body(body: BodyFigures, sonars: Sequence[SonarPlace]) -> navigation.Body:
    """A navigator's size and sonars."""
    diameter_mm = body.diameter_mm or navigation.USUAL.diameter_mm
    for i, one in enumerate(sonars, 1):
        if one.place_mm and math.hypot(*one.place_mm) > diameter_mm / 2:
            raise ValueError(
                f"sonar {i}'s place_mm is outside the robot, whose diameter_mm is {diameter_mm:g}"
            )
    placed = tuple(navigation.Sonar(one.degrees, one.place_mm) for one in sonars)
    return navigation.Body(placed, diameter_mm)


class Settings(Table):
    version: Literal[1] = 1
    board: Annotated[str, choice(*BOARDS)] | None = None
    team: str = Field("fieldmouse", pattern=r"\S", max_length=20)
    id: int | None = Field(default=None, ge=0, le=19)
    role: Role | None = None
    lock_heap: bool = False
    radio: Radio = Radio(kind="usb")
    motors: Motors | None = None
    body: BodyFigures = BodyFigures()
    camera: CameraFigures = CameraFigures()
    battery: Battery | None = None
    sonar: list[Sonar] = Field([], max_length=16)

    @property
    def task(self) -> str | None:
        return ROLES[self.role or "player"]

    @property
    def top_speed_mm_s(self) -> int:
        """At which it plays soccer."""
        if not self.motors:
            return PLAYING_MM_S
        return playing_speed(self.motors.full_speed_mm_s, self.motors.top_speed_mm_s)

    @model_validator(mode="after")
    def _fits_role(self) -> Self:
        if self.role == "base":
            if self.radio.kind not in CHANNELS:
                raise ValueError("a base station's radio is espnow or nrf24")
            if self.id is not None or self.motors or self.battery or self.sonar:
                raise ValueError("a base station has no id, motors, battery or sonars")
        elif self.id is None:
            raise ValueError("a robot needs an id, such as id = 1")
        elif self.task == "soccer":
            if self.id > 4 or (self.role and (self.role == "keeper") != (self.id == 0)):
                raise ValueError("in soccer the keeper's id is 0, and the players' are 1 to 4")
            if self.sonar:
                raise ValueError('only role = "navigator" uses sonars')
            if self.body.diameter_mm:
                raise ValueError('only role = "navigator" has a diameter_mm')
            check_dead_band(self.body, self.top_speed_mm_s)
        else:
            round_body(self.body, self.sonar)
        return self
