"""Compiling the firmware to the .mpy files that a board imports."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import mpy_cross

import fieldmouse

SOURCE = Path(fieldmouse.__file__).parent
ARCHITECTURES = ("armv6m", "xtensawin", "rv32imc")
HOST_ONLY = ("desktop", "desktop_pointers", "messages")


def board_sources() -> dict[Path, str]:
    """By their paths within the package."""
    paths = sorted(path for path in SOURCE.rglob("*.py") if path.stem not in HOST_ONLY)
    return {path.relative_to(SOURCE): path.read_text("utf-8") for path in paths}


def _module_name(path: Path) -> str:
    """Tracebacks give this for the file's name, since the heap holds it already."""
    return ".".join(("fieldmouse", *path.with_suffix("").parts)).removesuffix(".__init__")


@cache
def _compile(name: str, text: str, architecture: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "module.py"), Path(folder, "module.mpy")
        source.write_text(text, "utf-8")
        arguments = (f"-march={architecture}", "-s", name, "-o", target.name, source.name)
        # On Windows it cannot open a path with letters outside the code page, as a user's may have.
        compiler = mpy_cross.run(*arguments, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8")
        _, complaint = compiler.communicate()
        if compiler.returncode:
            raise RuntimeError(f"mpy-cross cannot build {name}:\n{complaint}")
        return target.read_bytes()


def compiled(sources: dict[Path, str], architecture: str) -> dict[str, bytes]:
    """The files by their names, such as fieldmouse/link.mpy."""
    return {
        f"fieldmouse/{path.with_suffix('.mpy').as_posix()}": _compile(
            _module_name(path), text, architecture
        )
        for path, text in sources.items()
    }


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def build_firmware(folder: Path, architecture: str = "armv6m") -> None:
    """Write the whole `fieldmouse` package into a folder."""
    write_files(folder, compiled(board_sources(), architecture))
