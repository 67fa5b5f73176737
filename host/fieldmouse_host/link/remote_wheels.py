"""Turning the wheels of a robot that is not playing, without ever waiting for its answers."""

from collections import deque
from math import inf
from typing import NamedTuple, Self

from fieldmouse.link import messages
from fieldmouse.motors.supervisor import STOP_AFTER_MS

from .discovery import find_robots
from .session import HostSession
from .stopping import Stopped, StopWatch

MOST_MM_S = 4096
HOLDS_S = STOP_AFTER_MS / 1000  # a command does, if no other reaches the robot
REPEAT_S = 0.04  # of a command that has been answered
SILENT_S = 0.5
JOIN_S = 1.0
NAP_S = 0.002
UNDER_WAY = 32  # commands that may yet be answered


class Counts(NamedTuple):
    """Of a robot's encoders, modulo 2**16, when a command reached it."""

    sent_s: float  # when that left the host
    left: int
    right: int


class RemoteWheels:
    """Call `drive` again and again, since the robot stops when commands do. Leaving it stops them.

    It calls the robot again only in `join`, so it never takes one back from another host unasked.
    """

    def __init__(self, session: HostSession, number: int) -> None:
        self.number, self.clock = number, session.clock
        self.counts: Counts | None = None  # the latest, if it has encoders
        self.controlled = True  # whether those correct its speeds. Change it while it stands
        self._sent: deque[tuple[int, float]] = deque(maxlen=UNDER_WAY)  # counters and times
        self._session, self._lines = session, list(session.lines)
        self._stop_watch = StopWatch()
        self._speeds = (0, 0)  # that were last sent
        self._first_counter = session.counter + 1  # with which they were
        self._confirmed = False
        self._sent_at = self._free_at = -inf
        self._heard_at = self.clock.perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """On a radio that takes turns, a single stop might be lost under the robot's answer."""
        deadline = self.clock.perf_counter() + HOLDS_S
        while not (self._send(0, 0) and self._confirmed) and self.clock.perf_counter() < deadline:
            self.clock.sleep(NAP_S)

    @property
    def answering(self) -> bool:
        return self.clock.perf_counter() - self._heard_at < SILENT_S

    @property
    def standing(self) -> bool:
        """Whether the robot has said that it has the command to stand."""
        return self._confirmed and self._speeds == (0, 0)

    def join(self) -> None:
        if find_robots(self._session, [self.number], JOIN_S):
            self._lines, self._heard_at = list(self._session.lines), self.clock.perf_counter()

    def drive(self, left_mm_s: int, right_mm_s: int) -> bool:
        """Returns whether these speeds have been sent yet. The line may still be busy."""
        if self._stop_watch.asked():
            raise Stopped
        return self._send(
            *(max(-MOST_MM_S, min(one, MOST_MM_S)) for one in (left_mm_s, right_mm_s))
        )

    def _send(self, left_mm_s: int, right_mm_s: int) -> bool:
        session, now, speeds = self._session, self.clock.perf_counter(), (left_mm_s, right_mm_s)
        for message in session.receive():
            if message.number == self.number and message.kind == messages.ANSWER:
                self._lines, self._heard_at = [message.line], now
                sent_s = dict(self._sent).get(message.counter)
                if sent_s is not None and message.fields[1] >= 0:
                    self.counts = Counts(sent_s, *message.fields[1:3])
                self._confirmed |= message.counter >= self._first_counter
                self._free_at = now if message.counter == session.counter else self._free_at
        fresh = self._confirmed and speeds == self._speeds and now - self._sent_at < REPEAT_S
        if now >= self._free_at and not fresh:
            if speeds != self._speeds:
                self._speeds, self._confirmed = speeds, False
                self._first_counter = session.counter + 1
            self._sent_at, verb = now, messages.SPIN if self.controlled else messages.POWER
            for line in self._lines:
                session.post(line, messages.ASK, self.number, (verb, *speeds))
                size = session.flush(line)  # an answer is as long
                self._sent.append((session.counter, now))
                self._free_at = max(self._free_at, now + line.patience_s(size, size))
        return speeds == self._speeds
