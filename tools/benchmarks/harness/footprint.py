"""The memory that a flashed robot takes on ARM MicroPython: its heap, and its native code."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from fieldmouse_host.boards.flashing import first_model
from fieldmouse_host.boards.image import first_slot, image, ram_needed
from fieldmouse_host.boards.settings import Settings
from fieldmouse_host.boards.wiring import Wiring
from fieldmouse_host.common.tomlfile import read_toml
from fieldmouse_host.compiler.build import write_files
from fieldmouse_host.emulator.qemu import micropython_command

from . import ROOT
from .mpy import functions

# One object stands for all the hardware, and is counted too. The loop's first nap ends the run.
SCRIPT = """
import gc, time
class Anything:
    IRQ_RISING = IRQ_FALLING = ATTN_11DB = 0
    MAX_DATA_LEN = 250
    def __getattr__(self, name):
        return nothing if name in ("read_u16", "read_uv", "any", "recvinto", "get") else self
    def idf_heap_info(self, kind):
        return [(0, 50_000)]
    def unique_id(self):
        return bytes(8)
    def __call__(self, *_, **options):
        return self
    def readinto(self, buffer, byte=0):
        buffer[0] = 0x0E  # an nRF24 that has heard nothing
class clock:
    ticks_ms, ticks_us = time.ticks_ms, time.ticks_us
    ticks_diff, sleep_us = time.ticks_diff, time.sleep_us
    def sleep_ms(ms):
        if ms == 1:
            gc.collect()
            print(gc.mem_alloc())
            sys.exit()
nothing = lambda *_: 0
for name in ("machine", "rp2", "esp32", "espnow", "network"):
    sys.modules[name] = Anything()
sys.modules["time"] = clock
import fieldmouse.board
fieldmouse.board.main()
"""


class Footprint(NamedTuple):
    """In bytes."""

    heap: int
    native: int
    estimate: int  # what `flash` reckons that the two come to


def measure(
    example: str, model: Path | None = None, architecture: str = "armv7m", heap_kb: int = 128
) -> Footprint:
    """The architecture armv7em gets viper, as an ESP32 does."""
    settings = read_toml(ROOT / f"examples/{example}.toml", Settings)
    task = settings.task or ""
    firmware = Wiring(settings, settings.board or "", bytes(16), example).firmware
    files = image(
        firmware, architecture, bytes(16), model.read_bytes() if model else first_model(task)
    )
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        heap = int(
            subprocess.check_output(micropython_command(Path("lib"), SCRIPT, heap_kb), cwd=folder)
        )
    code = [data for name, data in files.items() if name.endswith(".mpy")]
    native = sum(len(function.native_code) for data in code for function in functions(data))
    return Footprint(heap, native, ram_needed(files, len(files[first_slot(task)])))


def figures() -> dict[str, Footprint]:
    """By the name of the example that is flashed."""
    builds = {"pico-hc12": "armv7m", "esp32-espnow": "armv7em", "pico-nrf24-navigator": "armv7m"}
    return {name: measure(name, None, architecture) for name, architecture in builds.items()}
