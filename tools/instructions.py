"""Exact counts of the ARM instructions that MicroPython executes, from QEMU's trace."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from fieldmouse_host.arm import micropython_command

# A script calls `mark()` before and after each thing to count. It is a system call that nothing
# else makes, so it shows in the trace. It allocates nothing, so its own cost never varies.
PRELUDE = """
mark = sys.stdin.flush
def calibrate(mark):
    mark()
    mark()
calibrate(mark)
"""
# This notes where each viper function's code starts, which is the fourth word of its object.
PLACES = """
import struct, uctypes
places = open("{path}", "w")
for module in list(sys.modules.values()):
    for name, value in module.__dict__.items():
        if type(value).__name__ == "function":
            _, home, _, code = struct.unpack("4I", uctypes.bytes_at(id(value) & 0x7FFFFFFF, 16))
            if home == id(module) & 0x7FFFFFFF and uctypes.bytes_at(code & ~1, 2) == b"\\xfe\\xb5":
                print(code & ~1, name, file=places)
places.close()
"""
LONGEST_FUNCTION_BYTES = 16_384


def _trace(firmware: Path, script: str, heap_kb: int) -> list[Counter[int]]:
    """For each pair of marks, the instructions by their block's address."""
    trace = ("-d", "in_asm,exec,nochain,strace")
    command = micropython_command(firmware, PRELUDE + script, heap_kb, trace)
    block_sizes: dict[bytes, int] = {}
    spans: list[Counter[int]] = []
    blocks: list[bytes] = []
    translated, counting = 0, False
    other_lines: list[bytes] = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as qemu:
        assert qemu.stderr
        for line in qemu.stderr:
            if line.startswith(b"Trace "):
                if translated:  # a block is listed just before it first runs
                    block_sizes[line], translated = translated, 0
                if counting:
                    blocks.append(line)
            elif line.startswith(b"0x"):
                translated += 1
            elif b" fsync(" in line:
                if counting:
                    spans.append(Counter())
                    for block, times in Counter(blocks).items():
                        spans[-1][int(block.split(b"/")[1], 16)] += times * block_sizes[block]
                blocks, counting = [], not counting
            elif line.strip() and not line.startswith((b"--", b"IN:")) and not line[:1].isdigit():
                other_lines.append(line)
    if qemu.returncode:
        raise RuntimeError(b"".join(other_lines).decode())
    return spans


def count_instructions(firmware: Path, script: str, heap_kb: int = 2048) -> list[int]:
    """The instructions between each pair of marks, less those between two adjacent marks."""
    empty, *spans = _trace(firmware, script, heap_kb)
    return [span.total() - empty.total() for span in spans]


def profile(firmware: Path, script: str) -> Counter[str]:
    """The instructions between the last two marks, by viper function, or else as "interpreter"."""
    with tempfile.NamedTemporaryFile("r") as file:
        spans = _trace(firmware, script + PLACES.format(path=file.name), 2048)
        names = {int(place): name for place, name in map(str.split, file)}
    shares = Counter(interpreter=-spans[0].total())
    for address, count in spans[-1].items():
        start = max((place for place in names if place <= address), default=0)
        shares[names[start] if address - start < LONGEST_FUNCTION_BYTES else "interpreter"] += count
    return shares
