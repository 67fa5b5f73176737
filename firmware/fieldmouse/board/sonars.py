"""A ring of HC-SR04 sonars, fired one at a time and timed by interrupts, so nothing waits.

One that hears nothing holds its echo high for 38 ms by its datasheet, but many do so for up to
200 ms, and some until their power is cut. No sonar is fired while its echo pin is high.
"""

from time import sleep_us, ticks_ms, ticks_us
from typing import Any

from machine import Pin

from ..native import words
from ..navigation.view import FAR_MM, SONARS, Ring
from ..ticks import elapsed

_SOONEST_MS = 10  # from one sonar to the next, for the last ping to fade
_LATEST_MS = 40  # an echo that has not ended by now is from beyond FAR_MM
_CYCLE_MS = 60  # the least that the datasheet advises, between one sonar's pings
_STUCK_MS = 300

# pyright: reportArgumentType=false, reportAttributeAccessIssue=false


class _Sonar:
    def __init__(self, trigger: Any, echo: Any, sector: int) -> None:
        self.trigger = Pin(trigger, Pin.OUT, value=0)
        self.echo = Pin(echo, Pin.IN)
        self.sector = sector
        self.fired_ms = self.low_ms = ticks_ms()  # when its echo was last seen low
        self.fault = ""


class Sonars:
    """Each sonar is a trigger pin, an echo pin that others may share, and a sector.

    A sonar that is dead or stuck reads 0, so that the robot keeps away from what it cannot see.
    `ranges_mm` is a Ring. Its ranges count from the robot's rim, and `insets_mm` says for each
    sector how far inside that its sonar is.
    """

    def __init__(
        self, sonars: list[Any], irq_options: dict[str, bool], insets_mm: Any = None
    ) -> None:
        self._insets_mm = insets_mm or bytes(SONARS)
        self.ranges_mm = words(Ring.WORDS)
        for sector in range(SONARS):
            self.ranges_mm[sector] = FAR_MM
        self._edges = self._rose_us = self._width_us = 0
        self._listening: Any = None  # the sonar that was fired last, until it has been read
        self._sonars = [_Sonar(*sonar) for sonar in sonars]
        for sonar in self._sonars:
            self.ranges_mm[sonar.sector] = 0
            self.ranges_mm[Ring.fitted] |= 1 << sonar.sector
            sonar.echo.irq(self._edge, Pin.IRQ_RISING | Pin.IRQ_FALLING, **irq_options)
        self.fitted = self.ranges_mm[Ring.fitted]

    def tick(self, now_ms: int) -> None:
        if self._listening:
            waited_ms = elapsed(now_ms, self._listening.fired_ms)
            if waited_ms < (_SOONEST_MS if self._edges > 1 else _LATEST_MS):
                return
            self._read(self._listening)
            self._listening = None
        if sonar := self._next(now_ms):
            sonar.fired_ms = now_ms
            self._edges = 0
            self._listening = sonar
            sonar.trigger(1)
            sleep_us(10)
            sonar.trigger(0)

    def faults(self) -> list[str]:
        """Sonars are numbered from 1, in the order of the settings."""
        return [f"sonar {i} {one.fault}" for i, one in enumerate(self._sonars, 1) if one.fault]

    def _next(self, now_ms: int) -> Any:
        """Of those that are ready, the one that has waited longest."""
        chosen, longest_ms = None, _CYCLE_MS  # more than that, since ticks are rounded down
        i = len(self._sonars)
        while i:  # a `for` would make this frame wide enough to come from the heap
            i -= 1
            waited_ms = self._waited_ms(self._sonars[i], now_ms)
            if waited_ms > longest_ms:
                chosen, longest_ms = self._sonars[i], waited_ms
        return chosen

    def _waited_ms(self, sonar: _Sonar, now_ms: int) -> int:
        """Since its last ping, or 0 while its echo pin is high. This also notices a stuck one."""
        if not sonar.echo():
            sonar.low_ms = now_ms
            return elapsed(now_ms, sonar.fired_ms)
        if elapsed(now_ms, sonar.low_ms) >= _STUCK_MS:
            sonar.fault = "has its echo pin stuck high: switch it off and on"
            self._note(sonar, 0)
        return 0

    def _read(self, sonar: _Sonar) -> None:
        range_mm = FAR_MM if self._edges else 0
        if self._edges > 1:  # there and back at 343 m/s
            range_mm = min(min(self._width_us, 30000) * 343 // 2000, FAR_MM)
        self._note(sonar, range_mm)
        sonar.fault = "" if self._edges else "does not respond: check its wires"

    def _note(self, sonar: _Sonar, range_mm: int) -> None:
        if range_mm < FAR_MM:
            range_mm = max(range_mm - self._insets_mm[sonar.sector], 0)
        self.ranges_mm[sonar.sector] = range_mm
        self.ranges_mm[Ring.fresh] |= 1 << sonar.sector

    def _edge(self, pin: Pin) -> None:
        """Edges are counted, since by the time that a soft interrupt runs the level may differ."""
        if self._listening and pin is self._listening.echo and self._edges < 2:
            if self._edges:
                self._width_us = elapsed(ticks_us(), self._rose_us)
            self._rose_us = ticks_us()
            self._edges += 1
