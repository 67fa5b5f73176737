"""Rewrite the results in docs/reproduce.md from the CSV of a full `fieldmouse reproduce`."""

import re
import sys
import textwrap
from pathlib import Path

from fieldmouse_host.report.markup import Cell
from fieldmouse_host.reproduce.design import FULL, Size
from fieldmouse_host.reproduce.figures import read_csv
from fieldmouse_host.reproduce.tables import TABLES, Results
from fieldmouse_host.reproduce.wording import curve

PAGE = Path(__file__).parents[1] / "docs/reproduce.md"
BLOCK = re.compile(r"(<!-- results: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
WIDTH = 105


def _cell(cell: Cell, is_first: bool) -> str:
    if cell.text and cell.below:
        return f"**{cell.text}.** {cell.below}" if is_first else f"{cell.text} ({cell.below})"
    return f"*{cell.text}*" if cell.text and cell.style == "quoted" else cell.text or cell.below


def markdown(results: Results) -> str:
    heads, rows = results.table
    texts = [heads, *([_cell(cell, not at) for at, cell in enumerate(row)] for row in rows)]
    lines = [f"| {' | '.join(row)} |" for row in texts]
    lines.insert(1, "|---" * len(heads) + "|")
    return "\n\n".join(["\n".join(lines), *(textwrap.fill(one, WIDTH) for one in results.findings)])


def rewritten(page: str, table: Path, size: Size = FULL) -> str:
    figures, versions = read_csv(table)
    if max(curve(figures, "online", "dyna", "score")) != size.early_steps:
        sys.exit(f"{table} is from a quick run, and the manual describes a full one.")
    blocks = {name: markdown(results(figures)) for name, results in TABLES.items()}
    made_with = f"The seeds count up from {min(figures[0].seeds)}, and the run had {versions}."
    blocks["versions"] = textwrap.fill(made_with, WIDTH)
    return BLOCK.sub(lambda found: f"{found[1]}\n{blocks[found[2]]}\n\n{found[3]}", page)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python tools/reproduce_tables.py RUN.csv")
    PAGE.write_text(rewritten(PAGE.read_text("utf-8"), Path(sys.argv[1])), "utf-8")
