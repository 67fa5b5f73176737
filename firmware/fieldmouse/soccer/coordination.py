"""What overrides any action: leaving the ball to the best placed, and not crowding a goal."""

from ..fixed import clamp
from ..native import kernel
from .scene import CLEAR, MARK, MAX_TOP_MM_S, PASS, SELF, SHOOT, Pitch, Scene, has_learned_skill
from .steering import go_to

# The room to leave round a barred area: most with the ball in it, and less as the ball goes off.
_PUSHED_MM = 135
_PUSHED_Q8 = 141
_AREA_MM = 32
_WAIT_MM = 21
_AREA_PER_S_Q4 = 104
_BOX_NEAR_MM = 84

# Each action waits so far from the ball along the pitch, and so far aside from a share of its y.
_SHOOT_BEHIND_MM = 172
_SHOOT_ASIDE_MM = 187
_SHOOT_FOLLOW_Q8 = 89
_PASS_AHEAD_MM = 164
_PASS_ASIDE_MM = 233
_PASS_FOLLOW_Q8 = 134
_CLEAR_BEHIND_MM = 507
_CLEAR_ASIDE_MM = 52
_CLEAR_FOLLOW_Q8 = 159
_DRIBBLE_BEHIND_MM = 330
_DRIBBLE_ASIDE_MM = 127
_DRIBBLE_FOLLOW_Q8 = 157
_RANK_BEHIND_MM = 94
_RANK_ASIDE_MM = 112
_INSIDE_Q8 = 289
_LEAD_MS = 139
_FRONT_MM = 540  # nobody waits nearer to their goal line


@kernel
def _in_area(pitch: Pitch, x_mm: int, y_mm: int) -> bool:
    """Whether a place is in the opponents' goal area."""
    return (
        x_mm > pitch.half_length_mm - pitch.area_depth_mm and abs(y_mm) < pitch.area_half_width_mm
    )


@kernel
def bar_area(scene: Scene) -> None:
    """Our goal area is the keeper's, and theirs takes one attacker. The keeper and two more may
    defend the penalty area."""
    pitch = scene.pitch
    end, side = 1 if scene.x_mm > 0 else -1, 1 if scene.y_mm > 0 else -1
    depth_mm, half_width_mm = pitch.area_depth_mm, pitch.area_half_width_mm
    ball_out_mm = pitch.half_length_mm - end * scene.ball_x_mm
    if end < 0 and scene.rank > 1 and ball_out_mm < pitch.box_depth_mm + _BOX_NEAR_MM:
        depth_mm, half_width_mm = pitch.box_depth_mm, pitch.box_half_width_mm
    # The nearer the ball is to the area, the more room we leave for being pushed.
    ball_gap_mm = max(ball_out_mm - depth_mm, abs(scene.ball_y_mm) - half_width_mm)
    margin_mm = clamp(_PUSHED_MM - (ball_gap_mm * _PUSHED_Q8 >> 8), _AREA_MM, _PUSHED_MM)
    front_mm = pitch.half_length_mm - end * scene.next_x_mm - depth_mm
    flank_mm = side * scene.next_y_mm - half_width_mm
    scene.deepest_mm = depth_mm + margin_mm + _WAIT_MM
    scene.barred_x = scene.barred_y = scene.barred_mm_s = 0
    if end > 0 and scene.rank == 0:
        if scene.mate == SELF:
            return
        mate = scene.world.poses[scene.mate]
        if not _in_area(pitch, mate.x_mm, mate.y_mm):
            return
    if front_mm > flank_mm:
        scene.barred_x = end
    else:
        scene.barred_y = -side
    gap_mm = max(front_mm, flank_mm) - margin_mm
    scene.barred_mm_s = clamp(gap_mm * _AREA_PER_S_Q4 >> 4, -4096, 4096)


@kernel
def wait_at(scene: Scene, x_mm: int, y_mm: int) -> None:
    """Go to a place, or as near as is clear of the barred area."""
    half_length_mm = scene.pitch.half_length_mm
    x_mm = clamp(x_mm, scene.deepest_mm - half_length_mm, half_length_mm - _FRONT_MM)
    go_to(scene, x_mm, y_mm, MAX_TOP_MM_S)


@kernel
def support(scene: Scene) -> None:
    """Wait in the open, where our action will be of use when the ball comes loose."""
    if scene.action == SHOOT:
        ahead_mm, aside_mm, follow_q8 = -_SHOOT_BEHIND_MM, _SHOOT_ASIDE_MM, _SHOOT_FOLLOW_Q8
    elif scene.action == PASS:
        ahead_mm, aside_mm, follow_q8 = _PASS_AHEAD_MM, _PASS_ASIDE_MM, _PASS_FOLLOW_Q8
    elif scene.action == CLEAR:
        ahead_mm, aside_mm, follow_q8 = -_CLEAR_BEHIND_MM, _CLEAR_ASIDE_MM, _CLEAR_FOLLOW_Q8
    else:
        ahead_mm, aside_mm, follow_q8 = -_DRIBBLE_BEHIND_MM, _DRIBBLE_ASIDE_MM, _DRIBBLE_FOLLOW_Q8
    # Those who are further down the order stand further off, so that two never want one place.
    order = max(scene.rank - 1, 0)
    ahead_mm += (scene.world.ball.vx_mm_s * _LEAD_MS >> 10) - order * _RANK_BEHIND_MM
    aside_mm += order * _RANK_ASIDE_MM
    # Keep to our own side of the ball, unless that is the side with little room.
    if scene.y_mm < scene.ball_y_mm * _INSIDE_Q8 >> 8:
        aside_mm = -aside_mm
    wait_at(scene, scene.ball_x_mm + ahead_mm, (scene.ball_y_mm * follow_q8 >> 8) + aside_mm)


@kernel
def give_way(scene: Scene) -> bool:
    """Head for a place to wait if the ball is for another to play, and return whether we did."""
    for_keeper = _in_area(scene.pitch, -scene.ball_x_mm, scene.ball_y_mm)
    # The learned skills know how to back a team-mate up, so with them the second always goes.
    goes = scene.in_reach == 1 or (scene.rank == 1 and has_learned_skill(scene))
    if scene.action == MARK or (goes and not for_keeper):
        return False
    support(scene)
    return True
