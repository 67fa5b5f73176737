"""Measuring the whole delay, from a camera's exposure round to the wheels, while robots play.

Robots report their wheel speeds, and the camera shows them turn. The delay is the number of frames
by which the first must be shifted to fit the second best.
"""

import math

import numpy as np

from fieldmouse_sim.soccer.camera import MAX_DELAY_FRAMES, Optics
from fieldmouse_sim.soccer.leagues import FRAME_HZ
from fieldmouse_sim.soccer.physics import MOTOR_LAG_S, TRACK_M

SHIFTS = MAX_DELAY_FRAMES + 1
LONGEST_GAP_FRAMES = 4
MEMORY = 1 - 1 / (30 * FRAME_HZ)
ENOUGH_RAD2 = 2.0  # of turning that fits: a few seconds of play


class DelayMeter:
    def __init__(self, robots: int) -> None:
        self.frames = Optics.delay_frames  # until it has been measured
        self._spins = np.zeros(robots)
        self._turned = np.zeros((SHIFTS + LONGEST_GAP_FRAMES, robots))  # in all, the latest first
        self._headings = np.zeros(robots)
        self._gap = SHIFTS
        self._fits = np.zeros(SHIFTS)

    def see(self, headings: np.ndarray) -> None:
        """Take this frame's sighting, if it has one, before its commands."""
        if self._gap <= LONGEST_GAP_FRAMES:
            seen = (headings - self._headings + math.pi / 2) % math.pi - math.pi / 2
            asked = self._turned[:SHIFTS] - self._turned[self._gap :][:SHIFTS]
            self._fits = MEMORY * self._fits + asked @ seen
            if self._fits.max() > ENOUGH_RAD2:
                self.frames = int(self._fits.argmax())
        self._headings[:], self._gap = headings, 0

    def command(self, left_m_s: np.ndarray, right_m_s: np.ndarray) -> None:
        asked = (right_m_s - left_m_s) / TRACK_M
        self._spins += (asked - self._spins) / (MOTOR_LAG_S * FRAME_HZ)
        self._turned[1:] = self._turned[:-1]
        self._turned[0] += self._spins / FRAME_HZ
        self._gap += 1
