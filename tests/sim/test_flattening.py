import importlib
import re

SOURCE = """
from math import acos, asin, atan, cos, cosh, exp, expm1, log, log1p, sin, sinh, tan, tanh
from fieldmouse.desktop.jit import compiled, flattened

@compiled
def long(x):  # too long for LLVM to inline of its own accord
    for _ in range(int(x)):
        x = sin(x) * cos(x) + exp(-x) * atan(x) + log(x + 2)
        x = tan(x) ** 2 + sinh(x % 1) * cosh(x % 2) + asin(x % 1)
        x = tanh(x) + acos(x % 1) * expm1(x % 3) + log1p(x)
    return x

@compiled
def plain(x):
    return long(x) + long(x + 1)

@flattened
def flat(x):
    return long(x) + long(x + 1)
"""


def test_a_flattened_function_calls_nothing_and_gives_the_same_result(tmp_path, monkeypatch):
    (tmp_path / "loops.py").write_text(SOURCE)  # a new file, since cached code cannot be inspected
    monkeypatch.syspath_prepend(tmp_path)
    loops = importlib.import_module("loops")

    def calls(function):
        (text,) = function.inspect_llvm().values()
        return re.findall(r"call .*loops4long", text)

    assert loops.plain(3.0) == loops.flat(3.0)
    assert calls(loops.plain)
    assert not calls(loops.flat)
