"""The command that shows a match's log."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .options import Force, Json

app = typer.Typer()


@app.command()
def replay(
    log: Annotated[Path, Argument(help="A match's MCAP file, whole or cut off.")],
    csv: Annotated[Path | None, Option(help="Write a table, one row a frame, instead.")] = None,
    mend: Annotated[
        Path | None,
        Option(help="Write a copy of a cut-off log that other programs can open, instead."),
    ] = None,
    force: Force = False,
    port: Annotated[int, Option(min=0, max=65535, help="Of the page. 0 takes a free one.")] = 0,
    browser: Annotated[bool, Option(help="Whether to open the page in a browser.")] = True,
    as_json: Json = False,
) -> None:
    """Watch a recorded match in a browser, or export it. With --json, only sum it up."""
    from ..commands.replay import replay

    replay(log, csv, mend, force, port, browser, as_json)
