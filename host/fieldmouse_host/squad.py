"""One team's robots at play: world states out to every line, and their reports back."""

import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fieldmouse import messages
from fieldmouse.lcs.sharing import SHARED_WORDS
from fieldmouse.supervisor import STOP_AFTER_MS

from .errors import UserError
from .link.caller import Caller, Message
from .link.line import Line
from .stopping import Stopped, StopWatch

NAP_S = 0.0002
REPEAT_AFTER_S = 0.05
CALL_EVERY = 4  # chances that a robot misses, to each HELLO
REPORT_BYTES = 22
MEMORY = 0.02  # of `Health.answered`, for each chance
JUDGED_AFTER_FRAMES = 60


@dataclass(frozen=True)
class Report:
    action: int
    left_mm_s: int
    right_mm_s: int
    age_frames: int = 0


@dataclass
class Health:
    battery_mv: int = 0  # or 0 if it has no means to tell
    answered: float = 0  # the share of its recent chances
    gauges: dict[int, int] = field(default_factory=dict)  # as the task's robot.py gives them
    missed: int = CALL_EVERY - 1  # chances in a row


@dataclass
class Pace:
    busy_until: float = 0
    offered: int = 0
    carried: int = 0
    warned: bool = False


class Squad:
    """The robots with these numbers, which play `task`. `arming` is the fields of its ARM.

    Without `motors` they think and report, and their wheels stay still.
    """

    def __init__(
        self,
        caller: Caller,
        numbers: Iterable[int],
        task: str,
        arming: Sequence[int] = (),
        motors: bool = False,
    ) -> None:
        self.numbers = list(numbers)
        self.passed_on = 0
        self._caller = caller
        self._task = task
        self._arming = arming
        self._drivers = messages.EVERYONE if motors else messages.NOBODY
        self._health = {number: Health() for number in self.numbers}
        self._paces = {line: Pace() for line in caller.lines}
        self._stop_watch = StopWatch()

    def health(self, number: int) -> Health:
        return self._health[number]

    def stop(self) -> None:
        """The robots disarm, and save what they have learned. The next exchange arms them."""
        self._caller.stop()

    def exchange(
        self, states: Sequence[np.ndarray], timeout_s: float, late_frames: int = 0
    ) -> dict[int, Report]:
        """Send a frame's world states, and wait until all robots have answered or time is up.

        Answers that are up to `late_frames` old count until a newer one comes. Silent robots are
        called, and disarmed ones armed. The rules that robots offer are passed on, in their order.
        """
        caller = self._caller
        caller.frame += 1
        reports: dict[int, Report] = {}
        offers: list[tuple[int, list[int]]] = []
        waiting_for = set(self.numbers)
        now = repeat_at = time.perf_counter()
        deadline = now + timeout_s
        while True:
            if now >= repeat_at:
                self._send(states, waiting_for)
                repeat_at = time.perf_counter() + REPEAT_AFTER_S
            for message in caller.receive():
                age_frames = (caller.frame - message.frame) & 127
                if message.number not in self._health:
                    continue
                if message.kind == messages.OFFER:
                    offers.append((message.number, message.fields[:SHARED_WORDS]))
                elif (report := self._note(message, age_frames)) and age_frames <= late_frames:
                    reports[message.number] = report
                    if age_frames == 0:
                        waiting_for.discard(message.number)
            now = time.perf_counter()
            if not waiting_for or now >= deadline:
                break
            time.sleep(NAP_S)
        self._pass_on(sorted(offers))
        return reports

    def _note(self, message: Message, age_frames: int) -> Report | None:
        health = self._health[message.number]
        health.missed = 0
        if (task := self._caller.tasks.get(message.number)) != self._task:
            raise UserError(f"Robot {message.number} is flashed for {task}, not {self._task}.")
        health.answered = min(health.answered + MEMORY, 1)
        if message.kind != messages.REPORT:
            return None
        armed, action, left_mm_s, right_mm_s, gauge, reading = message.fields[:6]
        if gauge:
            health.gauges[gauge - 1] = reading
        else:
            health.battery_mv = 4 * reading
        if not armed:
            self._caller.post(message.line, messages.ARM, self._drivers, self._arming)
        return Report(action, left_mm_s, right_mm_s, age_frames) if armed else None

    def _send(self, states: Sequence[np.ndarray], waiting_for: set[int]) -> None:
        if self._stop_watch.asked():
            raise Stopped
        invited: set[int] = set()
        for line in self._caller.lines:
            pace = self._paces[line]
            pace.offered += 1
            if time.perf_counter() >= pace.busy_until:
                pace.carried += 1
                turn = self.numbers[pace.carried % len(self.numbers)]
                speakers = [turn] if line.takes_turns else self.numbers
                self._post(line, states, speakers)
                self._charge(
                    line, line.seconds(self._caller.flush(line), REPORT_BYTES * len(speakers))
                )
                invited.update(speakers)
        for number in invited & waiting_for:
            self._health[number].missed += 1
            self._health[number].answered *= 1 - MEMORY

    def _post(self, line: Line, states: Sequence[np.ndarray], speakers: list[int]) -> None:
        """On a half-duplex line one robot speaks in each frame, after the host's last message."""
        silent = [n for n in speakers if self._health[n].missed % CALL_EVERY == CALL_EVERY - 1]
        who = messages.EVERYONE
        if line.takes_turns:
            who = messages.NOBODY if silent else speakers[0]
            states = [*states[speakers[0] + 1 :], *states[: speakers[0] + 1]]
        for state in states:
            self._caller.post(line, messages.WORLD, who, state)
        for number in silent:
            self._caller.call(line, number)

    def _charge(self, line: Line, busy_s: float) -> None:
        """Frames that a line has no time for are left out, since queued ones would be stale."""
        pace = self._paces[line]
        if pace.carried == 1 and busy_s > STOP_AFTER_MS / 1500:
            raise UserError(
                f"{line.url} is too slow: a frame takes it {busy_s * 1000:.0f} ms, and robots stop "
                f"{STOP_AFTER_MS} ms after the last one. Use a higher baud rate."
            )
        pace.busy_until = max(pace.busy_until + busy_s, time.perf_counter() + busy_s / 2)
        share = pace.carried / pace.offered
        if pace.offered >= JUDGED_AFTER_FRAMES and share < 0.85 and not pace.warned:
            pace.warned = True
            print(
                f"{line.url} is too slow for the frame rate: it carries {share:.0%} of the frames. "
                "Use a higher baud rate.",
                file=sys.stderr,
            )

    def _pass_on(self, offers: list[tuple[int, list[int]]]) -> None:
        self.passed_on += len(offers)
        for line in self._caller.lines if offers else ():
            for number, rule in offers:
                self._caller.post(line, messages.RULE, messages.NOBODY, [*rule, number])
            if not line.takes_turns:
                self._caller.flush(line)
