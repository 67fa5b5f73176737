"""The page for a match or a trip that is over. It takes no commands."""

import math
from bisect import bisect_right
from collections.abc import Mapping

from ..logs.recording import Recording
from ..logs.sampling import MOST_SAMPLES
from ..logs.snapshot import encode
from ..pages.server import PageServer
from .views import document_for


def replay_page(recording: Recording, port: int, note: str) -> PageServer:
    times = recording.times

    def view(query: Mapping[str, float]) -> bytes:
        after, until = query.get("after", -math.inf), query.get("until", math.inf)
        now = recording.index_at(until)
        end = bisect_right(recording.samples, now)
        recent = recording.samples[max(end - MOST_SAMPLES, 0) : end]
        samples = [recording.json(i) for i in recent if times[i] > after]
        neighbours = times[max(now - 1, 0)], times[min(now + 1, len(times) - 1)]
        return encode({"now": recording.json(now), "samples": samples, "neighbours": neighbours})

    replay = {"first": times[0], "last": times[-1], "changes": recording.changes, "note": note}
    return PageServer(port, document_for(recording.setup, replay=replay), {"view": view})
