"""Whatever the compiler accepts gives the same bits as Python, on every back end."""

import os

import pytest

from support import programs
from support.backends import as_checked_python, on_boards, under_numba

# For a longer search, set FIELDMOUSE_PROGRAMS to a greater number.
SEEDS = range(int(os.environ.get("FIELDMOUSE_PROGRAMS", 3)))
IMPORTS = '''"""A sample."""
from .layout import AnyInt, AnyInts, Struct, Words, array, word
from .native import copy_integers, kernel
'''


def generated(seed, kernels):
    source, names = programs.program(seed, kernels)
    script = programs.RUN.format(names=", ".join(names), cases=programs.cases(seed, 8))
    return source, script, as_checked_python(source, script)


def everywhere(source, script):
    expected = as_checked_python(IMPORTS + source, script)
    assert under_numba(IMPORTS + source, script) == expected
    for name, printed in on_boards(IMPORTS + source, script).items():
        assert printed == expected, name
    return expected


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_programs_give_the_same_bits_on_boards(seed):
    source, script, expected = generated(seed, 15)
    assert len(set(expected.splitlines())) > 100
    for name, printed in on_boards(source, script).items():
        assert printed == expected, name


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_generated_programs_give_the_same_bits_under_numba(seed):
    source, script, expected = generated(seed, 6)
    assert under_numba(source, script) == expected


def test_division_rounds_down_and_shifts_keep_the_sign_at_the_ends_of_the_range():
    source = """
@kernel
def results(out: Words, a: int, b: int) -> None:
    out[0], out[1], out[2], out[3] = a // b, a % b, a // 8, a % 8
    out[4], out[5], out[6], out[7] = a // -3, a >> (b & 31), a << 1, a - b
"""
    edges = [edge for edge in programs.EDGES if edge]
    script = f"""
from array import array
from fieldmouse.sample import results
out = array("i", range(8))
for a in {edges}:
    for b in {edges}:
        results(out, a, b)
        print(list(out) == [a // b, a % b, a // 8, a % 8, a // -3, a >> (b & 31), a << 1, a - b])
"""
    assert everywhere(source, script).split() == ["True"] * len(edges) ** 2


def test_a_weighted_sum_of_any_number_of_bytes_is_right():
    source = """
from .layout import Bytes
@kernel
def weighed(numbers: Words, weights: Bytes, count: int) -> int:
    total = 0
    for i in range(count):
        total += numbers[i] * weights[i + 1]
    return total
"""
    script = """
from array import array
from fieldmouse.sample import weighed
numbers, weights = array("i", range(-99, 999, 37)), bytearray(range(255, 0, -9))
for count in range(-1, 27):
    right = sum(numbers[i] * weights[i + 1] for i in range(count))
    print(weighed(numbers, weights, count) == right)
"""
    assert everywhere(source, script).split() == ["True"] * 28


def test_names_and_calls_mean_what_they_do_in_python():
    source = """
from . import ONE as _ONE
from . import fixed as _fixed
GAIN = 3
LIMIT = 9
@kernel
def is_small(number: int) -> bool:
    return number < LIMIT
@kernel
def pop(queue: Words) -> int:
    queue[0] += 1
    return queue[queue[0]]
@kernel
def peek(queue: Words) -> int:
    return queue[queue[0] + 1]
@kernel
def run(queue: Words) -> int:
    k0 = queue[0] * 1000 + pop(queue) * 10 + peek(queue)
    return k0 + 100 * GAIN * int(is_small(_fixed.clamp(_ONE, 0, 5)))
def describe(k0, k1=GAIN):
    LIMIT = "LIMIT"
    return [LIMIT, k0, k1, [GAIN for GAIN in (7,)], is_small(_ONE), is_small(1)]
"""
    script = """
from array import array
from fieldmouse.sample import describe, run
print(run(array("i", [0, 1, 2])), describe(4))
"""
    assert everywhere(source, script) == "312 ['LIMIT', 4, 3, [7], False, True]\n"


def test_a_users_numbers_are_read_from_any_kind_of_sequence():
    source = """
@kernel
def read(out: Words, numbers: AnyInts, last: AnyInt) -> int:
    count = copy_integers(out, 3, numbers)
    out[3] = last
    for k in range(4):
        out[k] = max(min(out[k], 1 << 30), -1 << 30)
    return count
"""
    script = """
from array import array
from fieldmouse.sample import read
far = 1 << 30
given = [[-5, far - 1, -far], (10**20, -(10**20)), range(5), [], b"ab"]
given += [memoryview(array("h", [-9]))]
given += [array(code, [1, 100]) for code in "bBhHiIl"] + [array("i", [-(2**31), 2**31 - 1, 7, 7])]
for numbers, last in zip(given, [far, -far - 1, 2**32, -(2**64), -1] * 3):
    out = array("i", [0] * 5)
    held = [max(min(number, far), -far) for number in (list(numbers) + [0] * 3)[:3] + [last]]
    print(read(out, numbers, last) == len(numbers), list(out) == held + [0])
for wrong in (([0.5], 0), ([0], 1e30), (array("f", [1]), 0), (5, 0), ([0],), ([0], 0, 0)):
    try:
        read(out, *wrong)
    except (TypeError, ValueError, IndexError):
        print(True)
"""
    assert everywhere(source, script).split() == ["True"] * 34
