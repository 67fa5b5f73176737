"""`fieldmouse goto`, from the links that the user named to the page, the log and the result."""

import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..common.errors import UserError
from ..common.outputs import check_ending
from ..common.sighting import Team
from ..emulator import pico
from ..link.session import HostSession
from ..link.stopping import Stopped, StopWatch
from ..live.page import LivePage
from ..logs.trip import TripSetup, TripSnapshot
from ..logs.writer import LOG_FOLDER, MatchLog, new_log_path
from ..match.deployment import SIMULATED, WHOLE_TEAMS
from ..robots.selection import RobotSelection
from .journey import Journey
from .localising import Localiser, Place
from .planning import Plan
from .robots import check_robot
from .trip import LAYOUTS, Trip
from .watching import source_of, watching


@dataclass(frozen=True)
class Simulation:
    """What only simulated robots are given."""

    robot_file: Path | None = None
    model: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class Vision:
    url: str | None = None
    calibration: Path | None = None
    colour: Team = "blue"


@dataclass(frozen=True)
class Outputs:
    log: Path | None = None
    live: bool = True
    port: int = 0
    browser: bool = True


@dataclass(frozen=True)
class Sending:
    selection: RobotSelection
    plan: Plan
    speed_mm_s: int
    vision: Vision
    simulation: Simulation

    def run(self, outputs: Outputs) -> tuple[TripSnapshot, Path]:
        """Returns the last snapshot, and the log."""
        path, stop_watch = outputs.log or new_log_path(LOG_FOLDER, "goto"), StopWatch()
        check_ending(path, ".mcap")
        simulated = {*(self.selection.urls or ())} & {*WHOLE_TEAMS}
        with ExitStack() as stack:
            setup, trip = stack.enter_context(self._simulated() if simulated else self._real())
            page = (
                stack.enter_context(LivePage(setup, outputs.port, False)) if outputs.live else None
            )
            subscribers = [stack.enter_context(MatchLog(path, setup)).write]
            stack.callback(trip.link.stop)  # before anything that takes time
            print(f"Recording to {path}", file=sys.stderr)
            if page:
                print(f"Watch at {page.url}\nCtrl-C stops the robots.", file=sys.stderr)
                if outputs.browser:
                    webbrowser.open(page.url)
                subscribers += [page.publish, _pacer()] if simulated else [page.publish]
            if stop_watch.asked():  # while the robots were being found
                raise Stopped
            return trip.run(subscribers, page.commands if page else tuple), path

    def _journeys(self, setup: TripSetup, starts: list[Place]) -> list[Journey]:
        seen = bool(self.vision.url)
        return [
            Journey(route, Localiser(starts[i] if starts else None, seen), self.speed_mm_s)
            for i, route in enumerate(setup.routes)
        ]

    @contextmanager
    def _real(self) -> Iterator[tuple[TripSetup, Trip]]:
        if self.simulation != Simulation():
            raise UserError("--robot, --model and --seed are for sim:// and pico:// robots.")
        source = source_of(self.vision.url, self.vision.calibration) if self.vision.url else None
        layout = self.plan.layout  # a mistake in it is found before the robots are
        with replace(self.selection, layouts=LAYOUTS).robots() as robots, ExitStack() as stack:
            for robot in robots:
                if fault := check_robot(robot):
                    print(f"Robot {robot.number}: {fault}", file=sys.stderr)
            numbers = self.selection.numbers or [robot.number for robot in robots]
            setup = self.plan.setup(numbers, layout)
            journeys = self._journeys(setup, self.plan.starts_of(numbers))
            news = None
            if source:
                news = stack.enter_context(watching(source, self.vision.colour, numbers))
            yield setup, Trip(robots[0].session, journeys, news)

    @contextmanager
    def _simulated(self) -> Iterator[tuple[TripSetup, Trip]]:
        from ..boards.bodies import read_navigator_body
        from ..emulator.room import Room  # real robots need not wait for the emulator to load
        from . import simulating

        if self.selection.urls not in ([SIMULATED], [pico.URL]):
            raise UserError(
                f"To try `goto`, give --robots {SIMULATED} or {pico.URL}, and no other."
            )
        if self.vision.url not in (None, SIMULATED):
            raise UserError(f"Only --vision {SIMULATED} can see simulated robots.")
        on_picos, seed = self.selection.urls == [pico.URL], self.simulation.seed
        firmware = simulating.firmware_for(self.simulation.robot_file, on_picos)
        body = read_navigator_body(self.simulation.robot_file or simulating.USUAL_ROBOT)
        plan = replace(self.plan, radius_m=body.radius_m)
        numbers, layout = simulating.placed(plan, self.selection.numbers)
        setup = plan.setup(numbers, layout)
        model = simulating.read_navigator(self.simulation.model)
        journeys = self._journeys(setup, [Place(*start) for start in layout.starts.tolist()])
        room = Room(layout, numbers, firmware, seed, body)
        above = simulating.Overhead(room, seed)
        with room.boards(model, on_picos) as (lines, key), HostSession(lines, key, LAYOUTS) as link:
            yield (
                setup,
                Trip(link, journeys, above.sightings if self.vision.url else None, above.truth),
            )


def _pacer() -> Callable[[TripSnapshot], None]:
    """Holds a simulation back to real time."""
    began_s = time.perf_counter()
    return lambda snapshot: time.sleep(max(began_s + snapshot.time - time.perf_counter(), 0))
