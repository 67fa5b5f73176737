"""The state of a match, as the log keeps it and the page shows it."""

from collections.abc import Mapping
from typing import Any

from fieldmouse.soccer import SKILLS, scene
from fieldmouse_sim.soccer.game import LEARNER, PROGRAM
from fieldmouse_sim.soccer.rules.referee import CALLS, NOBODY, attack_sign
from fieldmouse_sim.soccer.rules.restarts import ball_spot
from fieldmouse_sim.soccer.world.leagues import BALL, FRAME_HZ, TEAM

from ..link.health import Health
from ..live.explanation import Explainer, explain, explain_reported
from ..logs.snapshot import Ball, Phase, Robot, Snapshot
from .control import MatchControl
from .dispatcher import Dispatcher

PHASES: dict[int, Phase] = {
    scene.HALTED: "halted",
    scene.RESTART: "restart",
    scene.PLAYING: "playing",
    scene.FULL_TIME: "full time",
}


def _phase(control: MatchControl, record: Any) -> Phase:
    if record.phase == scene.FULL_TIME:
        return "full time"
    if control.held:
        return "stopped" if control.stopped else "halted"
    return "restart" if control.referee.own and record.pause_frames else PHASES[record.phase]


def _action(number: int, action: int) -> str:
    return SKILLS[min(action, len(SKILLS) - 1)] if number else "keep goal"


def _as_reported(
    robot: Robot, health: Health, unconfirmed: bool, explainer: Explainer | None
) -> None:
    """Of a robot behind a link, nothing is shown that it did not say."""
    robot.status = health.status(unconfirmed)
    if health.action is not None:
        robot.action = _action(robot.number, health.action)
    robot.left_mm_s, robot.right_mm_s = health.wheels_mm_s or (None, None)
    if robot.number:  # a keeper decides nothing, whatever `doctor` left in its learner
        robot.values, robot.rules, robot.strengths = (
            explainer.explain(health.gauges, health.action)
            if explainer
            else explain_reported(health.gauges)
        )
    robot.battery_mv, robot.charge = health.battery_mv or None, health.charge
    robot.link = round(health.answered, 2)


def _robots(
    control: MatchControl, dispatcher: Dispatcher, explainers: Mapping[int, Explainer]
) -> list[Robot]:
    match, game, link = dispatcher.match, dispatcher.match.game, dispatcher.team_link
    seen, actions = game.state.bodies.tolist(), game.actions.tolist()
    lefts, rights = game.bodies["left"].tolist(), game.bodies["right"].tolist()
    drivers = game.controllers["driver"].tolist()
    robots = []
    for team, colour in enumerate(control.colours):
        for number in range(match.league.robots):
            index = team * TEAM + number
            is_seen, x, y, heading, *_ = seen[index]
            robot = Robot(colour, number, x, y, heading) if is_seen else Robot(colour, number)
            if link and team == 0 and number in link.numbers:
                unconfirmed = number in dispatcher.unconfirmed
                _as_reported(robot, link.health(number), unconfirmed, explainers.get(number))
            elif team == 0 or index in match.players:
                if not control.stopped and drivers[index] != PROGRAM:
                    robot.action = _action(number, actions[index])
                if team == 0:
                    robot.left_mm_s = round(1000 * lefts[index])
                    robot.right_mm_s = round(1000 * rights[index])
                    if drivers[index] == LEARNER:
                        explanation = explain(match.players[index], actions[index])
                        robot.values, robot.rules, robot.strengths = explanation
            robots.append(robot)
    return robots


def _listed(numbers: list[int]) -> str:
    return f"robot{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _notice(control: MatchControl, dispatcher: Dispatcher, robots: list[Robot]) -> str:
    sentences = [control.notice]
    if dispatcher.unconfirmed:
        sentences = [f"Waiting for {_listed(dispatcher.unconfirmed)} to confirm the stop."]
    elif control.stopped:
        sentences.insert(0, "The robots are disarmed.")
    ours = [robot for robot in robots if robot.team == control.colours[0]]
    faults = {
        "Not answering": dispatcher.silent,
        "Not seen": [robot.number for robot in ours if robot.x is None],
        "Flat battery": [robot.number for robot in ours if robot.charge == "flat"],
        "Low battery": [robot.number for robot in ours if robot.charge == "low"],
    }
    sentences += [f"{fault}: {_listed(numbers)}." for fault, numbers in faults.items() if numbers]
    return " ".join(filter(None, sentences))


def _alarm(unconfirmed: list[int]) -> str:
    return f"The stop is not confirmed by {_listed(unconfirmed)}. Switch off any that moves."


def score_of(control: MatchControl) -> dict[str, Any]:
    """Those fields of a snapshot."""
    goals, blue = control.goals, control.colours.index("blue")
    return {
        "blue_goals": goals[blue],
        "yellow_goals": goals[1 - blue],
        "blue_correction": control.corrections[blue],
        "yellow_correction": control.corrections[1 - blue],
    }


def take_snapshot(
    control: MatchControl, dispatcher: Dispatcher, frame: int, explainers: Mapping[int, Explainer]
) -> Snapshot:
    record, colours = control.source.game.referee, control.colours
    is_seen, x, y, _, vx, vy = control.source.game.state.bodies[BALL].tolist()
    robots, waiting = _robots(control, dispatcher, explainers), control.referee.awaits_restart
    mark_x, mark_y = ball_spot(record, control.source.game.rules) if waiting else (None, None)
    return Snapshot(
        time=frame / FRAME_HZ,
        clock=record.played_frames / FRAME_HZ,
        half=control.referee.half,
        phase=_phase(control, record),
        blue_attacks=attack_sign(record, colours.index("blue")),
        ball=Ball(x, y, vx, vy) if is_seen else Ball(),
        robots=tuple(robots),
        call=CALLS[record.call],
        awarded=None if record.awarded == NOBODY else colours[record.awarded],
        notice=_notice(control, dispatcher, robots),
        delay_ms=dispatcher.delay_ms,
        alarm=_alarm(dispatcher.unconfirmed) if dispatcher.stop_failed else "",
        mark_x=mark_x,
        mark_y=mark_y,
        **score_of(control),
    )
