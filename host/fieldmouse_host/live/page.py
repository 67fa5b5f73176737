"""The live page of a match, or of a trip.

    with LivePage(setup, port=0) as page:     # 0 takes any free port
        print(page.url)                       # the whole of it is needed
        while playing:
            for command in page.commands():   # see commands.py
                ...
            page.publish(snapshot)            # once they have been obeyed
        page.end()                            # if it is a while before the page closes

No call waits for a browser, or does more than keep a reference. Publish while play is halted
too: the page warns when snapshots stop coming. Where the league's referee keeps the score and calls
the fouls, pass `refereeing=False`, and the page offers only start, halt and stop.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Self

from ..logs.sampling import MOST_SAMPLES, is_sample
from ..logs.snapshot import Setup, Snapshot, encode
from ..logs.trip import TripSetup, TripSnapshot
from ..pages.commands import CommandQueue
from ..pages.server import PageServer
from .commands import Foul, OperatorCommand, Score
from .views import document_for

FAREWELL_S = 0.6  # a tab in the background asks three times in this
CLOSED_S = 10  # a page that has asked for nothing in this time is closed, and not being reloaded
PICTURE_S = 1 / 15  # the camera's picture is made no more often, however many tabs ask


class LivePage:
    def __init__(self, setup: Setup | TripSetup, port: int = 0, refereeing: bool = True) -> None:
        self._refereeing = refereeing
        self._commands = CommandQueue[OperatorCommand]()
        self._now: Snapshot | TripSnapshot | None = None
        self._samples: deque[Snapshot | TripSnapshot] = deque(maxlen=MOST_SAMPLES)
        self._published_at = time.perf_counter()
        self._viewed_at = -math.inf
        self._ended_at: float | None = None
        self._camera: Callable[[], bytes] | None = None
        self._picture, self._pictured_at, self._picturing = b"null", -math.inf, threading.Lock()
        document = document_for(setup, refereeing=refereeing)
        views = {"view": self._view, "camera": self._camera_view}
        self._server = PageServer(port, document, views, OperatorCommand, self._obey)
        self.url = self._server.url

    def publish(self, snapshot: Snapshot | TripSnapshot) -> None:
        if is_sample(self._now, snapshot):
            self._samples.append(snapshot)
        self._now, self._published_at = snapshot, time.perf_counter()
        self._commands.obeyed()

    def show_camera(self, view: Callable[[], bytes]) -> None:
        """`view` gives the JSON of the latest picture. It is called only while a page shows it."""
        self._camera = view

    @property
    def watched(self) -> bool:
        """Whether a page is open."""
        return time.perf_counter() - self._viewed_at < CLOSED_S

    def end(self) -> None:
        """No more snapshots will come."""
        self._ended_at = self._ended_at or time.perf_counter()

    def commands(self) -> list[OperatorCommand]:
        """Those that have come since the last call, in the order to obey them."""
        return self._commands.take()

    def _view(self, query: Mapping[str, float]) -> bytes:
        after = query.get("after", -math.inf)
        self._viewed_at = time.perf_counter()
        # These come before the snapshot, which is then at least as new as they say.
        host = {
            "ended": self._ended_at is not None,
            "camera": self._camera is not None,
            "stops": self._commands.stops,
            "stop_waited_ms": self._commands.stop_waited_ms,
            "frame_age_ms": 1000 * (time.perf_counter() - self._published_at),
        }
        samples = [snapshot for snapshot in self._samples.copy() if snapshot.time > after]
        return encode({"now": self._now, "samples": samples, **host})

    def _camera_view(self, _query: Mapping[str, float]) -> bytes:
        with self._picturing:
            if self._camera and (now := time.perf_counter()) - self._pictured_at >= PICTURE_S:
                self._picture, self._pictured_at = self._camera(), now
            return self._picture

    def _obey(self, command: OperatorCommand) -> HTTPStatus:
        if isinstance(command, Score | Foul) and not self._refereeing:
            return HTTPStatus.FORBIDDEN
        return self._commands.put(command)

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        now = time.perf_counter()
        if self._ended_at and now - self._viewed_at < 2 * FAREWELL_S:
            time.sleep(max(0.0, self._ended_at + FAREWELL_S - now))  # for every tab to hear of it
        self._server.__exit__()
