"""A whole log held in memory, packed, so that any snapshot of it is at hand."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import zstandard
from msgspec import Raw, msgpack

from ..common.sighting import Team
from .outcome import ScoreChange, score_changes
from .reader import LogReader
from .sampling import is_sample
from .snapshot import Snapshot

BLOCK = 120  # snapshots that are packed together


@lru_cache(maxsize=4)
def _unpacked(block: bytes) -> list[bytes]:
    return msgpack.decode(zstandard.decompress(block))


class Recording:
    """`robots` and `changes` are a match's."""

    last: Any  # snapshot

    def __init__(self, log: LogReader) -> None:
        self.setup = log.setup
        self.times = array("d")
        self.samples = array("l")  # the indices of the snapshots that plots show
        self.robots: set[tuple[Team, int]] = set()
        self.changes: list[ScoreChange] = []
        self._blocks: list[bytes] = []
        texts = self._noted(log)
        while block := list(islice(texts, BLOCK)):
            # A copy, because what compress returns has room for the worst case.
            self._blocks.append(bytes(memoryview(zstandard.compress(msgpack.encode(block)))))

    def _noted(self, log: LogReader) -> Iterator[bytes]:
        before = None
        for _, text, snapshot in log.entries():
            if isinstance(snapshot, Snapshot):
                self.changes += score_changes(before or snapshot, snapshot)
                self.robots.update((robot.team, robot.number) for robot in snapshot.robots)
            if is_sample(before, snapshot):
                self.samples.append(len(self.times))
            self.times.append(snapshot.time)
            self.last = before = snapshot
            yield text

    def index_at(self, time: float) -> int:
        """Of the latest snapshot by then, or the first."""
        return max(bisect_right(self.times, time) - 1, 0)

    def json(self, index: int) -> Raw:
        return Raw(_unpacked(self._blocks[index // BLOCK])[index % BLOCK])
