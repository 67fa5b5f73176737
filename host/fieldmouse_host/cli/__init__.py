"""The `fieldmouse` command's arguments. Each command imports its work only when it runs."""

import os
import sys

import typer

from ..errors import UserError
from . import learning, playing, reproducing, robots, seeing, watching

app = typer.Typer(
    help="Reinforcement learning that runs on small robots' microcontrollers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (learning, playing, robots, seeing, watching, reproducing):
    app.add_typer(group.app)


def main() -> None:
    # Our matrices are small, and on a busy machine BLAS's threads wait for each other for minutes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except (UserError, OSError, MemoryError) as fault:
        sys.exit(f"fieldmouse: {fault}")
    except ValueError as fault:
        from fieldmouse.modelfile import ModelError  # only now, since it brings in Numba

        if isinstance(fault, ModelError):
            sys.exit(f"fieldmouse: {fault}")
        raise
