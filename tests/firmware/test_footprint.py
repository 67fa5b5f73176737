from pathlib import Path

import pytest

from benchmarks.harness.footprint import measure
from benchmarks.harness.mpy import functions
from benchmarks.harness.whole_build import whole_firmware
from fieldmouse.soccer.policy import WEIGHT_BYTES
from fieldmouse_host.boards.image import BOOT_BYTES, NEVER_CALLED
from fieldmouse_host.boards.pins import BOARDS
from fieldmouse_host.compiler.build import board_sources
from fieldmouse_host.compiler.program import Program, bound_names

MODULE, INIT = "7", "17"  # the numbers of the names `<module>` and `__init__`
# What runs only in setting up, in the RPC server, or on the unix port.
UNHURRIED = {
    "board/__init__": None,
    "board/assembly": None,
    "board/rpc": None,
    "board/parameters": None,
    "board/chips/unix": None,
    "board/radios/unix": None,
    "link/chaskey": {"keyed"},
    "native": {"words"},
    "motors/wheels": {"parameters"},
    "board/loop": {"_unlocked"},
    "board/chips/rp2": {"counter"},
    "board/chips/esp32": {"counter"},
    "board/chips/stm32": {"counter", "pwm"},
    "board/sonars": {"<listcomp>"},
    "fwnn/network": {"_sizes", "_adopt", "_inspect", "<genexpr>"},
    "fwnn/dyna/learner": {"<listcomp>"},
    "lcs/classifiers": {"add"},
    "learner": {
        "load",
        "_allocate",
        "configure",
        "schedule",
        "<genexpr>",
        "<dictcomp>",
        "<listcomp>",
    },
    "modelfile": None,
    "slots": None,
    "watch/protocol": None,
    "watch/watcher": {"<listcomp>"},
}


def test_no_function_in_the_loop_is_so_wide_that_a_call_borrows_from_the_heap():
    """A locked heap hides this, since MicroPython then falls back on its stack."""
    for name, data in whole_firmware().items():
        allowed = UNHURRIED.get(name.removeprefix("fieldmouse/").removesuffix(".mpy"), set())
        wide = {one.name for one in functions(data) if one.frame_words > 11}
        assert allowed is None or wide <= allowed | {MODULE, INIT}, name


@pytest.mark.parametrize("example", ["pico-hc12", "pico-nrf24-navigator", "pico-hc12-navigator"])
@pytest.mark.parametrize(
    ("architecture", "least"), [("armv7m", 10_000), ("armv7em", 25_000)], ids=["LLVM", "viper"]
)
def test_the_whole_firmware_is_within_80_kb_of_heap_and_128_in_all_and_flash_knows_its_size(
    example, model, architecture, least
):
    heap, native, estimate = measure(
        example, model if "navigator" not in example else None, architecture
    )
    weights = 0 if "navigator" in example else WEIGHT_BYTES  # of the learned skills
    assert least < native < heap <= 80 * 1024 + weights
    if architecture == "armv7m":
        assert heap + native <= 128 * 1024
    else:  # no ARM board is given viper
        assert heap + native + BOOT_BYTES <= BOARDS["esp32"].ram_bytes
    assert heap + native + 3000 <= estimate <= 1.15 * (heap + native)


@pytest.mark.parametrize("example", ["pico-hc12", "pico-nrf24-navigator", "pico-hc12-navigator"])
def test_it_boots_in_the_room_that_push_leaves_for_that(example):
    heap = measure(example).heap
    assert measure(example, heap_kb=-((heap + BOOT_BYTES) // -1000)).heap == pytest.approx(
        heap, abs=500
    )


def test_all_that_is_left_out_or_dropped_after_setting_up_exists():
    program = Program(board_sources())
    assembly = program.module(Path("board/assembly"))
    dropped = [*assembly["_FOR_LOADING"].items(), *assembly["_FOR_ASSEMBLING"].items()]
    for name, paths in (*dropped, *NEVER_CALLED.items()):
        module = program.module(Path(*name.split(".")))
        for path in paths.split():
            *kind, last = path.split(".")
            body = module.tree.body
            if kind:
                (body,) = (node.body for node in body if getattr(node, "name", "") == kind[0])
            assert any(last in bound_names(node) for node in body), (name, path)
