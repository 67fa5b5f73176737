"""Keeping a simulated world in step with the wall clock and with the robots behind a link."""

import time
from collections.abc import Sequence

import numpy as np

from fieldmouse.motors.supervisor import STOP_AFTER_MS

from ..common.errors import UserError
from ..link.mixed_team_link import AnyTeamLink
from ..link.team_link import Report, TeamLink

LOCK_STEP_TIMEOUT_S = 20.0
GIVE_UP_S = 10.0
STANDING = Report(0, 0, 0)


class Synchroniser:
    """Unless in real time, the world waits for every answer, as it always does for robots that have
    a clock of their own. With no team link, or no states to send, this only paces."""

    def __init__(self, team_link: AnyTeamLink | None, frame_hz: int, real_time: bool) -> None:
        self.missed_reports = 0
        self._team_link = team_link
        self._frame_hz = frame_hz
        self._real_time = real_time
        self._waits = not real_time or (
            isinstance(team_link, TeamLink) and team_link.clock is not time
        )
        self._frame_end = time.perf_counter()
        self._silent_frames = dict.fromkeys(team_link.numbers if team_link else (), 0)

    def frame(self, states: Sequence[np.ndarray]) -> dict[int, Report]:
        """Take one frame's time, and return the commands that have changed hands in it."""
        period_s = 1 / self._frame_hz
        self._frame_end = max(self._frame_end, time.perf_counter() - period_s) + period_s
        reports = self._exchange(self._team_link, states) if self._team_link and states else {}
        if self._real_time:
            time.sleep(max(0.0, self._frame_end - time.perf_counter()))
        return reports

    def _exchange(self, team_link: AnyTeamLink, states: Sequence[np.ndarray]) -> dict[int, Report]:
        patience_frames = STOP_AFTER_MS * self._frame_hz // 1000
        if self._waits:
            reports = team_link.exchange(states, LOCK_STEP_TIMEOUT_S)
        else:
            left_s = self._frame_end - time.perf_counter()
            reports = team_link.exchange(states, left_s, patience_frames)
        for number in team_link.numbers:
            if number in reports:
                self._silent_frames[number] = 0
                continue
            if self._waits:
                raise UserError(f"Robot {number} has not answered for {LOCK_STEP_TIMEOUT_S:g} s.")
            self.missed_reports += team_link.health(number).missed > 0  # else it was not its turn
            self._silent_frames[number] += 1
            if self._silent_frames[number] >= patience_frames:
                reports[number] = STANDING  # as its own motors will be by now
        if min(self._silent_frames.values()) >= GIVE_UP_S * self._frame_hz:
            if all(team_link.health(number).charge == "flat" for number in team_link.numbers):
                raise UserError("Every robot's battery is flat, so none will play.")
            raise UserError("No robot answers. Try `fieldmouse doctor`.")
        return reports
