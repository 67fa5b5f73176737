"""The live page of a match.

    with LivePage(setup, port=0) as page:     # 0 takes any free port
        print(page.url)                       # the whole of it is needed
        while playing:
            for order in page.orders():       # see orders.py
                ...
            page.publish(moment)

Neither call waits for a browser, or does more than keep a reference. Publish while play is halted
too: the page warns when moments stop coming. Where the league's referee keeps the score and calls
the fouls, pass `refereeing=False`, and the page offers only start, halt and stop.
"""

import threading
import time
from collections import deque
from http import HTTPStatus
from typing import Self

import msgspec

from ..logs.moment import Moment, Setup, encode
from .orders import Foul, Order, Orders, Score
from .server import PageServer
from .views import PLOT_S, SAMPLES_A_SECOND, about, sample_number

FAREWELL_S = 0.5


class LivePage:
    def __init__(self, setup: Setup, port: int = 0, refereeing: bool = True) -> None:
        self._refereeing = refereeing
        self._orders = Orders()
        self._now: Moment | None = None
        self._samples: deque[Moment] = deque(maxlen=PLOT_S * SAMPLES_A_SECOND)
        self._viewed = threading.Event()
        self._viewed_at = -FAREWELL_S
        facts = about(setup, refereeing=refereeing)
        self._server = PageServer(port, facts, self._view, self._obey)
        self.url = self._server.url

    def publish(self, moment: Moment) -> None:
        if self._now is None or sample_number(moment.time) != sample_number(self._now.time):
            self._samples.append(moment)
        self._now = moment

    def orders(self) -> list[Order]:
        """Those that have come since the last call, in the order to obey them."""
        return self._orders.take()

    def _view(self, after: float, _until: float) -> bytes:
        self._viewed_at = time.perf_counter()
        self._viewed.set()
        samples = [moment for moment in self._samples.copy() if moment.time > after]
        return encode({"now": self._now, "samples": samples})

    def _obey(self, text: bytes) -> HTTPStatus:
        try:
            order = msgspec.json.decode(text, type=Order)
        except (msgspec.DecodeError, UnicodeError):
            return HTTPStatus.BAD_REQUEST
        if isinstance(order, Score | Foul) and not self._refereeing:
            return HTTPStatus.FORBIDDEN
        return HTTPStatus.OK if self._orders.put(order) else HTTPStatus.TOO_MANY_REQUESTS

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if time.perf_counter() - self._viewed_at < FAREWELL_S:  # let it fetch the final score
            self._viewed.clear()
            self._viewed.wait(FAREWELL_S)
        self._server.__exit__()
