"""Reading a report that is open in a browser."""

CELLS = """rows => rows.map(row => [...row.cells].map(
    cell => cell.querySelector("span")?.textContent ?? cell.textContent))"""


def rows(page, name):
    """A table's figures without their intervals, by the headings of their rows and columns."""
    (_, *heads), *body = page.locator(f"#{name} tr").evaluate_all(CELLS)
    return {row: dict(zip(heads, cells, strict=True)) for row, *cells in body}


def summary(page):
    return page.locator("#summary").inner_text()


def defined(page):
    return page.locator("dt").all_text_contents()
