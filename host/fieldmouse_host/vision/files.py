"""The pictures and sheets that vision's commands write."""

from pathlib import Path

import cv2
import numpy as np

from ..errors import UserError
from ..outputs import refuse_existing


def prepare_new(path: Path, suffix: str, force: bool) -> None:
    if path.suffix.lower() != suffix:
        raise UserError(f"The name must end in {suffix}, and {path} does not.")
    refuse_existing(path, force)
    path.parent.mkdir(parents=True, exist_ok=True)


def write_picture(path: Path, bgr: np.ndarray) -> None:
    path.write_bytes(
        cv2.imencode(".png", bgr)[1].tobytes()
    )  # imwrite fails on Windows' non-ASCII names
