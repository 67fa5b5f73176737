"""Unfinished training on disk: numpy's archive of the pools, and the rest as JSON."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from fieldmouse.lcs import Classifiers, pool
from fieldmouse.lcs.structs import Mail

from ..learners.arrays import mail_of
from ..storage.checkpoints import load_arrays, save_arrays
from .training import Stage, Training, untrained


def _task(training: Training) -> str:
    room = training.room_map
    parts = (room.obstacles, room.starts, room.goals, np.array(room.size)) if room else ()
    return json.dumps(
        [asdict(training.plan), asdict(training.body), *(part.tolist() for part in parts)]
    )


def save(training: Training, path: Path) -> None:
    assert training.best
    stages = list(map(asdict, training.stages))
    progress = (training.best_score, training.saved, training.seeding, stages)
    pools = [np.concatenate((lcs.model, mail_of(lcs))) for lcs in (training.best, *training.pools)]
    save_arrays(path, task=_task(training), progress=json.dumps(progress), pools=pools)


def resume(training: Training, path: Path) -> bool:
    """Carry on from the file, and return whether there was one."""

    def restored(words: np.ndarray) -> Classifiers:
        """The model is first and the mail is last. Between episodes, nothing else matters."""
        lcs = untrained(training.plan)
        lcs.model[:] = words[: len(lcs.model)]
        mail_of(lcs)[:] = words[-Mail.WORDS :]
        pool.survey(lcs.model, lcs.episode)
        return lcs

    if saved := load_arrays(path, task=_task(training)):
        progress = json.loads(str(saved["progress"]))
        training.best_score, training.saved, training.seeding, stages = progress
        training.stages = [Stage(**stage) for stage in stages]
        training.best, *training.pools = map(restored, saved["pools"])
    return bool(saved)
