"""The `fieldmouse` command. Each of its commands has a file, which parses, calls the library and
prints. It imports the library only when it runs, so that `--help` and `stop` start quickly."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from fieldmouse import VERSION
from fieldmouse_sim.storage.user_code import UserCodeError

from ..common.errors import UserError, explained
from ..common.signals import end_tidily
from .repeats import Commands

# In the order of --help. Each is a file here, which holds a function or a group of that name.
COMMANDS = (
    *("demo", "examples", "evaluate", "rules", "train", "match", "serve"),
    *("flash", "install", "watch", "doctor", "push", "pull", "merge", "param", "stop"),
    *("drive", "goto", "identify"),
    *("calibrate", "vision", "patches", "replay", "reproduce"),
)

YOUNG_OBJECTS = 50_000  # between collections of garbage

app = typer.Typer(
    cls=Commands,
    help="Reinforcement learning that runs on small robots' microcontrollers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    module = import_module(f".{name}", __name__)
    command = getattr(module, name)
    app.add_typer(group := typer.Typer())  # one each, or Typer would list `train` last
    if isinstance(command, typer.Typer):
        group.add_typer(command)
    else:
        group.command(context_settings=getattr(module, "CONTEXT_SETTINGS", None))(command)


@app.callback(invoke_without_command=True)
def _about(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    if version:
        print(f"Fieldmouse {VERSION}")
        raise typer.Exit


def main() -> None:
    # Our matrices are small, and on a busy machine BLAS's threads wait for each other for minutes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and compiling make a great many objects that last, so collecting them finds little.
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    end_tidily()
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe's encoding lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, UserCodeError, OSError, MemoryError) as fault:
        sys.exit(f"fieldmouse: {explained(fault)}")
    except ValueError as fault:
        from fieldmouse.modelfile import ModelError  # only now, since it brings in Numba

        if isinstance(fault, ModelError):
            sys.exit(f"fieldmouse: {fault}")
        raise
