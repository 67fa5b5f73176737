"""The figures in a robot's settings, as the simulators' descriptions of its body."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, model_validator

from fieldmouse.navigation.floor.guidance import may_lead
from fieldmouse.navigation.view import SONARS
from fieldmouse_sim.navigation import body as navigation
from fieldmouse_sim.soccer.world.body import USUAL, Bodies, Body
from fieldmouse_sim.soccer.world.conditions import chosen_bodies

from ..common.errors import UserError
from ..common.tomlfile import Table, read_toml
from .settings import (
    PLAYING_MM_S,
    BodyFigures,
    CameraFigures,
    FullSpeed,
    Motors,
    Role,
    Settings,
    Sonar,
    SonarPlace,
    TopSpeed,
    Track,
    playing_speed,
    round_body,
)
from .wiring import NEEDED_SONARS


class _Part(Table):
    """Some of the keys of the table WHOLE. Its other keys are passed over, and so not needed."""

    WHOLE: ClassVar[type[Table]]

    @model_validator(mode="before")
    @classmethod
    def _own_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        others = cls.WHOLE.model_fields.keys() - cls.model_fields.keys()
        return {key: value for key, value in table.items() if key not in others}


class _MotorFigures(_Part):
    WHOLE = Motors
    full_speed_mm_s: FullSpeed | None = None
    top_speed_mm_s: TopSpeed | None = None
    track_mm: Track | None = None


class _SonarFigures(_Part, SonarPlace):
    WHOLE = Sonar


class Figures(_Part):
    WHOLE = Settings
    id: int | None = None
    team: str | None = None
    role: Role | None = None
    motors: _MotorFigures = _MotorFigures()
    body: BodyFigures = BodyFigures()
    camera: CameraFigures = CameraFigures()
    sonar: list[_SonarFigures] = Field(default=[], max_length=SONARS)


def read_figures(path: Path) -> Figures:
    figures = read_toml(path, Figures)
    if figures.role in ("navigator", "base"):
        raise UserError(f"{path} is not for a soccer robot: its role is {figures.role}.")
    if figures.body.diameter_mm:
        raise UserError(f"{path} is not for a soccer robot: only a navigator has a diameter_mm.")
    return figures


def _check_exists(path: Path) -> None:
    if not path.exists():  # perhaps a slip for --robots
        raise UserError(f"There is no file {path}. Name a robot's settings, such as robot.toml.")


def read_body(path: Path) -> Body:
    """A figure that the file leaves out is the usual one."""
    _check_exists(path)
    figures = read_figures(path)
    motors = figures.motors
    given = (figures.body, figures.camera, motors)
    if not any(table.model_fields_set for table in given):
        raise UserError(f"{path} has no figures in [body], [camera] or [motors].")
    try:
        full_mm_s = motors.full_speed_mm_s or motors.top_speed_mm_s or PLAYING_MM_S
        top_mm_s = playing_speed(full_mm_s, motors.top_speed_mm_s)
        return Body(
            top_speed_mm_s=top_mm_s,
            track_mm=motors.track_mm or USUAL.track_mm,
            **figures.body.model_dump(exclude_none=True),
            **figures.camera.model_dump(exclude_none=True),
        )
    except ValueError as fault:
        raise UserError(f"{path}: to be simulated, {fault}.") from None


def read_bodies(ours: Path | None, theirs: Path | None, otherwise: Body = USUAL) -> Bodies:
    return chosen_bodies(ours and read_body(ours), theirs and read_body(theirs), otherwise)


def read_navigator_body(path: Path | None) -> navigation.Body:
    """A figure that the file leaves out is the usual one. So are its sonars, unless it has a role:
    it is then a whole robot's settings."""
    if not path:
        return navigation.USUAL
    _check_exists(path)
    figures, usual = read_toml(path, Figures), navigation.USUAL
    if figures.role != "navigator" and (figures.role or figures.id is not None):
        raise UserError(f'{path} is not for a navigator, which has role = "navigator".')
    motors, given = figures.motors, figures.body
    if not (figures.role or figures.sonar or motors.model_fields_set or given.model_fields_set):
        raise UserError(f"{path} has no figures in [body], [motors] or [[sonar]].")
    try:
        body = round_body(given, figures.sonar)
    except ValueError as fault:
        raise UserError(f"{path}: {fault}.") from None
    body = replace(
        body,
        sonars=body.sonars if body.sonars or figures.role else usual.sonars,
        top_speed_mm_s=motors.full_speed_mm_s or motors.top_speed_mm_s or usual.top_speed_mm_s,
        track_mm=motors.track_mm or usual.track_mm,
        motor_lag_ms=given.motor_lag_ms or usual.motor_lag_ms,
    )
    sectors: dict[int, int] = {}
    for i, one in enumerate(body.sonars, 1):
        if sectors.setdefault(one.sector, i) != i:
            raise UserError(
                f"{path}: sonar {i} is in the same 22.5 degree sector as sonar "
                f"{sectors[one.sector]}."
            )
    if not may_lead(body.fitted, 0):
        raise UserError(f"The robot of {path} would drive blind. It needs {NEEDED_SONARS}.")
    return body
