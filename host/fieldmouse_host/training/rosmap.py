"""Maps in the format of ROS's map_server: a YAML file, and the picture that it names.

Cells are read as Nav2's map_io reads them. Those that are occupied or unknown are solid.
"""

import warnings
from pathlib import Path
from typing import Annotated

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from fieldmouse_sim.navigation.maps import Map
from fieldmouse_sim.navigation.occupancy import map_of

from ..common.errors import UserError
from ..common.tomlfile import choice, read_text, validated

MOST_PIXELS = 4096  # along a side
FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF")  # the first includes PGM
OCCUPIED = 100  # a cell's value in ROS, where 0 is free
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]  # so that 32-bit floats hold 0.1 mm


class Description(BaseModel):
    """ROS passes over any other keys."""

    model_config = ConfigDict(allow_inf_nan=False)
    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.005, le=1)
    origin: tuple[Coordinate, Coordinate, float]
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: Annotated[str, choice("trinary", "scale", "raw")] = "trinary"


def _describe(path: Path) -> Description:
    try:
        table = yaml.load(read_text(path), yaml.BaseLoader)  # which leaves every value as text
    except (yaml.YAMLError, RecursionError) as fault:
        raise UserError(f"{path} is not valid YAML: {fault}") from None
    if not isinstance(table, dict):
        raise UserError(f"{path} is not a ROS map, which has lines such as `resolution: 0.05`.")
    return validated(path, Description, table)


def _read_picture(path: Path) -> tuple[np.ndarray, int, np.ndarray | None]:
    """Each pixel's red, green and blue added up; the most of one of those; and any opacity."""
    with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as picture:
        if max(picture.size) > MOST_PIXELS:
            raise ValueError(f"it is over {MOST_PIXELS:,} pixels a side, which is the limit")
        if picture.mode.startswith("I"):
            return 3 * np.asarray(picture, np.int32).clip(0, 0xFFFF), 0xFFFF, None
        *colours, opacity = map(np.asarray, picture.convert("RGBA").split())
        total = colours[0].astype(np.uint16) + colours[1] + colours[2]
        return total, 0xFF, opacity if picture.has_transparency_data else None


def _free(
    about: Description, total: np.ndarray, most: int, opacity: np.ndarray | None
) -> np.ndarray:
    channels = 3
    if about.mode == "trinary" and opacity is not None:
        total, channels = total + opacity, 4
    shade = np.arange(channels * most + 1) / channels / most  # for each total that there can be
    if about.mode == "raw":
        return (np.floor(255 * shade + 0.5) < OCCUPIED)[total]
    occupancy = shade if about.negate else 1 - shade
    passable = occupancy <= about.occupied_thresh
    if about.mode == "trinary":
        return (passable & (occupancy < about.free_thresh))[total]
    grey = about.occupied_thresh - about.free_thresh
    passable &= occupancy - about.free_thresh < grey * (OCCUPIED - 0.5) / OCCUPIED
    return passable[total] & (opacity is None or opacity == most)


def read_ros_map(path: Path) -> Map:
    """It has no robots."""
    about = _describe(path)
    picture = path.parent / about.image
    try:
        pixels = _read_picture(picture)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as fault:
        reason = getattr(fault, "strerror", None) or fault
        raise UserError(f"{path}: its image {picture} cannot be read: {reason}.") from None
    try:
        return map_of(_free(about, *pixels)[::-1], about.resolution, about.origin)
    except ValueError as fault:
        raise UserError(f"{path}: {fault}.") from None
