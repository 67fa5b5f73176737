"""Two wheels behind H-bridges, each held to its speed by its encoder if it has one.

Power is in thousandths of full.
"""

from typing import Any

from ..fixed import clamp
from ..layout import Struct, array, word
from ..native import kernel, words
from ..ticks import elapsed

MAX_FULL_MM_S = 8000
_FULL_DUTY = 65535
# An encoder that is backwards or broken can add only this much, so no wheel runs away.
_MOST_CORRECTION = 300
_MOST_START = 500
_LEAST_TRIM = 500
_MOST_TRIM = 1500
_MOST_PROPORTIONAL = 500
_MOST_INTEGRAL = 5000
_SUM_SCALE = 100_000
_STALE_MS = 100  # a count that is older gives no speed


class Wheel(Struct):
    trim = word(_LEAST_TRIM, _MOST_TRIM, "Its share of its due, in thousandths", 1000)
    target_mm_s = word(-4096, 4096)
    count = word(0, 0xFFFF)
    error_sum = word(-_SUM_SCALE * _MOST_CORRECTION, _SUM_SCALE * _MOST_CORRECTION)
    correction = word(-_MOST_CORRECTION, _MOST_CORRECTION)

    # Either driver brakes while both of its inputs are high, and coasts while both are low.
    first_level = word(0, 1, "A TB6612 has two levels for the direction, and a duty")
    second_level = word(0, 1)
    duty = word(0, _FULL_DUTY)
    first_duty = word(0, _FULL_DUTY, "A DRV8833 brakes between pulses, so that speed follows duty")
    second_duty = word(0, _FULL_DUTY)


class Axle(Struct):
    um_per_count = word(0, 20_000)
    full_mm_s = word(50, MAX_FULL_MM_S, "At full power")
    start_power = word(0, _MOST_START, "What it takes to make a wheel turn at all")
    proportional = word(0, _MOST_PROPORTIONAL, "Per cent of the error in speed", 40)
    integral = word(0, _MOST_INTEGRAL, "Per cent of it, each second", 1000)
    controlled = word(0, 1, "0 if the encoders are to be ignored until the next command")
    counted = word(0, 1, "1 if the wheels' counts were taken since they last stood")
    counted_ms = word()
    switched = word(0, 1, "1 until the levels that have changed are at the pins", 1)
    high = word(1, 1, "The standby pin's level while the wheels are powered", 1)
    wheels = array(Wheel, 2, doc="Left and right")


_LEFT = Axle.wheels
_RIGHT = Axle.wheels + Wheel.WORDS


@kernel
def _power_for(axle: Axle, speed_mm_s: int) -> int:
    return speed_mm_s * 1000 // axle.full_mm_s  # under 2**18


@kernel
def _power(axle: Axle, wheel: Wheel) -> int:
    wanted = _power_for(axle, wheel.target_mm_s)
    power = wanted * wheel.trim // 1000 * (1000 - axle.start_power) // 1000
    if wanted:
        power += axle.start_power if wanted > 0 else -axle.start_power
    return clamp(power + wheel.correction, -1000, 1000)


@kernel
def _set_duty(axle: Axle, wheel: Wheel) -> None:
    if not wheel.target_mm_s:  # what is left of a correction would make it creep
        wheel.error_sum = wheel.correction = 0
    duty = _power(axle, wheel) * _FULL_DUTY // 1000
    if wheel.first_level != int(duty >= 0) or wheel.second_level != int(duty <= 0):
        axle.switched = 1
    wheel.first_level, wheel.second_level, wheel.duty = int(duty >= 0), int(duty <= 0), abs(duty)
    wheel.first_duty, wheel.second_duty = _FULL_DUTY + min(duty, 0), _FULL_DUTY - max(duty, 0)


@kernel
def _aim(axle: Axle, left_mm_s: int, right_mm_s: int) -> None:
    """The last corrections stand."""
    axle.wheels[0].target_mm_s, axle.wheels[1].target_mm_s = left_mm_s, right_mm_s
    axle.controlled = 1
    if not (left_mm_s or right_mm_s):
        axle.counted = 0
    _set_duty(axle, axle.wheels[0])
    _set_duty(axle, axle.wheels[1])


@kernel
def _control(axle: Axle, wheel: Wheel, count: int, elapsed_ms: int) -> None:
    """A step of proportional and integral control."""
    moved = ((count - wheel.count + 0x8000) & 0xFFFF) - 0x8000
    wheel.count = count
    if not (axle.controlled and axle.counted and 0 < elapsed_ms <= _STALE_MS):
        return
    speed_mm_s = moved * axle.um_per_count // elapsed_ms  # under 2**30
    speed_mm_s = clamp(speed_mm_s, -MAX_FULL_MM_S, MAX_FULL_MM_S)
    error = clamp(_power_for(axle, wheel.target_mm_s) - _power_for(axle, speed_mm_s), -1000, 1000)
    total = wheel.error_sum + error * elapsed_ms * axle.integral  # under 2**30
    wheel.error_sum = clamp(total, -_SUM_SCALE * _MOST_CORRECTION, _SUM_SCALE * _MOST_CORRECTION)
    power = wheel.error_sum // _SUM_SCALE + error * axle.proportional // 100
    wheel.correction = clamp(power, -_MOST_CORRECTION, _MOST_CORRECTION)
    _set_duty(axle, wheel)


@kernel
def _correct(axle: Axle, left_count: int, right_count: int, now_ms: int) -> None:
    _control(axle, axle.wheels[0], left_count & 0xFFFF, elapsed(now_ms, axle.counted_ms))
    _control(axle, axle.wheels[1], right_count & 0xFFFF, elapsed(now_ms, axle.counted_ms))
    axle.counted, axle.counted_ms = 1, now_ms


class Wheels:
    """A bridge is three functions: two that set a pin and one that sets a duty, as for a TB6612;
    or two that set a duty and None, as for a DRV8833. A counter gives its count, modulo 2**16."""

    def __init__(
        self,
        bridges: list[Any],
        counters: list[Any],
        standby: list[Any],
        um_per_count: int,
        full_mm_s: int,
    ) -> None:
        self.counters = counters
        # Each output, with the word that it shows.
        self._levels: list[Any] = [(pin, Axle.high) for pin in standby]
        self._duties: list[Any] = []
        for (first, second, speed), at in zip(bridges, (_LEFT, _RIGHT)):
            if speed:
                self._levels += (first, at + Wheel.first_level), (second, at + Wheel.second_level)
                self._duties.append((speed, at + Wheel.duty))
            else:
                self._duties += (first, at + Wheel.first_duty), (second, at + Wheel.second_duty)
        self._axle = words(Axle.WORDS, Axle.FIRST)
        self._axle[Axle.um_per_count] = um_per_count
        self._axle[Axle.full_mm_s] = self.full_mm_s = full_mm_s

    def parameters(self) -> tuple[Any, ...]:
        axle = self._axle
        return (
            ("start_power", "per mille", 0, _MOST_START, axle, Axle.start_power),
            ("left_trim", "per mille", _LEAST_TRIM, _MOST_TRIM, axle, _LEFT + Wheel.trim),
            ("right_trim", "per mille", _LEAST_TRIM, _MOST_TRIM, axle, _RIGHT + Wheel.trim),
            ("wheel_p", "%", 0, _MOST_PROPORTIONAL, axle, Axle.proportional),
            ("wheel_i", "%/s", 0, _MOST_INTEGRAL, axle, Axle.integral),
        )

    def counts(self) -> list[int]:
        return [counter() & 0xFFFF for counter in self.counters] or [-1, -1]

    def drive(self, left_mm_s: int, right_mm_s: int) -> None:
        """Speeds are within +-4096. A wheel that is asked for zero brakes."""
        _aim(self._axle, left_mm_s, right_mm_s)
        self._apply(self._axle)

    def control(self, controlled: bool) -> None:
        """Whether the encoders correct the speeds that were last asked for, as they usually do."""
        self._axle[Axle.controlled] = controlled

    def release(self) -> None:
        """Drive every pin low, so that the wheels turn freely."""
        for pin, _ in self._levels:
            pin(0)
        for pin, _ in self._duties:
            pin(0)
        self._axle[Axle.switched] = 1

    def correct(self, now_ms: int) -> None:
        """While they turn, a hundred times a second."""
        if counters := self.counters:
            _correct(self._axle, counters[0](), counters[1](), now_ms)
            self._apply(self._axle)

    def _apply(self, axle: Any) -> None:
        if axle[Axle.switched]:
            axle[Axle.switched] = 0
            for pin, at in self._levels:
                pin(axle[at])
        for pin, at in self._duties:
            pin(axle[at])
