"""Doing jobs on this computer's cores, or on a Dask cluster. Results come as they are ready."""

import warnings
from collections.abc import Callable, Generator, Sequence
from importlib.util import find_spec
from typing import Any, TypeVar

from joblib import Parallel, delayed

from ..common.errors import UserError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
WAIT_S = 30  # for the scheduler, and then for a worker


def on_cores(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], workers: int | None
) -> Generator[Outcome]:
    # Compiling can grow a worker by more than joblib allows. It is replaced, and no job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    parallel: Any = Parallel(workers or -1, return_as="generator_unordered")
    yield from parallel(delayed(work)(task) for task in tasks)


def on_cluster(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], scheduler: str
) -> Generator[Outcome]:
    """Not through joblib, which would keep the work here if the cluster had only one thread."""
    if not find_spec("distributed"):
        raise UserError(
            'Dask is an extra. In the project\'s folder, type: pip install ".[cluster]"'
        )
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(scheduler, timeout=WAIT_S, set_as_default=False)
    except (OSError, ValueError) as fault:
        raise UserError(f"There is no Dask scheduler at {scheduler}: {fault}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_S)
        except TimeoutError:
            raise UserError(f"The scheduler at {scheduler} has no workers.") from None
        try:
            for future in as_completed(client.map(work, tasks, pure=False), loop=client.loop):
                yield future.result()
        except (KilledWorker, ImportError) as fault:
            raise UserError(f"The cluster could not do a job: {fault}") from None
