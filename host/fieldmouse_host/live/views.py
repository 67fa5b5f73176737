"""What the page is told, alike for a live match, a trip and a replay."""

from pathlib import Path
from typing import Any

from fieldmouse.navigation.view import FAR_MM
from fieldmouse.soccer import SKILLS

from ..logs.sampling import IN_PLAY, MOST_SAMPLES, PLOT_S
from ..logs.snapshot import Setup, encode
from ..logs.trip import TripSetup
from ..pages.document import PICTURE, PLAYER, PLOTS, STOP, Document, document
from ..pages.soccer import SIZES, SOCCER


def _own(*names: str) -> list[Path]:
    return [Path(__file__).with_name(name) for name in names]


BOTH = [PLOTS, STOP, *PLAYER, *_own("page.css", "snapshots.js", "live.js", "replay.js")]
MATCH = [PICTURE, *SOCCER, *_own("page.html", "card.js", "view.js", "camera.js", "page.js")]
TRIP = _own("trip.html", "trip.css", "trip.js")


def document_for(setup: Setup | TripSetup, **more: Any) -> Document:
    plots = {"seconds": PLOT_S, "mostSamples": MOST_SAMPLES, "inPlay": IN_PLAY}
    about = {"setup": setup, "plots": plots, **more}
    if isinstance(setup, TripSetup):
        about |= {"radius": setup.radius, "noEchoMm": FAR_MM}
        return document(encode(about), *BOTH, *TRIP)
    return document(encode(about | {"sizes": SIZES, "skills": SKILLS}), *BOTH, *MATCH)
