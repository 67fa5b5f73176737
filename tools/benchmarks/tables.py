"""Printing a Markdown table, a row at a time."""


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")
