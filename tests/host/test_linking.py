"""Linked source must do what it did before. Viper's rules are in force, so this runs on ARM."""

from pathlib import Path

from fieldmouse_host.boards.build import compiled, write_files
from fieldmouse_host.boards.linking import KERNELS, linked
from fieldmouse_host.boards.trimming import trimmed

PARTS = '''"""Parts."""
LIMIT = const(3 * 3)
BELOW = const(-2)

@micropython.viper
def bump(cell: ptr32) -> int:
    cell[0] = cell[0] + 1
    return cell[0]

@micropython.viper
def share(total: int, parts: int) -> int:
    return total // parts

@micropython.viper
def capped(value: int) -> int:
    if value > LIMIT:
        return LIMIT
    return value

@micropython.viper
def first_over(cells: object, least: int) -> int:
    for i in range(3):
        if ptr32(cells)[i] > least:
            return i
    return -1

@micropython.viper
def ordered(low: int, high: int) -> int:
    if low > high:
        low, high = high, low
    return 100 * low + high
'''
MAIN = '''"""Calls that may be moved,
and calls that may not."""
from . import parts
from .parts import bump, capped, first_over, ordered, share

@micropython.viper
def run(cells: object, value: int) -> int:
    cell = ptr32(cells)
    cell[1] = cell[0] * 10 + int(bump(cells))
    cell[2] = int(share(60, value)) if value else int(capped(int(capped(value + 20)) + 5))
    if value and int(bump(cells)) > 2:
        cell[2] = cell[2] + 1000
    for i in range(4):
        cell[3] = cell[3] + int(capped(value * i)) + i
    cell[4] = int(ordered(value, 2))
    return int(first_over(cells, 20)) + value

def main(cells, value):
    capped = 1 - parts.BELOW ** 2
    return run(cells, value) + capped + parts.capped(value)

def fail():
    raise ValueError
'''
SCRIPT = """
from array import array
from fieldmouse.user import main
cells = array("i", [0] * 5)
for value in (0, 1, 4, 30):
    print(main(cells, value), cells)
"""
SOURCES = {Path("__init__.py"): "", Path("parts.py"): PARTS, Path("user.py"): MAIN}


def test_linked_code_gives_the_same_results(on_arm, tmp_path):
    write_files(tmp_path / "plain", compiled(SOURCES, "armv6m"))
    write_files(tmp_path / "linked", compiled(trimmed(linked(SOURCES)), "armv6m"))
    expected = on_arm(SCRIPT, package=tmp_path / "plain")
    assert len(expected.splitlines()) == 4
    assert on_arm(SCRIPT, package=tmp_path / "linked") == expected


def test_an_emptied_module_and_a_once_called_function_go_but_line_numbers_stay():
    assert set(trimmed(linked(SOURCES))) == {Path("__init__.py"), Path("user.py"), KERNELS}
    after = linked(SOURCES)
    assert after[KERNELS].count("def ") == 5
    raising = "    raise ValueError"
    assert after[Path("user.py")].split("\n").index(raising) == MAIN.split("\n").index(raising)
