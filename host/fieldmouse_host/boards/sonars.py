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


def check_sonars(label: bytes, firmware: dict[str, Any], source: str, learned: bool) -> None:
    """A robot with none at all is let be: it drives only by the ranges that a simulator sends."""
    fitted = {sector for *_, sector in firmware["sonars"]}
    if not fitted or not (lacking := needed_sectors(label) - fitted):
        return
    turns = sorted(sector - SONARS * (sector > SONARS // 2) for sector in lacking)
    degrees = ", ".join(f"{turn * SECTOR_DEGREES:g}" for turn in turns)
    model = "The model that the robot has learned" if learned else "Its model"
    first = " move the robot's folder `learned` away with mpremote," if learned else ""
    raise UserError(
        f"{model} needs sonars that {source} lacks, at these degrees: {degrees}. Train one for "
        f"this robot with `fieldmouse train navigation --robot {source} -o rover.fm`,{first} and "
        "flash again with `--model rover.fm`. Nothing was copied."
    )
