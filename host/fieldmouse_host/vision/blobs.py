"""Labelling a frame's pixels by colour, and gathering the patches of one colour."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from .colours import PLAIN

MAX_BLOBS = 256
VISITED = 128


@njit(cache=True, nogil=True)
def label_pixels(
    frame: np.ndarray, mask: np.ndarray, levels: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    """`levels` turns each of red, green and blue into an index of the table."""
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            if mask[y, x]:
                red, green, blue = frame[y, x, 2], frame[y, x, 1], frame[y, x, 0]
                out[y, x] = table[levels[0, red], levels[1, green], levels[2, blue]]
            else:
                out[y, x] = PLAIN


@njit(cache=True, nogil=True)
def flood(
    labels: np.ndarray, wanted: np.ndarray, fewest: int, pixels: np.ndarray, found: np.ndarray
) -> int:
    """Lists each blob's pixels in `pixels`. Returns how many rows of `found` it has filled, each
    with a label and the start and end of a blob in that list."""
    height, width = labels.shape
    blobs = end = 0
    for top in range(height):
        for left in range(width):
            label = labels[top, left]
            if not wanted[label] or blobs == len(found):
                continue
            start = done = end
            pixels[end, 0], pixels[end, 1] = left, top
            end += 1
            labels[top, left] |= VISITED
            while done < end:
                x, y = pixels[done, 0], pixels[done, 1]
                done += 1
                for dx, dy in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                    u, v = x + dx, y + dy
                    if 0 <= u < width and 0 <= v < height and labels[v, u] == label:
                        labels[v, u] |= VISITED
                        pixels[end, 0], pixels[end, 1] = u, v
                        end += 1
            if end - start >= fewest:
                found[blobs, 0], found[blobs, 1], found[blobs, 2] = label, start, end
                blobs += 1
    for index in range(end):
        labels[pixels[index, 1], pixels[index, 0]] -= VISITED
    return blobs


@njit(cache=True, nogil=True)
def _gather(labels: np.ndarray, label: int, pixels: np.ndarray) -> tuple[int, float, float, float]:
    """Moves the pixels that still have the label to the front. Returns their number, their mean,
    and their variance along the longer axis."""
    count = 0
    sx = sy = sxx = sxy = syy = 0.0
    for index in range(len(pixels)):
        x, y = pixels[index, 0], pixels[index, 1]
        if labels[y, x] == label:
            pixels[count, 0], pixels[count, 1] = x, y
            count += 1
            sx, sy, sxx, sxy, syy = sx + x, sy + y, sxx + x * x, sxy + x * y, syy + y * y
    total = max(1, count)
    sx, sy = sx / total, sy / total
    sxx, sxy, syy = sxx / total - sx * sx, sxy / total - sx * sy, syy / total - sy * sy
    return count, sx, sy, max(0.0, (sxx + syy) / 2 + math.hypot((sxx - syy) / 2, sxy))


@dataclass(slots=True)
class Blob:
    label: int
    pixels: np.ndarray  # x and y of each
    axes: np.ndarray  # from Lens.axes
    pixel_m: float
    middle: tuple[float, float] = (0.0, 0.0)
    length: float = 0.0  # in metres; a disc's is its diameter

    @property
    def area(self) -> float:
        return len(self.pixels) * self.pixel_m**2

    def measure(self, labels: np.ndarray) -> None:
        """Drops the pixels that robots have taken, and measures what is left."""
        count, x, y, variance = _gather(labels, self.label, self.pixels)
        self.pixels, self.middle = self.pixels[:count], (x, y)
        self.length = 4 * math.sqrt(variance) * self.pixel_m

    def scattered(self, gap_m: float) -> np.ndarray:
        """Its middle, and its pixels on a grid about this fine."""
        stride = max(1, round(gap_m / self.pixel_m))
        return np.vstack([self.middle, self.pixels[~(self.pixels % stride).any(1)]])
