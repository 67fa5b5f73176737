"""A stand-in for `pyb`."""

import rig
from machine import PWM, Pin, count  # noqa: F401


class Timer:
    PWM, ENC_A = 0, 9

    def __init__(self, number, **options):
        self.number = number

    def period(self):
        return 4199

    def channel(self, number, mode, pin=None, pulse_width=0):
        self.output = pin and PWM(pin, 0, 0)
        return self

    def pulse_width(self, ticks):
        self.output.duty_u16(min(ticks, 4200) * 65535 // 4200)

    def counter(self):
        return count(rig.TIMERS.index(self.number)) & 0xFFFF
