"""Whether a robot has the sonars that a navigator's model needs."""

import json
from typing import Any

from fieldmouse.navigation.view import SONARS
from fieldmouse_sim.navigation.body import SECTOR_DEGREES

from ..common.errors import UserError


def needed_sectors(label: bytes) -> set[int]:
    """A model whose label does not list them was made for a sonar in every sector."""
    try:
        return {sector % SONARS for sector in json.loads(label)["sonars"]}
    except (ValueError, KeyError, TypeError):
        return set(range(SONARS))


def lacking_degrees(label: bytes, fitted: set[int]) -> str:
    """A list of the sonars that a model needs and a robot lacks, which is empty if there are none.

    A robot with none at all is let be: it drives only by the ranges that a simulator sends.
    """
    lacking = needed_sectors(label) - fitted if fitted else ()
    turns = sorted(sector - SONARS * (sector > SONARS // 2) for sector in lacking)
    return ", ".join(f"{turn * SECTOR_DEGREES:g}" for turn in turns)


def check_sonars(label: bytes, firmware: dict[str, Any], source: str, learned: bool) -> None:
    if not (degrees := lacking_degrees(label, {sector for *_, sector in firmware["sonars"]})):
        return
    model = "The model that the robot has learned" if learned else "Its model"
    first = " move the robot's folder `learned` away with mpremote," if learned else ""
    raise UserError(
        f"{model} needs sonars that {source} lacks, at these degrees: {degrees}. Train one for "
        f"this robot with `fieldmouse train navigation --robot {source} -o rover.fm`,{first} and "
        "flash again with `--model rover.fm`. Nothing was copied."
    )
