"""Plots for a report. plots.js draws them in the browser, at the size that the screen allows."""

from collections.abc import Sequence
from html import escape
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

Numbers = Sequence[float | None] | np.ndarray  # None or NaN leaves a gap


class Series(Struct, omit_defaults=True):
    name: str  # an empty one stays out of the key
    x: Numbers
    y: Numbers
    low: Numbers = ()  # with `high`, an interval to shade
    high: Numbers = ()
    style: Literal["line", "marked", "dots", "faint"] = "line"
    colour: int | None = None  # which also sets its dashes and markers. By default, its place


class Mark(Struct, omit_defaults=True):
    at: float
    label: str
    until: float | None = None  # makes a shaded span of it


class Plot(Struct, omit_defaults=True, rename="camel"):
    title: str  # of the values, with their unit
    x_label: str
    series: Sequence[Series]
    x_range: Sequence[float] = ()  # values that the scale takes in, besides those drawn
    y_range: Sequence[float] = ()
    levels: Sequence[Mark] = ()  # across the plot
    marks: Sequence[Mark] = ()  # up the plot
    log_x: bool = False


def _plain(numbers: np.ndarray | np.generic | range) -> object:
    return np.asarray(numbers).tolist()


def figures(*plots: Plot) -> str:
    """HTML that has them side by side, as far as there is room."""
    drawn = (escape(msgspec.json.encode(plot, enc_hook=_plain).decode()) for plot in plots)
    inner = "".join(f'<figure data-plot="{plot}"></figure>' for plot in drawn)
    return f'<div class="plots">{inner}</div>'
