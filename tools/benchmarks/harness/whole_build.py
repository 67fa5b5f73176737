"""The whole firmware with nothing trimmed, for scripts that import whatever they like."""

import re
from pathlib import Path

from fieldmouse_host.boards.learners import APART
from fieldmouse_host.compiler.build import ARMV7M, Target, board_sources, build, write_files

# For a soccer robot of this build. One that is trimmed, as `flash` trims it, needs only 96.
WHOLE_HEAP_KB = 104


def whole_firmware(target: Target = ARMV7M) -> dict[str, bytes]:
    sources = board_sources()
    apart = (*APART, ("navigation",))  # a soccer robot never has its kernels
    return build(sources, target, re.findall(r"\w+", "\n".join(sources.values())), apart)


def build_firmware(folder: Path, target: Target = ARMV7M) -> None:
    write_files(folder, whole_firmware(target))
