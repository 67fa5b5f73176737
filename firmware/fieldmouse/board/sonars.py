"""A ring of HC-SR04 sonars, fired one at a time and timed by interrupts, so nothing waits."""

from time import sleep_us, ticks_us

from machine import Pin

from ..native import const, object, words

_SECTORS = const(16)
_FAR_MM = const(4095)
_SOONEST_MS = const(10)  # for the last ping to fade
_LATEST_MS = const(40)  # a sonar that hears nothing holds its echo high for 38
_TICKS_MASK = const(0x3FFFFFFF)

# pyright: reportOperatorIssue=false


class Sonars:
    """Each sonar is a trigger pin, an echo pin that others may share, and a sector.

    A sonar that does not respond reads 0, so that the robot keeps away from what it cannot see.
    """

    def __init__(self, sonars: list[object], irq_options: dict[str, bool]) -> None:
        self.ranges_mm = words(_SECTORS)
        for sector in range(_SECTORS):
            self.ranges_mm[sector] = _FAR_MM
        self._index = self._fired_ms = self._edges = self._rose_us = self._width_us = 0
        self._sonars = [
            (Pin(trigger, Pin.OUT, value=0), Pin(echo, Pin.IN), sector)
            for trigger, echo, sector in sonars
        ]
        for _, echo, sector in self._sonars:
            self.ranges_mm[sector] = 0
            echo.irq(self._edge, Pin.IRQ_RISING | Pin.IRQ_FALLING, **irq_options)

    def tick(self, now_ms: int) -> None:
        waited_ms = (now_ms - self._fired_ms) & _TICKS_MASK
        if waited_ms >= (_SOONEST_MS if self._edges > 1 else _LATEST_MS):
            self.ranges_mm[self._sonars[self._index][2]] = self._range_mm()
            self._index = (self._index + 1) % len(self._sonars)
            self._fired_ms = now_ms
            self._edges = 0
            trigger = self._sonars[self._index][0]
            trigger(1)
            sleep_us(10)
            trigger(0)

    def _range_mm(self) -> int:
        if self._edges < 2:
            return _FAR_MM if self._edges else 0
        return min(min(self._width_us, 30000) * 343 // 2000, _FAR_MM)  # there and back at 343 m/s

    def _edge(self, pin: Pin) -> None:
        """Edges are counted, since by the time that a soft interrupt runs the level may differ."""
        if pin is self._sonars[self._index][1] and self._edges < 2:
            if self._edges:
                self._width_us = (ticks_us() - self._rose_us) & _TICKS_MASK
            self._rose_us = ticks_us()
            self._edges += 1
