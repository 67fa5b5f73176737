"""A room and its robots' paths, as SVG."""

from collections.abc import Iterator, Sequence

import numpy as np

from fieldmouse_sim.navigation.episode import Trip
from fieldmouse_sim.navigation.maps import Map

SIDE_PX, MARGIN_PX, MARKER_PX = 270, 10, 9  # as it is drawn at its smallest
LARGE_M, AROUND_M = 15, 1.5
COLOURS = 8
CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
MISHAPS = {"collided": "m-6 -6l12 12m-12 0l12 -12", "out of time": "m-5 -7h10l-10 14h10z"}
KEY = (
    "A robot starts at the disc with its number, and its goal is the square with its number. A "
    "cross is where it collided, and an hourglass is where it was when time ran out."
)


def _path(points: np.ndarray) -> str:
    return "M" + "L".join(f"{x} {y}" for x, y in points)


def _in_view(room: Map, tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its corners. Of a large map, only the part that the robots cross is drawn."""
    low, high = np.array(room.corner), np.add(room.corner, room.size)
    if max(room.size) <= LARGE_M:
        return low, high
    places = np.vstack([*tracks, room.goals])
    return np.fmax(low, places.min(axis=0) - AROUND_M), np.fmin(high, places.max(axis=0) + AROUND_M)


class _Drawing:
    def __init__(self, room: Map, tracks: np.ndarray) -> None:
        self.room, (self.low, self.high) = room, _in_view(room, tracks)
        self.scale = SIDE_PX / max(self.high - self.low)
        self.width, self.height = (self.high - self.low) * self.scale
        self.left = MARGIN_PX + (SIDE_PX - self.width) / 2

    def px(self, points_m: np.ndarray) -> np.ndarray:
        from_corner = (points_m - self.low) * (self.scale, -self.scale)
        return np.round(from_corner + np.array([self.left, MARGIN_PX + self.height]), 1)

    def obstacles(self) -> Iterator[str]:
        solids = self.room.obstacles
        centres = np.column_stack([solids["x"], solids["y"]])
        reach = (np.hypot(solids["half"], solids["half_width"]) + solids["radius"])[:, None]
        for one in solids[
            ((centres + reach > self.low) & (centres - reach < self.high)).all(axis=1)
        ]:
            centre, radius = np.array([one.x, one.y]), one.radius * self.scale
            if radius:
                x, y = self.px(centre)
                arc = f"a{radius:.1f} {radius:.1f} 0 1 0"
                yield f"M{x - radius:.1f} {y}{arc} {2 * radius:.1f} 0{arc} {-2 * radius:.1f} 0z"
            else:
                turned = (
                    CORNERS * (one.half, one.half_width) @ [(one.cos, one.sin), (-one.sin, one.cos)]
                )
                yield _path(self.px(centre + turned)) + "z"

    def robot(self, number: int, trip: Trip, track: np.ndarray) -> tuple[str, str, str]:
        """Its path, its two ends, and how it failed if it did, in the order of drawing."""
        points = self.px(track)
        (x, y), (goal_x, goal_y) = points[0], self.px(self.room.goals[number])
        group = f'<g style="color: var(--series-{number % COLOURS})">'
        side = 2 * MARKER_PX
        ends = (
            f'<rect class="goal" x="{goal_x - MARKER_PX:.1f}" y="{goal_y - MARKER_PX:.1f}" '
            f'width="{side}" height="{side}"/><text x="{goal_x}" y="{goal_y}">{number}</text>'
            f'<circle class="start" cx="{x}" cy="{y}" r="{MARKER_PX}"/>'
            f'<text x="{x}" y="{y}">{number}</text>'
        )
        line = _path(points[_moves(points)])
        mishap = MISHAPS.get(trip.status)
        return (
            f'{group}<path class="track" d="{line}"/></g>',
            f"{group}{ends}</g>",
            f'<path class="mishap" d="{_path(points[-1:])}{mishap}"/>' if mishap else "",
        )


def _moves(points: np.ndarray) -> np.ndarray:
    """Which points are in another pixel than the one before."""
    return np.flatnonzero(np.diff(points.round(), axis=0, prepend=np.nan).any(axis=1))


def drawing(room: Map, trips: Sequence[Trip], tracks: np.ndarray) -> str:
    """`tracks` has x and y by step and robot."""
    to = _Drawing(room, tracks)
    robots = (to.robot(number, trip, tracks[:, number]) for number, trip in enumerate(trips))
    layers = "".join(part for layer in zip(*robots, strict=True) for part in layer)
    box = f"0 0 {SIDE_PX + 2 * MARGIN_PX} {to.height + 2 * MARGIN_PX:.0f}"
    floor = f"{to.left:.1f} {MARGIN_PX} {to.width:.1f} {to.height:.1f}"
    frame = 'x="{}" y="{}" width="{}" height="{}"'.format(*floor.split())
    return (
        f'<svg viewBox="{box}" role="img" aria-label="The paths of the robots">'
        f'<rect class="floor" {frame}/><svg {frame} viewBox="{floor}">'  # which clips the obstacles
        f'<path class="obstacles" d="{"".join(to.obstacles())}"/></svg>{layers}</svg>'
    )
