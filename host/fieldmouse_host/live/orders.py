"""What the operator can ask of a match. The match loop takes these with `match order: case ...`."""

import threading
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..sighting import Team

Goals = Annotated[int, Meta(ge=0, le=999)]
MOST_WAITING = 32


class _Order(Struct, frozen=True, forbid_unknown_fields=True, tag_field="order", tag=str.lower):
    pass


class Start(_Order, frozen=True):
    """Play on, after a halt or a stop."""


class Halt(_Order, frozen=True):
    """Stop the clock, and have the robots stand."""


class Stop(_Order, frozen=True):
    """The emergency stop: disarm the robots until the next `Start`."""


class Score(_Order, frozen=True):
    """Correct the score to this."""

    blue: Goals
    yellow: Goals


class Foul(_Order, frozen=True):
    """Award a restart to `team`. A free ball is nobody's, and is taken in the ball's quarter."""

    call: Literal["kick-off", "free ball", "penalty", "goal kick"]
    team: Team | None = None

    def __post_init__(self) -> None:
        if (self.team is None) != (self.call == "free ball"):
            raise ValueError("a free ball is for no team, and any other call is for one")


Order = Start | Halt | Stop | Score | Foul


class Orders:
    """A short queue, in which there is always room for a stop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[Order] = []

    def put(self, order: Order) -> bool:
        """Returns whether there was room. A stop goes first, and cancels a start that waits."""
        with self._lock:
            if isinstance(order, Stop):
                others = (one for one in self._waiting if not isinstance(one, Start | Stop))
                self._waiting = [order, *others]
            elif len(self._waiting) < MOST_WAITING:
                self._waiting.append(order)
            else:
                return False
        return True

    def take(self) -> list[Order]:
        with self._lock:
            taken, self._waiting = self._waiting, []
        return taken
