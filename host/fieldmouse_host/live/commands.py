"""What the operator can ask of a match. `MatchControl` and `Review` carry these out."""

from typing import Annotated, Literal

from msgspec import Meta

from ..common.sighting import Team
from ..pages.commands import Command, Start, Stop


class Halt(Command, frozen=True):
    """Stop the clock, and have the robots stand."""


class Score(Command, frozen=True):
    """Add goals to a team's score, or take them away."""

    team: Team
    change: Annotated[int, Meta(ge=-99, le=99)]


class Foul(Command, frozen=True):
    """Award a restart to `team`. A free ball is nobody's, and is taken in the ball's quarter."""

    call: Literal["kick-off", "free ball", "penalty", "goal kick"]
    team: Team | None = None

    def __post_init__(self) -> None:
        if (self.team is None) != (self.call == "free ball"):
            raise ValueError("a free ball is for no team, and any other call is for one")


class Finish(Command, frozen=True):
    """At full time: the score is right, and the command may end."""


OperatorCommand = Start | Halt | Stop | Score | Foul | Finish
