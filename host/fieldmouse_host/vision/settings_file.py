"""Writing a calibration file, with the comments of whoever edited it kept."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomlkit

from ..outputs import replacing
from .calibration import Settings

BLANK = """\
# Pixels are [x, y], from the picture's top left. Heights are in metres above the floor.
version = 1

[layouts]  # of the teams whose patches are known

[landmarks]
# Points on the floor, at the foot of the walls. The goals are at the left and the right.
# The corners, where the walls would meet, are needed. The others correct the lens's distortion.
{landmarks}
[samples]  # one or more pixels of each colour; the ball is orange
{samples}
[colours]  # red, green and blue, measured by `fieldmouse calibrate`
"""


def _update(table: Any, values: dict[str, Any]) -> None:
    for key in table.keys() - values.keys():
        del table[key]
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def blank(landmarks: Iterable[str], colours: list[str]) -> str:
    """A file with lines for the user to fill in."""
    return BLANK.format(
        landmarks="".join(f"# {name} = [0, 0]\n" for name in landmarks),
        samples="".join(f"# {name} = [[0, 0]]\n" for name in colours),
    )


def write_settings(path: Path, settings: Settings, new: str = blank([], [])) -> None:
    """Into the file, or where there is none into the text `new`."""
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else new)
    _update(document, settings.model_dump(mode="json", exclude_none=True))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path.resolve()) as draft:  # so that a link to the file stays one
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
