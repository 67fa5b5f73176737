"""A whole robot or base station, as `fieldmouse flash` installs it. `main.py` calls `main`."""

import gc
import json
import sys

import machine

from ..native import object


def _pins_low(pins: list[object]) -> None:
    """Making a pin a plain output also takes it from its PWM, which might otherwise stick high."""
    for pin in pins:
        machine.Pin(pin, machine.Pin.OUT, value=0)


def main() -> None:
    with open("fieldmouse.json") as file:
        settings = json.load(file)
    motor_pins = settings["motor_pins"]
    _pins_low(motor_pins)
    program = None
    try:
        # Collecting often lets what is kept fill the holes, so a small heap is not broken up.
        gc.threshold(512 if gc.mem_free() < 250_000 else -1)
        program = __import__(f"{__name__}.assembly", None, None, ["assemble"]).assemble(settings)
        # The heap has no room to keep what only setting up needs.
        del settings, sys.modules[f"{__name__}.assembly"], globals()["assembly"]
        gc.threshold(-1)
        gc.collect()
        program.run()
    finally:
        _pins_low(motor_pins)
        if program:
            program.close()
