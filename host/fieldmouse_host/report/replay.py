"""The section of a report that plays a match again, as HTML. A report can have one."""

import base64
from html import escape
from pathlib import Path

import numpy as np

from fieldmouse.soccer import SKILLS
from fieldmouse_sim.soccer.rules.referee import CALLS
from fieldmouse_sim.soccer.world.leagues import League

from ..common.sighting import Team
from ..logs.outcome import ScoreChange, ending
from ..logs.reader import LogReader
from ..logs.snapshot import Setup, encode
from ..pages.document import PLAYER, in_script, joined
from ..pages.soccer import SIZES, SOCCER
from . import rows

OWN = [Path(__file__).with_suffix(ending) for ending in (".html", ".css", ".js")]


def of_match(league: League, names: tuple[str, str], snapshots: list[np.record]) -> str:
    """Of a simulated match, in which the first team is ours, and is blue."""
    played = rows.of_snapshots(snapshots), rows.changes_in(snapshots)
    return _section(Setup(league, *names), "blue", *played)


def of_log(path: Path) -> str:
    log = LogReader(path)
    numbers, changes, last = rows.of_log(log)
    note = "" if log.whole else f'<p class="caution">{escape(ending(last, log.whole))}</p>'
    return note + _section(log.setup, last.ours, numbers, changes)


def _section(setup: Setup, ours: Team, numbers: np.ndarray, changes: list[ScoreChange]) -> str:
    about = {
        "setup": setup,
        "ours": ours,
        "sizes": SIZES,
        "skills": SKILLS,
        "phases": rows.PHASES,
        "calls": CALLS,
        "columns": rows.Refereeing._fields,
        "rowsPerSecond": rows.ROWS_A_SECOND,
        "unseen": rows.UNSEEN,
        "changes": changes,
        "rows": base64.b64encode(numbers.astype("<i2").tobytes()).decode(),
    }
    body, style, script = joined((*SOCCER, *PLAYER, *OWN))
    start = f"startReplay({in_script(encode(about))});"
    return f"<style>{style}</style>{body}<script>{script}\n{start}</script>"
