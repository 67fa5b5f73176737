"""The files that make a board a robot or a base station."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..compiler.build import ARMV7M, RP2040, XTENSA, Target, board_sources, build
from ..compiler.trimming import without
from .wiring import FLOOR_ROBOT

MAIN = b"# Written by `fieldmouse flash`.\nimport fieldmouse.board\n\nfieldmouse.board.main()\n"
BOOT_BYTES = 12_000  # of heap, that a robot needs only while it starts
KEY_FILE = "team.key"
LEARNERS = {"soccer": "fwnn", "navigation": "lcs"}
FOR_ROBOTS = (
    *("link/session", "link/robot", "link/messages", "slots"),
    *("fixed", "plane", "learner", "modelfile", "progress"),
    *("board/loop", "board/rpc", "board/parameters"),
)
# No robot calls these, by module. Trimming would keep them, since other things have their names.
NEVER_CALLED = {
    "modelfile": "write",
    "learner": "Learner.save Learner.settings",
    "fwnn.network": "FuzzyQ.__init__",
    "lcs.classifiers": "Classifiers.__init__",
    "link.codec": "Codec.encode",
}


def target_for(architecture: str) -> Target:
    """Of the boards that we know, only an RP2040 is armv6m. Those that are not ARM get viper."""
    known = {target.architecture: target for target in (RP2040, ARMV7M, XTENSA)}
    return known.get(architecture, Target(architecture))


def sources_for(settings: dict[str, Any]) -> dict[Path, str]:
    """Only the modules that these settings import."""
    task = settings["task"]
    names = {"__init__", "native", "board/__init__", "board/assembly", "ticks"}
    names |= {"link/__init__", "link/chaskey", "link/codec"}
    names |= {f"board/chips/{name}" for name in ("__init__", settings["chip"])}
    names |= {f"board/radios/{name}" for name in ("__init__", "polling", settings["port"][0])}
    names |= {*FOR_ROBOTS} if task else {"board/station", "board/radios/console"}
    names |= {"board/sonars"} if settings["sonars"] else set()
    packages = (task, LEARNERS[task], "motors") if task else ()
    packages += ("floor",) * (settings.get("robot") == FLOOR_ROBOT)
    return {
        path: without(text, NEVER_CALLED.get(".".join(path.with_suffix("").parts), "").split())
        for path, text in board_sources().items()
        if path.with_suffix("").as_posix() in names or path.parent.name in packages
    }


def modules_for(settings: dict[str, Any], architecture: str) -> dict[str, bytes]:
    """The compiled package, with no more in it than these settings need."""
    target = target_for(architecture)
    # A soccer robot nearly fills an ESP32, and has most of each frame's time to spare.
    compact = settings["task"] == "soccer" and not target.processor
    return build(sources_for(settings), replace(target, compact=compact, whole=True), {"main"})


def first_slot(task: str) -> str:
    """Older than any slot that a robot writes, so it never hides what was learned."""
    return f"learned/{task}-0.fm"


def image(
    settings: dict[str, Any], architecture: str, key: bytes, model: bytes | None
) -> dict[str, bytes]:
    """By their names on the board, in the order to copy them: main.py is last."""
    modules = modules_for(settings, architecture)
    files = {f"lib/{name}": data for name, data in modules.items()}
    files["fieldmouse.json"] = json.dumps(settings).encode()
    if settings["task"]:
        files[KEY_FILE] = key
        if model:
            files[first_slot(settings["task"])] = model
    return files | {"main.py": MAIN}


def ram_needed(files: dict[str, bytes], model_bytes: int) -> int:
    """Native code, and the heap at its fullest during a boot, in the proportions seen on ARM."""
    sizes = {name: len(data) for name, data in files.items() if name.endswith(".mpy")}
    native_bytes = sizes.pop("lib/fieldmouse/kernels.mpy")
    # A soccer robot imports the weights of one role, which take what they take in their file.
    weights = [sizes.pop(name) for name in [*sizes] if name.endswith("_weights.mpy")]
    data_bytes = model_bytes + max(weights, default=0)
    return round(1.05 * data_bytes + native_bytes + 1.4 * sum(sizes.values()) + BOOT_BYTES)
