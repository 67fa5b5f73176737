"""The loop of `goto`: goals out to the robots eight times a second, and their poses back."""

import math
from collections.abc import Callable, Iterable, Sequence

from fieldmouse.link.messages import WORLD
from fieldmouse.navigation.floor import robot as firmware
from fieldmouse.navigation.floor.guidance import may_lead
from fieldmouse.navigation.floor.messages import Goal, Pose
from fieldmouse.navigation.motion import STEP_HZ
from fieldmouse.navigation.view import SONARS
from fieldmouse.plane import TURN

from ..common.errors import UserError
from ..link.session import HostSession
from ..link.team_link import TeamLink
from ..logs.outcome import askew_sonars
from ..logs.trip import Navigator, Reading, TripSnapshot
from ..pages.commands import Command, Start, Stop
from .journey import Journey
from .localising import OWN_ORIGIN, Place
from .robots import too_few_sonars

LAYOUTS = firmware.LAYOUTS | {WORLD: Goal.BITS}  # the host's
STEP_S = 1 / STEP_HZ
ANSWER_S = 0.09  # time to say it all twice, and yet leave the line free for the next step
ANSWER_BYTES = 76  # a POSE and a REPORT
NAP_S = 0.005
SILENT_S = 5.0
UNSEEN_S = 1.0
CONFIRM_S = 2.0
SETTLING_STEPS = 4  # after the last robot has finished, so that the poses are those at rest

Sightings = Iterable[tuple[int, float, Place]]  # a robot's number, the time, and where it was
Truth = Callable[
    [int], tuple[Place, bool]
]  # a simulated robot's place, and whether it has collided


class Trip:
    """`vision` gives the sightings since it was last called."""

    def __init__(
        self,
        session: HostSession,
        journeys: list[Journey],
        vision: Callable[[], Sightings] | None = None,
        truth: Truth | None = None,
    ) -> None:
        self.journeys = {journey.number: journey for journey in journeys}
        self.link = TeamLink(
            session, self.journeys, "navigation", motors=True, report_bytes=ANSWER_BYTES
        )
        self._vision, self._truth, self._clock = vision, truth, session.clock
        self._began_s = self._stepped_s = self._clock.perf_counter()
        self._heard_s = dict.fromkeys(self.journeys, self._began_s)
        self._sonars: dict[int, tuple[Reading, ...]] = {}
        self._stopped_s: float | None = None
        self._settled = 0

    def run(
        self,
        subscribers: Sequence[Callable[[TripSnapshot], object]] = (),
        commands: Callable[[], Sequence[Command]] = tuple,
    ) -> TripSnapshot:
        """Until every robot has arrived or given up."""
        self._stepped_s = self._clock.perf_counter()
        self._heard_s = dict.fromkeys(self.journeys, self._stepped_s)
        while True:
            due_s = self._clock.perf_counter() + STEP_S
            snapshot = self.step()
            for publish in subscribers:
                publish(snapshot)
            if snapshot.phase == "finished":
                return snapshot
            while not self._obey(commands()) and (left_s := due_s - self._clock.perf_counter()) > 0:
                self._clock.sleep(min(left_s + 1e-6, NAP_S))

    def step(self) -> TripSnapshot:
        stopped, journeys = self._stopped_s is not None, list(self.journeys.values())
        goals = [journey.goal() for journey in journeys]
        (self.link.hold if stopped else self.link.exchange)(goals, ANSWER_S)
        for number, time_s, place in self._vision() if self._vision else ():
            self.journeys[number].localiser.see(time_s, place)
        now_s = self._clock.perf_counter()
        for journey in journeys:
            self._listen(journey)
            if self._truth and self._truth(journey.number)[1]:
                journey.progress = "collided"
            if not stopped:
                if now_s - self._heard_s[journey.number] > SILENT_S:
                    journey.end("lost link")
                journey.review(now_s - self._stepped_s, journeys, bool(self._vision))
        self._stepped_s = now_s
        self._settled += not any(journey.going for journey in journeys)
        return self._snapshot(now_s)

    def _obey(self, commands: Sequence[Command]) -> bool:
        """Returns whether the robots must be told at once."""
        for command in commands:
            if isinstance(command, Start):
                self._stopped_s = None
            elif self._stopped_s is None:
                self._stopped_s = self._clock.perf_counter()
        return Stop() in commands

    def _listen(self, journey: Journey) -> None:
        number = journey.number
        heard = self.link.health(number).pose
        if not heard or heard[0] <= self._heard_s[number]:
            return
        self._heard_s[number], fields = heard
        fitted, askew, ranges_mm = fields[Pose.fitted], fields[Pose.askew], fields[Pose.ranges_mm :]
        if not may_lead(fitted, 0):
            raise too_few_sonars(f"Robot {number}")
        self._sonars[number] = tuple(
            Reading(math.remainder(360 * k / SONARS, 360), ranges_mm[k], bool(askew >> k & 1))
            for k in range(SONARS)
            if fitted >> k & 1
        )
        heading = fields[Pose.heading] * math.tau / TURN
        place = Place(fields[Pose.x_mm] / 1000, fields[Pose.y_mm] / 1000, heading)
        journey.localiser.hear(self._heard_s[number], place, fields[Pose.fix])
        if len(self.journeys) > 1 and journey.localiser.fix.number == OWN_ORIGIN:
            raise UserError(
                f"Robot {number} counts from where it was switched on, so these robots share no "
                "origin. Say where each stands with --from X,Y,DEGREES, or give --vision."
            )

    def _snapshot(self, now_s: float) -> TripSnapshot:
        robots = tuple(self._describe(journey, now_s) for journey in self.journeys.values())
        phase, alarm = "under way", ""
        notices = [f"Robot {one.number} does not answer." for one in robots if not one.sonars]
        notices += [
            f"Vision does not see robot {one.number}." for one in robots if one.seen is False
        ]
        notices += askew_sonars(robots)
        if self._stopped_s is not None:
            phase, notices = "stopped", ["Press Start to go on."]
            if self.link.unconfirmed and now_s - self._stopped_s > CONFIRM_S:
                numbers = ", ".join(map(str, self.link.unconfirmed))
                alarm = f"Robot {numbers} has not confirmed the stop. Switch it off if it moves."
        if self._settled > SETTLING_STEPS:
            phase, notices = "finished", []
        notice = " ".join(notices) if now_s - self._began_s > UNSEEN_S else ""
        return TripSnapshot(round(now_s - self._began_s, 3), phase, robots, notice, alarm)

    def _describe(self, journey: Journey, now_s: float) -> Navigator:
        number, localiser = journey.number, journey.localiser
        health = self.link.health(number)
        robot = Navigator(number, journey.progress, journey.reached)
        robot.status = health.status(number in self.link.unconfirmed)
        if health.answering:
            robot.sonars = self._sonars.get(number, ())
        if localiser.place:
            robot.x, robot.y, robot.heading = (round(one, 3) for one in localiser.place)
            robot.left_m = round(journey.left_m or 0, 3)
        robot.left_mm_s, robot.right_mm_s = health.wheels_mm_s or (None, None)
        robot.battery_mv, robot.charge = health.battery_mv or None, health.charge
        robot.link = round(min(health.answered / health.offered, 1), 3) if health.offered else None
        if self._vision:
            robot.seen = now_s - localiser.seen_s < UNSEEN_S
        if self._truth:
            robot.true_x, robot.true_y = (round(one, 3) for one in self._truth(number)[0][:2])
        return robot
