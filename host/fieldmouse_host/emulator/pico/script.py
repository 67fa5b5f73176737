"""Running a script at a Pico's raw REPL."""

from . import flash
from .chip import Pico

BOOT_LIMIT_S = 2
RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"


class ScriptError(Exception):
    """Holds what the script printed, and its traceback."""


def _exchange(pico: Pico, sent: bytes, ending: bytes, limit_s: float) -> bytes:
    heard = bytearray()
    pico.usb.write(sent)
    pico.run_until(lambda: heard.extend(pico.usb.read()) or heard.endswith(ending), limit_s)
    return bytes(heard).removesuffix(ending)


def execute(pico: Pico, script: str, limit_s: float = 60) -> str:
    """Returns what it printed. Its variables stay for the next. No program may be running."""
    pico.run_until(lambda: pico.usb.connected, BOOT_LIMIT_S)
    _exchange(pico, b"\r\x01", RAW_PROMPT, BOOT_LIMIT_S)
    # With nothing before it, Ctrl-D would restart MicroPython.
    answer = _exchange(pico, (script.encode() or b"\n") + b"\x04", b"\x04>", limit_s)
    printed, traceback = answer.removeprefix(b"OK").decode().replace("\r\n", "\n").split("\x04")
    if traceback:
        raise ScriptError(printed + traceback)
    return printed


def run_script(script: str, files: dict[str, bytes] | None = None, limit_s: float = 60) -> str:
    """On a new Pico that has these files, such as lib/fieldmouse/fixed.mpy."""
    return execute(Pico(flash.disk_with(files or {})), script, limit_s)
