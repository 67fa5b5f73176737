"""Measuring colours, and the table that names any pixel's colour from a few such samples.

Glare adds white and shade takes light away. Neither changes a hue, so hue decides most.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from .layout import INKS

Rgb = tuple[int, int, int]

# A pixel's label: a colour's own, or one of these. Numba's cached kernels keep their values.
PLAIN = 0  # black, grey or white
STRANGE = 1  # a colour that was not sampled
TAKEN = 2  # on a robot that has been found
LABELS = {name: 3 + index for index, name in enumerate(INKS)} | {"black": PLAIN}

LEVELS = 64  # of each channel, in the table
HUE_RANGE = np.radians(24)
FAINTEST = 0.42  # of a sample's chroma: about half of the pixel is that colour
FAINTEST_STRANGE = 0.3  # of the samples' mean chroma, since its own may be less
GLARES = (0, 50, 100)
SATURATED = 245
LOST = (0, 40, 90)
DOUBT = 0.4
MIN_CHROMA = 24
MIN_SATURATION = 0.22


def _split(rgb: np.ndarray, white: Rgb) -> tuple[np.ndarray, np.ndarray]:
    """Chroma as a complex number, and the grey beneath it, once the light's cast is taken out."""
    even = rgb * (np.mean(white) / np.array(white))
    return even @ np.exp(2j * np.pi * np.arange(3) / 3), even.min(-1)


def _colourful(chroma: np.ndarray, grey: np.ndarray) -> np.ndarray:
    return (abs(chroma) >= MIN_CHROMA) & (abs(chroma) >= MIN_SATURATION * (abs(chroma) + grey))


def is_colourful(rgb: Rgb, white: Rgb) -> bool:
    return bool(_colourful(*_split(np.array(rgb), white)))


def alike(one: Rgb, other: Rgb, white: Rgb) -> bool:
    """Whether two samples are too close to be told apart."""
    (first, second), greys = _split(np.array([one, other]), white)
    return bool(abs(np.angle(first / second)) < np.radians(5) and np.ptp(greys) < 30)


def sample(frame: np.ndarray, pixel: tuple[float, float]) -> Rgb:
    x, y = round(pixel[0]), round(pixel[1])
    around = frame[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2]
    blue, green, red = map(int, np.median(around, (0, 1)))
    return red, green, blue


def _looks(rgb: Rgb, white: Rgb) -> Iterator[tuple[np.ndarray, float]]:
    """How a sampled colour may look elsewhere on the field, and the cost of supposing so.

    In glare the brightest channel saturates first, which does change the hue: orange turns towards
    yellow. The sample may itself have been in glare, with more in such a channel than it shows.
    """
    light = np.array(white) / np.mean(white)
    for glare in GLARES:
        yield np.minimum(255, rgb + glare * light), 0
    for lost in product(*(LOST if level >= SATURATED else (0,) for level in rgb)):
        whole = np.add(rgb, lost)
        yield (whole - 0.7 * (whole / light).min() * light) * max(rgb) / whole.max(), DOUBT


def label_table(samples: Mapping[str, Sequence[Rgb]], white: Rgb) -> np.ndarray:
    """Labels, by red, green and blue."""
    levels = (np.arange(LEVELS) + 0.5) * 256 / LEVELS
    chroma, grey = _split(np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1), white)
    colourful = _colourful(chroma, grey)
    hue, strength, grey = np.angle(chroma[colourful]), abs(chroma[colourful]), grey[colourful]
    labels = np.full(len(hue), PLAIN, np.uint8)
    least = np.full(len(hue), np.inf)
    fringe = np.zeros(len(hue), bool)  # the faint edge of a sampled colour
    strengths = []
    for name, colours in samples.items():
        for rgb in colours:
            strengths.append(abs(_split(np.array(rgb), white)[0]))
            for look, doubt in _looks(rgb, white):
                own_chroma, own_grey = _split(look, white)
                turn = abs((hue - np.angle(own_chroma) + np.pi) % (2 * np.pi) - np.pi)
                share = strength / max(abs(own_chroma), 1)
                whiter = (grey - share * own_grey) / 255
                cost = (
                    (2 * turn / HUE_RANGE) ** 2 + np.log(share) ** 2 + (whiter / 0.25) ** 2 + doubt
                )
                nearer = (turn < HUE_RANGE) & (share >= FAINTEST) & (cost < least)
                fringe |= turn < HUE_RANGE / 2
                least[nearer] = cost[nearer]
                labels[nearer] = LABELS[name]
    labels[(labels == PLAIN) & ~fringe & (strength >= FAINTEST_STRANGE * np.mean(strengths))] = (
        STRANGE
    )
    table = np.full(colourful.shape, PLAIN, np.uint8)
    table[colourful] = labels
    return table
