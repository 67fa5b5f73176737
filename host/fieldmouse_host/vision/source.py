"""Frames from `camera://N`, a video or an image, and the sightings in them.

A camera gives its newest frame, and drops those that the caller was too slow for. A file gives
every frame, as fast as they are asked for. A camera that fails raises UserError.
"""

import re
import time
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import UserError
from ..sighting import Sighting
from .calibration import MAX_SIDE, Calibration, frame_size
from .detector import Detector

CAMERA = re.compile(r"camera://(\d{1,3})(?:\?size=(\d{2,4})x(\d{2,4}))?")
FASTEST_FPS = 120
SILENCE_S = 5.0
SETTLING_FRAMES = 30
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm")


class Frame(NamedTuple):
    bgr: np.ndarray
    time: float
    arrived: float


def _camera(number: int, size: tuple[int, int] | None) -> Generator[Frame]:
    capture = cv2.VideoCapture(number)
    if not capture.isOpened():
        raise UserError(
            f"Camera {number} did not open. Check that it is plugged in and that no other program "
            "has it, or try another number."
        )
    # Few USB cameras reach their full rate uncompressed. A driver takes the nearest that it has.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if size:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    capture.set(cv2.CAP_PROP_FPS, FASTEST_FPS)
    newest: SimpleQueue[Frame | None] = SimpleQueue()
    finished = Event()

    def read() -> None:
        while not finished.is_set() and capture.grab():
            arrived = time.monotonic()
            decoded, bgr = capture.retrieve()
            if decoded:
                with suppress(Empty):
                    newest.get_nowait()
                newest.put(Frame(bgr, arrived, arrived))
        capture.release()
        newest.put(None)

    reader = Thread(target=read, daemon=True)
    reader.start()
    try:
        with suppress(Empty):
            while frame := newest.get(timeout=SILENCE_S):
                yield frame
        raise UserError(f"Camera {number} has stopped sending frames. Check its cable.")
    finally:
        finished.set()
        reader.join(SILENCE_S)


def _file(path: Path) -> Generator[Frame]:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Name an image, a video, or camera://0.")
    if path.suffix.lower() in IMAGES:
        data = np.fromfile(path, np.uint8)
        if data.size and (bgr := cv2.imdecode(data, cv2.IMREAD_COLOR)) is not None:
            yield Frame(bgr, 0.0, time.monotonic())
            return
    else:
        capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        try:
            read, bgr = capture.read()
            if read:
                while read:
                    yield Frame(bgr, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic())
                    read, bgr = capture.read()
                return
        finally:
            capture.release()
    raise UserError(f"{path} is not an image or a video that OpenCV can read.")


def frames(source: str, size: tuple[int, int] | None = None) -> Generator[Frame]:
    """A camera is asked for the size in its URL, or else for `size`."""
    if camera := CAMERA.fullmatch(source):
        return _camera(int(camera[1]), (int(camera[2]), int(camera[3])) if camera[2] else size)
    if "://" in source:
        raise UserError(
            f"{source} is not a vision source. Name an image, a video, camera://0, "
            "camera://0?size=1280x720, ssl-vision://HOST:PORT or firasim://HOST:PORT."
        )
    return _file(Path(source))


def still(source: str, size: tuple[int, int] | None = None) -> np.ndarray:
    """A file's first frame, or a camera's once its exposure has settled."""
    with closing(frames(source, size)) as stream:
        *_, frame = islice(stream, SETTLING_FRAMES if CAMERA.fullmatch(source) else 1)
    if not 64 <= min(size := frame_size(frame.bgr)) <= max(size) <= MAX_SIDE:
        raise UserError(f"{source} is {size[0]}x{size[1]}. Sides must be 64 to {MAX_SIDE} pixels.")
    return frame.bgr


def camera_sightings(source: str, calibration: Calibration) -> Generator[Sighting]:
    detector = Detector(calibration)
    with closing(frames(source, calibration.size)) as stream:
        for frame in stream:
            yield detector.detect(*frame)
