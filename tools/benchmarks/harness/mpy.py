"""What an .mpy file of format 6 holds: how much native code, and how wide each function is."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

BYTECODE = 0
TUPLE = 10


@dataclass(frozen=True)
class Function:
    name: str  # or the number of a name that MicroPython has built in
    native_code: bytes = b""
    frame_words: int = 0  # of bytecode; over eleven come from the heap at every call


def _number(file: io.BytesIO) -> int:
    number, byte = 0, 0x80
    while byte & 0x80:
        (byte,) = file.read(1)
        number = number << 7 | byte & 0x7F
    return number


def _name(file: io.BytesIO) -> str:
    size, built_in = divmod(_number(file), 2)
    return str(size) if built_in else file.read(size + 1)[:-1].decode()


def _skip_constant(file: io.BytesIO) -> None:
    (kind,) = file.read(1)
    size = _number(file) if kind > 4 else 0
    if kind == TUPLE:
        for _ in range(size):
            _skip_constant(file)
    else:
        file.read(size + (kind in (5, 6)))  # text and bytes end with a zero


def _bytecode(code: io.BytesIO, names: list[str]) -> Function:
    (byte,) = code.read(1)
    slots, handlers, more = byte >> 3 & 15, byte >> 2 & 1, 0
    while byte & 0x80:
        (byte,) = code.read(1)
        slots |= (byte & 0x30) << 2 * more
        handlers |= (byte & 2) << more
        more += 1
    _number(code)  # the sizes of its line table and closure
    return Function(names[_number(code)], frame_words=slots + 1 + 3 * handlers)


def _functions(file: io.BytesIO, names: list[str]) -> Iterator[Function]:
    header = _number(file)
    code = file.read(header >> 3)
    if header & 3 == BYTECODE:
        yield _bytecode(io.BytesIO(code), names)
    else:
        _number(file)  # where its prelude starts, or its flags
        yield Function("", native_code=code)
    for _ in range(_number(file) if header & 4 else 0):
        yield from _functions(file, names)


def _tables(file: io.BytesIO) -> list[str]:
    name_count, constant_count = _number(file), _number(file)
    found = [_name(file) for _ in range(name_count)]
    for _ in range(constant_count):
        _skip_constant(file)
    return found


def names(mpy: bytes) -> list[str]:
    return _tables(io.BytesIO(mpy[4:]))


def functions(mpy: bytes) -> list[Function]:
    file = io.BytesIO(mpy[4:])
    found = list(_functions(file, _tables(file)))
    assert not file.read()
    return found
