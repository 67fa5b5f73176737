"""Compiling the firmware to the .mpy files that a board imports."""

import argparse
import subprocess
from pathlib import Path

import mpy_cross

import fieldmouse

SOURCE = Path(fieldmouse.__file__).parent
ARCHITECTURES = ("armv6m", "xtensawin", "rv32imc")


def board_sources() -> list[Path]:
    return sorted(path for path in SOURCE.rglob("*.py") if not path.name.startswith("desktop"))


def build_firmware(folder: Path, architecture: str = "armv6m") -> None:
    """Write the `fieldmouse` package into a folder."""
    for source in board_sources():
        name = source.relative_to(SOURCE.parent)
        target = folder / name.with_suffix(".mpy")
        target.parent.mkdir(parents=True, exist_ok=True)
        arguments = (f"-march={architecture}", "-s", name.as_posix(), "-o", target, source)
        compiler = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        _, complaint = compiler.communicate()
        if compiler.returncode:
            raise RuntimeError(f"mpy-cross cannot build {name}:\n{complaint}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=ARCHITECTURES)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    build_firmware(arguments.folder, arguments.architecture)
