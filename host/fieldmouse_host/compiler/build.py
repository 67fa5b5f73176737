"""From the firmware's source to the files that a board imports."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import fieldmouse

from . import mpy
from .frontend import lowered
from .linking import Linker
from .llvm import Processor
from .optimiser import optimised
from .program import PACKAGE, Program
from .shortening import shortened
from .trimming import trimmed
from .viper import viper_text

SOURCE = Path(fieldmouse.__file__).parent
HOST_ONLY = ("desktop", "layout.py")

Groups = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Target:
    architecture: str | None  # as mpy-cross calls it; with none, the board is given source
    processor: Processor | None = None  # for LLVM; with none, kernels are viper
    compact: bool = False  # whether viper's size counts for more than its speed
    low_addresses: bool = False  # whether every address of data is a small integer
    whole: bool = False  # whether it is a whole program, whose names nothing else uses


RP2040 = Target("armv6m", Processor("thumbv6m-none-eabi", "cortex-m0plus", divider=0xD0000060))
ARMV7M = Target("armv7m", Processor("thumbv7m-none-eabi", "cortex-m3"))
# An ESP32's and an ESP32-S3's data bus ends at 2**30. A higher address would work, but allocate.
XTENSA = Target("xtensawin", low_addresses=True)
PORTABLE = Target(None)


def board_sources() -> dict[Path, str]:
    """By their paths within the package."""
    paths = sorted(path.relative_to(SOURCE) for path in SOURCE.rglob("*.py"))
    return {
        path: (SOURCE / path).read_text("utf-8") for path in paths if path.parts[0] not in HOST_ONLY
    }


def _module_name(path: Path) -> str:
    """Tracebacks give this for the file's name, since the heap holds it already."""
    return ".".join((PACKAGE, *path.with_suffix("").parts)).removesuffix(".__init__")


@cache
def _build(
    sources: tuple[tuple[Path, str], ...], target: Target, public: frozenset[str], apart: Groups
) -> dict[str, bytes]:
    linker = Linker(Program(dict(sources)), public, apart, target.whole)
    texts = trimmed(linker.texts, public)
    words = set(re.findall(r"\w+", "\n".join(texts.values())))
    texts = shortened(texts) if target.whole else texts

    files = {}
    for path, symbols in linker.symbols.items():
        kernels = [kernel for kernel, symbol in symbols.items() if symbol in words]
        entries = {kernel.name: symbols[kernel] for kernel in kernels}
        functions = optimised(lowered(kernels), entries, bool(target.processor), target.compact)
        if entries and target.processor and target.architecture:
            files[path.with_suffix(".mpy")] = mpy.from_functions(
                _module_name(path), functions, entries, target.architecture, target.processor
            )
        elif entries:
            texts[path] = viper_text(functions, entries, target.compact, target.low_addresses)
    for path, text in texts.items():
        if target.architecture:
            files[path.with_suffix(".mpy")] = mpy.from_text(
                _module_name(path), text, target.architecture
            )
        else:
            files[path] = text.encode()
    return {f"{PACKAGE}/{path.as_posix()}": data for path, data in files.items()}


def build(
    sources: dict[Path, str], target: Target, public: Collection[str], apart: Groups = ()
) -> dict[str, bytes]:
    """The files by their names, such as fieldmouse/fixed.mpy.

    They keep only what their modules do at import, and what follows from the `public` names. A
    method's is written with a dot before it. The kernels that each group of paths in `apart` calls
    are kept apart, so that they take no heap unless one of those is imported.
    """
    return dict(_build(tuple(sources.items()), target, frozenset(public), apart))


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
