"""The actions of a field player. Each frame, `perform` says how to drive for the current one."""

from ..fixed import clamp
from ..native import kernel
from ..plane import bearing, length
from .coordination import give_way, wait_at
from .features import openness_q12
from .scene import (
    DRIBBLE,
    KEEPER,
    MAX_TOP_MM_S,
    PASS,
    SELF,
    TEAM_POSES,
    Scene,
    ball_speed_mm_s,
    has_learned_skill,
    sees_other,
    x_of,
    y_of,
)
from .steering import strike

SKILLS = ("shoot", "dribble", "pass", "clear", "mark")  # at most eight, for the link

_INTO_GOAL_MM = 55
_DRIBBLE_MM_S = 650
_NUDGE_MM_S = 280
_DODGE_MM = 160
_AHEAD_MM = 50  # of the robot that a pass is for, or that a dribble goes round
_PASS_MM_S = 650
_OPEN_Q12 = 3800
_MARK_Q8 = 221
_MARK_RANK_Q8 = 25
_MARK_WING_MM = 45


@kernel
def _play_the_ball(scene: Scene) -> None:
    """Hand over to the network of policy.py. The course is for a detour, after a jam."""
    scene.learned = 1
    scene.course = bearing(scene.ball_x_mm - scene.x_mm, scene.ball_y_mm - scene.y_mm)
    scene.speed_mm_s = MAX_TOP_MM_S


@kernel
def _dribble(scene: Scene) -> None:
    """Walk the ball towards their goal, swerving round an opponent in the way."""
    x_mm, y_mm = x_of(scene, scene.rival), y_of(scene, scene.rival)
    ahead_mm, aside_mm = x_mm - scene.ball_x_mm, y_mm - scene.ball_y_mm
    room_mm = scene.pitch.half_length_mm - scene.ball_x_mm
    if 0 < ahead_mm < 400 and abs(aside_mm) < 120 and room_mm > 400:
        x_mm, y_mm = x_mm + _AHEAD_MM, y_mm + (-_DODGE_MM if aside_mm > 0 else _DODGE_MM)
    else:
        x_mm, y_mm = scene.pitch.half_length_mm + _INTO_GOAL_MM, 0
    # The ball bounces off us, so it stays close only if we are never much faster than it is.
    strike(scene, x_mm, y_mm, min(ball_speed_mm_s(scene) + _NUDGE_MM_S, _DRIBBLE_MM_S))


@kernel
def _find_receiver(scene: Scene) -> int:
    """The furthest forward of the team-mates to whom the ball has a free way, or SELF."""
    best, best_x_mm = SELF, -4096
    for number in range(KEEPER + 1, TEAM_POSES):
        x_mm, y_mm = scene.world.poses[number].x_mm, scene.world.poses[number].y_mm
        if (
            sees_other(scene, number)
            and x_mm > best_x_mm
            and openness_q12(scene, x_mm + _AHEAD_MM, y_mm) > _OPEN_Q12
        ):
            best, best_x_mm = number, x_mm
    return best


@kernel
def _pass(scene: Scene) -> None:
    """Roll the ball just ahead of a free team-mate, harder the further off they are."""
    if scene.receiver == KEEPER:
        scene.receiver = _find_receiver(scene)
    if scene.receiver == SELF:
        _dribble(scene)
        return
    mate = scene.world.poses[scene.receiver]
    x_mm, y_mm = mate.x_mm + _AHEAD_MM, mate.y_mm
    distance_mm = length(x_mm - scene.ball_x_mm, y_mm - scene.ball_y_mm)
    strike(scene, x_mm, y_mm, _PASS_MM_S + (distance_mm >> 1))


@kernel
def _mark(scene: Scene) -> None:
    """Stand between our goal and the best-placed opponent, or the ball once it is past them.

    Those further down the order stand deeper and to alternate sides, so as not to collide.
    """
    pitch = scene.pitch
    x_mm, y_mm = x_of(scene, scene.rival), y_of(scene, scene.rival)
    if scene.rival == SELF or scene.ball_x_mm < x_mm:
        x_mm, y_mm = scene.ball_x_mm, scene.ball_y_mm
    threat_out_mm = clamp(x_mm + pitch.half_length_mm, 1, 4096)  # from our goal line
    out_mm = threat_out_mm * (_MARK_Q8 - _MARK_RANK_Q8 * scene.rank) >> 8
    out_mm = max(out_mm, pitch.area_depth_mm + 60)
    across_mm = y_mm * out_mm // threat_out_mm if out_mm < threat_out_mm else y_mm
    wing_mm = _MARK_WING_MM if scene.number & 1 else -_MARK_WING_MM
    wait_at(scene, out_mm - pitch.half_length_mm, across_mm + wing_mm)


@kernel
def perform(scene: Scene) -> None:
    if scene.at_restart:
        _play_the_ball(scene)
        return
    if give_way(scene):
        return
    if has_learned_skill(scene):
        _play_the_ball(scene)
    elif scene.action == DRIBBLE:
        _dribble(scene)
    elif scene.action == PASS:
        _pass(scene)
    else:
        _mark(scene)
