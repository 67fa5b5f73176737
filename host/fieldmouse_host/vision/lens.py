"""From pixels to the field and back, through a lens's distortion and at any height.

Pixel (0, 0) is the middle of the top left pixel. Distortion is the one-term division model.
"""

from dataclasses import dataclass

import cv2
import numpy as np

BENDS = np.linspace(-0.6, 0.2, 401)
NUDGES = np.array([(0, 0), (1, 0), (0, 1)])


def _projected(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def _straightened(points: np.ndarray, bend: float) -> np.ndarray:
    return points / (1 + bend * (points * points).sum(-1, keepdims=True))


def _nadir(from_floor: np.ndarray, camera_height: float) -> np.ndarray:
    """The point under the camera. Perspective shows how far its axis leans from the vertical."""
    aim = np.linalg.inv(from_floor)[:, 2]
    aim = aim / aim[2]
    slope = from_floor[2, :2] / (from_floor[2] @ aim)  # of depth, as a share of the depth at `aim`
    # The lean is slope * (height^2 + lean^2), of which this is the smaller root.
    root = np.sqrt(max(0, 1 - 4 * (slope @ slope) * camera_height**2))
    return aim[:2] - 2 * slope * camera_height**2 / (1 + root)


@dataclass(frozen=True, eq=False)
class Lens:
    middle: np.ndarray  # pixels
    reach: float  # pixels from the middle to a corner of the picture
    bend: float  # negative for barrel distortion
    to_floor: np.ndarray
    nadir: np.ndarray
    camera_height: float

    @staticmethod
    def fit(
        size: tuple[int, int], pixels: np.ndarray, places: np.ndarray, camera_height: float
    ) -> "Lens":
        """Four points fix the perspective, and any more the distortion too."""
        middle = (np.array(size) - 1) / 2
        reach = float(np.hypot(*middle))
        seen = (pixels - middle) / reach

        def attempt(bend: float) -> tuple[float, float, np.ndarray]:
            straight = _straightened(seen, bend)
            matrix = cv2.findHomography(straight, places)[0]
            return float(np.square(_projected(matrix, straight) - places).sum()), bend, matrix

        bends = BENDS if len(pixels) > 4 else [0.0]
        _, bend, matrix = min(map(attempt, bends), key=lambda tried: tried[0])
        nadir = _nadir(np.linalg.inv(matrix), camera_height)
        return Lens(middle, reach, float(bend), matrix, nadir, camera_height)

    def places(self, pixels: np.ndarray, height: float = 0.0) -> np.ndarray:
        """Where things stand that are this high and appear at these pixels."""
        straight = _straightened((pixels - self.middle) / self.reach, self.bend)
        floor = _projected(self.to_floor, straight)
        return self.nadir + (floor - self.nadir) * (1 - height / self.camera_height)

    def pixels(self, places: np.ndarray, height: float = 0.0) -> np.ndarray:
        floor = self.nadir + (places - self.nadir) / (1 - height / self.camera_height)
        straight = _projected(np.linalg.inv(self.to_floor), floor)
        squared = (straight * straight).sum(-1, keepdims=True)
        root = np.sqrt(np.maximum(0, 1 - 4 * self.bend * squared))
        return self.middle + self.reach * 2 * straight / (1 + root)

    def axes(self, pixels: np.ndarray, height: float) -> np.ndarray:
        """For each pixel, the matrix that turns a short step on the field into one in pixels."""
        near = self.places(pixels[:, None] + NUDGES, height)
        return np.linalg.inv((near[:, 1:] - near[:, :1]).transpose(0, 2, 1))
