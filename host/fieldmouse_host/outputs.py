"""Checks on the files that a command is about to write, made before it starts work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import UserError


def prepare_report(path: Path | None) -> None:
    if path:
        if path.suffix.lower() not in (".html", ".htm"):  # so that it replaces no model
            raise UserError(f"The report's name must end in .html, and {path} does not.")
        path.parent.mkdir(parents=True, exist_ok=True)


def prepare_model(model: Path, force: bool) -> None:
    if model.is_dir():
        raise UserError(f"{model} is a folder. Name the model file to write.")
    if model.exists() and not force:
        raise UserError(f"{model} exists. Choose another name, or replace it with --force.")
    model.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def resumable(model: Path, force: bool) -> Iterator[Path]:
    """Yields the file for unfinished training, which goes once the model has been written."""
    prepare_model(model, force)
    partial = model.with_name(f"{model.name}.partial")
    try:
        yield partial
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        raise
    partial.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    """An interruption leaves the old file, or none."""
    beside = path.with_name(f"{path.name}.new")
    beside.write_bytes(data)
    beside.replace(path)
