"""What is particular to the pyboard. Every chip's module has these same names."""

import machine
from machine import ADC, WDT
from pyb import Pin, Timer

from ..native import const, object

HARD_IRQ = {"hard": True}
_LONGEST_MS = const(30_000)
_watched = False


def pwm(place: tuple[str, int, int]) -> object:
    pin, number, channel = place
    timer = Timer(number, freq=20_000)
    output, ticks = timer.channel(channel, Timer.PWM, pin=Pin(pin), pulse_width=0), timer.period()
    return lambda duty: output.pulse_width(duty * (ticks + 2) >> 16)  # 2**16 * 8402 at most


def counter(side: int, first: str, second: str, number: int, function: int) -> object:
    for pin in first, second:
        Pin(pin, Pin.ALT, Pin.PULL_UP, alt=function)
    timer = Timer(number, prescaler=0, period=0xFFFF)
    timer.channel(1, Timer.ENC_A)
    return timer.counter


def voltmeter(pin: str, divider_q8: int) -> object:
    adc = ADC(machine.Pin(pin))
    return lambda: (adc.read_u16() * 3300 >> 16) * divider_q8 >> 8


def watch(timeout_ms: int) -> WDT:
    global _watched
    _watched = True
    return WDT(timeout=timeout_ms)


def unwatch() -> None:
    WDT(timeout=_LONGEST_MS).feed()


def leave() -> None:
    """Only a reset stops this watchdog. After one it stays off until the wheels turn."""
    if _watched:
        machine.reset()
