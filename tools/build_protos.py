"""Compile the league's .proto files into the descriptors that league/messages.py loads."""

import sys
from pathlib import Path

from grpc_tools import protoc

FOLDER = Path(__file__).parents[1] / "host/fieldmouse_host/league/proto"


def build(target: Path) -> int:
    sources = sorted(path.name for path in FOLDER.glob("*.proto"))
    return protoc.main(["protoc", f"-I{FOLDER}", f"--descriptor_set_out={target}", *sources])


if __name__ == "__main__":
    sys.exit(build(FOLDER / "descriptors.binpb"))
