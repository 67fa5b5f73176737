"""An ESP32's own machine code gives the same bits as Python."""

import os
import sys
import types
from dataclasses import replace
from functools import partial

import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.compiler.build import XTENSA
from support import programs
from support.backends import as_checked_python, built, on_desktop
from support.xtensa import Xtensa

SEEDS = range(100, 100 + int(os.environ.get("FIELDMOUSE_PROGRAMS", 2)))
IMPORTS = '''"""A sample."""
from .layout import Bytes, Words
from .native import kernel
'''


def on_xtensa(source, script, compact):
    files = built(source, replace(XTENSA, architecture=None, compact=compact))
    chip = Xtensa(files["fieldmouse/kernels.py"].decode())
    module = sys.modules["on_xtensa.sample"] = types.ModuleType("sample")
    vars(module).update({name: partial(chip.call, name) for name in chip.code})
    for line in files["fieldmouse/sample.py"].decode().splitlines():
        if not line.startswith("from ."):
            exec(line, vars(module))
    return on_desktop(script, "on_xtensa")


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_programs_give_the_same_bits(seed):
    source, names = programs.program(seed, 12)
    script = programs.RUN.format(names=", ".join(names), cases=programs.cases(seed, 6))
    assert on_xtensa(source, script, compact=bool(seed % 2)) == as_checked_python(source, script)


@pytest.mark.parametrize("index", [15, 16, 255, 256, 600, 5000])
def test_items_far_from_their_addresses_are_reached(index):
    source = f"""{IMPORTS}
@kernel
def swap(a: int, b: int, cells: Words, packet: Bytes, others: Words) -> int:
    cells[{index}], packet[{index}] = packet[{index}] + a, others[{index}] + b
    others[{index} + a] = cells[{index} + b]
    return cells[{index}]
@kernel
def twice(a: int, b: int, cells: Words, packet: Bytes, others: Words) -> int:
    others[{index}] = 7
    return swap(a, b, cells, packet, others) + swap(b, a, others, packet, cells)
"""
    script = """
from array import array
from binascii import crc32
from fieldmouse.sample import twice
cells, others = (array("i", [k % size for k in range(5010)]) for size in (97, 89))
packet = bytearray(k % 83 for k in range(5010))
print(twice(1, 2, cells, packet, others), crc32(cells), crc32(packet), crc32(others))
"""
    assert on_xtensa(source, script, compact=False) == as_checked_python(source, script)


def many_variables(count):
    loads = "".join(f"    x{k} = cells[{k}]\n" for k in range(count))
    stores = "".join(f"    cells[{k}] = x{count - 1 - k}\n" for k in range(count))
    return f"{IMPORTS}@kernel\ndef reverse(cells: Words) -> None:\n{loads}{stores}"


def test_a_kernel_has_as_many_variables_as_an_xtensa_can_reach_and_no_more():
    script = """
from array import array
from fieldmouse.sample import reverse
reverse(cells := array("i", range(208)))
print(list(cells) == list(range(208))[::-1])
"""
    assert on_xtensa(many_variables(208), script, compact=False) == "True\n"
    with pytest.raises(UserError, match="reverse has too many variables"):
        built(many_variables(260), XTENSA)
