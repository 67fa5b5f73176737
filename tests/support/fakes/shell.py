"""What a board's MicroPython has and this unix build lacks: a flash, a boot, and a raw REPL."""

import os
import sys

import machine
import rig
import vfs
from disk import Disk

read, write = sys.stdin.buffer.read, sys.stdout.buffer.write
BANNER = b"raw REPL; CTRL-B to exit\r\n>"


class board_sys:
    platform, path, stdout, stdin = rig.PLATFORM, sys.path, sys.stdout, sys.stdin
    modules, maxsize = sys.modules, sys.maxsize

    class implementation:
        name, version, _mpy, _machine = rig.IMPLEMENTATION


def pasted():
    write(b"R\x01\x00\x10")
    code = bytearray()
    while (byte := read(1)) != b"\x04":
        code += byte
        if len(code) % 4096 == 0:
            write(b"\x01")
    write(b"\x04")
    return bytes(code)


def execute(code, names):
    try:
        exec(code, names)
        write(b"\x04")
    except Exception as fault:
        write(b"\x04")
        sys.print_exception(fault)
    write(b"\x04>")


def repl():
    names = {}
    while byte := read(1):
        if byte == b"\x01":
            write(BANNER)
        elif byte == b"\x04":
            names = {}
            write(b"OK\r\nMPY: soft reboot\r\n" + BANNER)
        elif byte == b"\x05" and read(2) == b"A\x01":
            execute(pasted(), names)


disk = Disk(rig.DISK, 4096)
try:
    flash = vfs.VfsLfs2(disk)
except OSError:
    vfs.VfsLfs2.mkfs(disk)
    flash = vfs.VfsLfs2(disk)
vfs.umount("/")
vfs.mount(flash, "/")
os.chdir("/")
sys.path[:] = ["", "/lib"]
if "main.py" in os.listdir():
    try:
        machine.log(machine.STARTED, 1)
        import main  # noqa: F401
    except BaseException as fault:
        sys.print_exception(fault)
for name in [name for name in sys.modules if name.startswith("fieldmouse")]:
    del sys.modules[name]
sys.modules["sys"] = board_sys
machine.log(machine.STARTED, 0)
repl()
