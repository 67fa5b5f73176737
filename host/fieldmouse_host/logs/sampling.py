"""Which snapshots a page's plots show. They stand still whenever the robots do."""

from .snapshot import Snapshot
from .trip import TripSnapshot

PLOT_S = 60
SAMPLES_A_SECOND = 5
MOST_SAMPLES = PLOT_S * SAMPLES_A_SECOND
IN_PLAY = ("playing", "under way")


def is_sample(before: Snapshot | TripSnapshot | None, now: Snapshot | TripSnapshot) -> bool:
    """The first of each phase, and of each fifth of a second of play."""
    if before is None or before.phase != now.phase:
        return True
    due = int(now.time * SAMPLES_A_SECOND) != int(before.time * SAMPLES_A_SECOND)
    return due and now.phase in IN_PLAY
