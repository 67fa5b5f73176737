"""Noticing, before a match, that robots hold models which were trained for another league."""

import sys
from contextlib import suppress

from ..common.errors import UserError
from ..link.rpc import RpcClient
from ..link.session import HostSession
from ..models import shipped

PATIENCE_S = 1.0  # a robot that is slow to answer must not hold up the kick-off


def warn_of_other_leagues(session: HostSession, numbers: list[int], league: str) -> None:
    """Keepers make no decisions, and firmware of version 0.1.0 does not name a league."""
    for number in filter(None, numbers):
        with suppress(UserError):
            trained = RpcClient(session, number, PATIENCE_S).describe().get("league")
            if trained not in (None, league):
                print(
                    f"Robot {number}'s model was trained for {trained}, so it will play {league} "
                    f"badly. `fieldmouse push {shipped.PREFIX}{league}` replaces it.",
                    file=sys.stderr,
                )
