"""Exact counts of the ARM instructions that MicroPython executes, from QEMU's trace."""

import subprocess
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


def count_instructions(firmware: Path, script: str, heap_kb: int = 512) -> list[int]:
    """The instructions between each pair of marks, less those between two adjacent marks."""
    trace = ("-d", "in_asm,exec,nochain,strace")
    command = micropython_command(firmware, PRELUDE + script, heap_kb, trace)
    block_sizes: dict[bytes, int] = {}
    marks: list[int] = []
    total = translated = 0
    other_lines: list[bytes] = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as qemu:
        assert qemu.stderr
        for line in qemu.stderr:
            if line.startswith(b"Trace "):
                if translated:  # a block is listed just before it first runs
                    block_sizes[line], translated = translated, 0
                total += block_sizes[line]
            elif line.startswith(b"0x"):
                translated += 1
            elif b" fsync(" in line:
                marks.append(total)
            elif line.strip() and not line.startswith((b"--", b"IN:")) and not line[:1].isdigit():
                other_lines.append(line)
    if qemu.returncode:
        raise RuntimeError(b"".join(other_lines).decode())
    empty, *spans = (stop - start for start, stop in zip(marks[::2], marks[1::2], strict=True))
    return [span - empty for span in spans]
