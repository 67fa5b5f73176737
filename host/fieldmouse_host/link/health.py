"""What a robot behind a link has said of itself, and how well it answers."""

import math
from dataclasses import dataclass, field

from ..common.status import Charge, Status

CALL_EVERY = 4  # chances that a robot misses, to each HELLO
MEMORY = 0.02  # of `answered`, for each chance
SILENT_S = 1.0
LOW_S = 5.0  # for which a battery counts as low, since it sags and recovers with every move


@dataclass
class Health:
    """What it has not said lately is unknown: None, a battery of 0, and no gauges."""

    answering: bool = False
    heard_at: float | None = None  # its last report, by its line's clock
    armed: bool | None = None
    confirmed_stop: bool = False  # it has said that it is disarmed, since the team was stopped
    action: int | None = None
    wheels_mm_s: tuple[int, int] | None = None
    battery_mv: int = 0  # also 0 if it has no means to tell
    charge: Charge | None = None
    gauges: dict[int, int] = field(default_factory=dict)  # as the task's robot.py gives them
    pose: tuple[float, list[int]] | None = None  # when a navigator's last came, and its fields
    answered: float = 0  # the share of its recent chances
    offered: float = 0  # what that would be if it had answered every one, since both start at 0
    missed: int = CALL_EVERY - 1  # chances in a row
    _asked_at: float | None = None  # the first of those
    _low_until: float = -math.inf

    @property
    def needs_calling(self) -> bool:
        return self.missed % CALL_EVERY == CALL_EVERY - 1

    def status(self, stop_unconfirmed: bool) -> Status | None:
        if stop_unconfirmed:
            return "stop not confirmed"
        if not self.answering:
            return "not answering"
        return None if self.armed is None else "armed" if self.armed else "disarmed"

    def note_chance(self, now: float) -> None:
        """It counts as missed until the answer comes."""
        self.missed += 1
        self.answered *= 1 - MEMORY
        self.offered += MEMORY * (1 - self.offered)
        if self._asked_at is None:
            self._asked_at = now

    def note_answer(self) -> None:
        self.missed, self._asked_at = 0, None
        self.answered = min(self.answered + MEMORY, 1)

    def note_report(self, fields: list[int], now: float) -> None:
        armed, action, left_mm_s, right_mm_s, gauge, reading = fields[:6]
        self.answering, self.heard_at = True, now
        self.armed, self.wheels_mm_s = bool(armed), (left_mm_s, right_mm_s)
        self.action = action if armed else None  # else it is left over, as the gauges are
        if not armed:
            self.gauges.clear()
        if not gauge:
            self._note_battery(reading, now)
        elif armed:
            self.gauges[gauge - 1] = reading

    def _note_battery(self, reading: int, now: float) -> None:
        """As `gauge_battery` writes it."""
        if reading >= 0:
            self.battery_mv, self.charge = 4 * reading, "low" if now < self._low_until else None
        else:
            self.battery_mv, self.charge = 8 * (~reading >> 1), "flat" if ~reading & 1 else "low"
            self._low_until = now + LOW_S

    def forget_play(self) -> None:
        self.armed = self.action = self.wheels_mm_s = None
        self.gauges.clear()

    def forget_if_silent(self, now: float) -> None:
        if self._asked_at is not None and now - self._asked_at >= SILENT_S:
            self.answering, self.battery_mv, self.answered = False, 0, 0
            self.charge, self._low_until = None, -math.inf
            self.forget_play()
