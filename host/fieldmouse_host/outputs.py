"""The files that a command writes: checked before it starts work, and never left half written."""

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


def refuse_existing(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise UserError(f"{path} exists. Choose another name, or replace it with --force.")


def prepare_model(model: Path, force: bool) -> None:
    if model.is_dir():
        raise UserError(f"{model} is a folder. Name the model file to write.")
    refuse_existing(model, force)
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


def begun_otherwise(partial: Path, options: object = "") -> UserError:
    detail = f": {options}\n" if options else ". "
    return UserError(
        f"{partial} is unfinished training with other options{detail}"
        "Repeat those to carry on, or delete it to start afresh."
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a file to write, which then takes the place of `path` unless that was interrupted."""
    unfinished = path.with_name(f"{path.name}.new")
    yield unfinished
    unfinished.replace(path)
