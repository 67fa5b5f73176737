"""The wait for the operator at full time, and each way in which it ends."""

import pytest

from fieldmouse_host.link.stopping import ask_all_to_stop
from fieldmouse_host.live.commands import Finish, Foul, Score, Start
from fieldmouse_host.logs.snapshot import Robot
from fieldmouse_host.match.control import MatchControl
from fieldmouse_host.match.loop import MatchRecord
from fieldmouse_host.match.review import Review
from fieldmouse_host.match.world_sources import WorldSource
from fieldmouse_sim.soccer.match import Match
from support.snapshots import SETUP, refereed
from support.waiting import until


class Page:
    def __init__(self, *commands):
        self.watched, self.ended, self.shown, self.waiting = True, False, None, list(commands)

    def commands(self):
        taken, self.waiting = self.waiting, []
        return taken

    def publish(self, snapshot):
        self.shown = snapshot

    def end(self):
        self.ended = True


def review(page, log, phase="full time"):
    control = MatchControl(WorldSource(Match(SETUP.league, (None, None), 0)))
    return Review(page, control, MatchRecord(last=refereed(60, phase=phase)), log.append)


def ctrl_c(_seconds):
    raise KeyboardInterrupt


@pytest.mark.parametrize("way", ["finish", "close", "stop", "ctrl-c"])
def test_however_the_wait_ends_the_correction_is_kept(way, monkeypatch):
    page, log = Page(Start(), Score("yellow", 1), Foul("free ball")), []
    with review(page, log) as waiting:
        waiting.begin()
        until(lambda: page.shown)
        assert not page.ended
        {
            "finish": lambda: page.waiting.append(Finish()),
            "close": lambda: setattr(page, "watched", False),
            "stop": ask_all_to_stop,
            "ctrl-c": lambda: monkeypatch.setattr("time.sleep", ctrl_c),
        }[way]()
    (last,) = log
    assert (last.yellow_goals, last.yellow_correction, last.phase) == (1, 1, "full time")
    assert (page.ended, page.shown, last.time > 1) == (True, last, True)
    assert last.robots[0] == Robot("blue", 0, -0.7, 0.0, 1.5)  # whose reports have ceased


@pytest.mark.parametrize(("phase", "watched"), [("full time", False), ("playing", True)])
def test_nothing_waits_without_a_page_or_before_full_time(phase, watched):
    page, log = Page(Score("yellow", 1)), []
    page.watched = watched
    with review(page, log, phase) as waiting:
        waiting.begin()
        assert page.ended
    assert not log


def test_a_fault_is_not_held_back_by_the_wait():
    with pytest.raises(OSError, match="full"), review(page := Page(), []) as waiting:  # noqa: PT012
        waiting.begin()
        raise OSError("full")
    assert page.ended
