from pathlib import Path
from typing import Any

import numpy as np

from fieldmouse.fwnn import FuzzyQ

from ..errors import UserError
from ..merging import check_meanings, merge_networks, merge_pools
from ..outputs import prepare_file
from ..sides import read_model
from ..terminal import show


def merge(
    files: list[Path], base_file: Path | None, output: Path, force: bool, as_json: bool
) -> None:
    prepare_file(output, force)
    if len({path.resolve() for path in files}) < len(files):
        raise UserError("A model is named twice, and would count twice.")
    models: list[Any] = [read_model(path) for path in files]
    base: Any = base_file and read_model(base_file)
    if len({type(model) for model in (*models, base) if model}) > 1:
        raise UserError("These models are for different learners.")
    check_meanings(filter(None, (*models, base)))
    steps = np.array([model.steps - (base.steps if base else 0) for model in models], np.int64)
    if steps.min() < 0:
        raise UserError(
            f"{files[steps.argmin()]} has taken fewer steps than its base, {base_file}."
        )
    if not steps.any():
        raise UserError("None of these models has learned anything to merge.")
    combine = merge_networks if isinstance(models[0], FuzzyQ) else merge_pools
    combine(models, steps, base).save(output)
    counted = list(zip(map(str, files), steps.tolist(), strict=True))
    lines = [f"{taken / steps.sum():6.1%}  {name} ({taken:,} steps)" for name, taken in counted]
    show(as_json, {"model": str(output), "steps": dict(counted)}, *lines, f"Wrote {output}")
