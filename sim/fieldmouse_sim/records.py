"""Numpy records: state that compiled code and Python both read and change by field name."""

from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any


def layout(**fields: Any) -> np.dtype:
    """A record type. Each field is a type, or a (type, shape) pair."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def blank(dtype: np.dtype) -> Record:
    return np.zeros(1, dtype)[0]
