"""The parts of `make bench`. Each has a TITLE, and yields its `rows()`."""
