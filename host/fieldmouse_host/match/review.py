"""After the final whistle, while a page is open, the operator has the last word on the score."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

from fieldmouse_sim.soccer.world.leagues import FRAME_HZ

from ..link.stopping import StopWatch
from ..live.commands import Finish, Score
from ..live.page import LivePage
from ..logs.snapshot import Robot, Snapshot
from .control import MatchControl
from .loop import MatchRecord
from .snapshots import score_of

NAP_S = 0.05


def _without_reports(robot: Robot) -> Robot:
    """Nobody asks the robots behind a link any more, so what they last said would grow old."""
    seen = Robot(robot.team, robot.number, robot.x, robot.y, robot.heading)
    return robot if robot.link is None else seen


class Review:
    """Call `begin` when play has ended. Leaving the `with` block then waits for the operator.

    A thread takes the corrections, so that meanwhile the robots can be stopped and their models
    saved. Each correction is one more frame of the log.
    """

    def __init__(
        self,
        page: LivePage,
        control: MatchControl,
        record: MatchRecord,
        log: Callable[[Snapshot], object],
    ) -> None:
        self._page, self._control, self._record, self._log = page, control, record, log
        self._stop_watch, self._over = StopWatch(), threading.Event()
        self._thread: threading.Thread | None = None

    def begin(self) -> None:
        last = self._record.last
        if last and last.phase == "full time" and self._page.watched:
            self._thread = threading.Thread(target=self._take_corrections, args=(last,))
            self._thread.start()
        else:
            self._page.end()

    def _take_corrections(self, last: Snapshot) -> None:
        last = replace(last, robots=tuple(map(_without_reports, last.robots)))
        while not self._over.wait(NAP_S) and self._page.watched and not self._stop_watch.asked():
            for command in self._page.commands():
                if isinstance(command, Finish):
                    self._over.set()
                elif isinstance(command, Score):
                    self._control.correct(command)
            if (corrected := replace(last, **score_of(self._control))) != last:
                self._record.last = last = replace(corrected, time=last.time + 1 / FRAME_HZ)
                self._log(last)
            self._page.publish(last)
        self._page.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, fault: BaseException | None, _trace: object) -> None:
        if not self._thread:
            return
        with suppress(KeyboardInterrupt):
            if not fault and self._thread.is_alive():
                print("Full time. Press Finish on the page, or Ctrl-C here.", file=sys.stderr)
            while not fault and self._thread.is_alive():
                time.sleep(NAP_S)  # on Windows, Ctrl-C breaks a sleep but not a wait for a lock
        self._over.set()
        self._thread.join()
