"""Generalised advantage estimation."""

import numpy as np


def discounted_sums(td_errors: np.ndarray, decay: float, last: np.ndarray) -> np.ndarray:
    """Each row of TD errors, plus the decaying ones after it in its episode."""
    totals, carried, reach = td_errors.T.copy(), np.float32(decay) * ~last, 1
    while carried.max() > 1e-4:
        totals[..., :-reach] += carried[:-reach] * totals[..., reach:]
        carried[:-reach] *= carried[reach:]
        reach *= 2
    return totals.T
