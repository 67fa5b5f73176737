"""A flashed robot's names are fewer, and it does the same."""

import re
from pathlib import Path

from fieldmouse_host.boards.image import ram_needed
from fieldmouse_host.compiler.build import Target, build
from support.backends import on_qemu

BASE = '''"""Parts."""
_FACTOR = 3


class Vehicle:
    def __init__(self, wheels, colour=1):
        self._wheels, self._colour = wheels, colour

    def _total(self, passengers, luggage=_FACTOR):
        """With `passengers` aboard."""
        each = [passengers * wheels for wheels in range(self._wheels)]
        return sum(each) + luggage + self._colour

    def _by_name(self, format):
        return "{format}".format(format=format)
'''
MIDDLE = '''"""More parts."""
from .base import Vehicle as Parent


class Van(Parent):
    def __init__(self, doors, **options):
        super().__init__(**options)
        self._doors = doors
'''
MAIN = '''"""The program."""
import sys

from .middle import Van


class Bus(Van):
    def __init__(self, seats, doors):
        super().__init__(doors, **{"wheels": 4})
        self._a, self._b, self._c, self._d = seats, seats + 1, seats + 2, seats + 3


def _weight(real, spare=0):
    _machine = sys.implementation._machine
    return real + spare + len(_machine) * 0


def main(options):
    bus = Bus(**options)
    print(bus._total(2), bus._total(2, luggage=0), bus._doors, bus._a, bus._d, _weight(5))
    print(getattr(bus, "_by_name")(7))
    raise ValueError
'''
SCRIPT = """
import sys
from fieldmouse.user import main
try:
    main({"seats": 30, "doors": 2})
except ValueError as fault:
    sys.print_exception(fault)
"""


def test_private_names_and_parameters_go_but_keywords_and_lines_stay():
    texts = {"__init__": "", "base": BASE, "middle": MIDDLE, "user": MAIN}
    sources = {Path(f"{name}.py"): text for name, text in texts.items()}
    long, short = (
        build(sources, Target(None, whole=it), ["main", "._by_name"]) for it in (False, True)
    )
    printed, usual = (re.sub(r"/\S+/", "", on_qemu(files, SCRIPT)) for files in (short, long))
    assert printed == usual
    assert printed.startswith("16 13 2 30 33 5\n7\n")
    words = set(re.findall(r"\w+", b" ".join(short.values()).decode()))
    assert not words & {"_wheels", "_total", "_weight", "_doors", "passengers", "real"}


def test_only_one_roles_weights_count_towards_a_robots_memory():
    files = {"lib/fieldmouse/kernels.mpy": bytes(100), "lib/fieldmouse/slots.mpy": bytes(100)}
    weights = {f"lib/fieldmouse/soccer/{role}_weights.mpy": bytes(4000) for role in "ab"}
    assert ram_needed(files | weights, 1000) == ram_needed(files, 5000)
