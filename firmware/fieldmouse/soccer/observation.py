"""What the learned skills are told of a scene: numbers in Q8, mostly from -2 to 2.

A robot drives equally well both ways, and the pitch is its own mirror image. So the scene is
turned until the ball is on the left half of the pitch, and "ahead" is the robot's leading end.
"""

from ..fixed import clamp
from ..layout import Struct, Words, array, word
from ..native import kernel
from .drive import Drive
from .scene import CLEAR, KEEPER, SELF, TEAM_POSES, Scene, off_axis, sees_other

INPUTS = 40  # the last is always 1, for the biases
USUAL_TRACK_MM = 68


class Observation(Struct):
    side = word(-1, 1, "-1 if the scene is mirrored")
    end = word(-1, 1, "-1 if the robot's back leads")
    ahead_x_q14 = word(-1 << 14, 1 << 14, "The direction of the leading end")
    ahead_y_q14 = word(-1 << 14, 1 << 14)
    inputs_q8 = array(int, INPUTS, -1 << 17, 1 << 17)


@kernel
def _put_vector(seen: Observation, at: int, x: int, y: int, reach: int) -> None:
    """Write a vector as the robot sees it: ahead, then to the left. Its length becomes 2 at the
    reach, and less both nearer and further. |x| and |y| are under 2**14."""
    size = (x * x + y * y) // reach + reach
    seen.inputs_q8[at] = (x * seen.ahead_x_q14 + y * seen.ahead_y_q14 >> 4) // size
    seen.inputs_q8[at + 1] = seen.side * (y * seen.ahead_x_q14 - x * seen.ahead_y_q14 >> 4) // size


@kernel
def _nearest(scene: Scene, first: int, stop: int, x_mm: int, y_mm: int, skipped: int) -> int:
    """The pose that is nearest to a place, or SELF if none is known."""
    nearest, least = SELF, 1 << 28
    for index in range(first, stop):
        pose = scene.world.poses[index]
        dx_mm, dy_mm = pose.x_mm - x_mm, pose.y_mm - y_mm
        square = dx_mm * dx_mm + dy_mm * dy_mm  # under 2**27
        if square < least and index != skipped and sees_other(scene, index):
            nearest, least = index, square
    return nearest


@kernel
def _put_robot(
    seen: Observation, at: int, scene: Scene, index: int, x_mm: int, y_mm: int, reach_mm: int
) -> None:
    """The vector from a place to a robot. One that is missing is as one that is far off."""
    dx_mm = dy_mm = 0
    if index != SELF:
        pose = scene.world.poses[index]
        dx_mm, dy_mm = pose.x_mm - x_mm, pose.y_mm - y_mm
    _put_vector(seen, at, dx_mm, dy_mm, reach_mm)


@kernel
def _nearness_q8(gap_mm: int, within_mm: int) -> int:
    """From 0 at that distance from a wall, to 2 against it."""
    return (max(within_mm - gap_mm, 0) << 9) // within_mm


@kernel
def _put_others(seen: Observation, scene: Scene, inputs_q8: Words) -> None:
    x_mm, y_mm, last = scene.ball_x_mm, scene.ball_y_mm, 2 * TEAM_POSES
    rival = _nearest(scene, TEAM_POSES, last, x_mm, y_mm, SELF)
    blocker = _nearest(scene, TEAM_POSES, last, x_mm + 300, y_mm >> 1, rival)
    keeper = _nearest(scene, TEAM_POSES, last, scene.pitch.half_length_mm, 0, SELF)
    _put_robot(seen, 10, scene, rival, x_mm, y_mm, 150)
    _put_robot(seen, 12, scene, blocker, x_mm, y_mm, 300)
    _put_robot(seen, 14, scene, _nearest(scene, 0, TEAM_POSES, x_mm, y_mm, SELF), x_mm, y_mm, 200)
    neighbour = _nearest(scene, 0, last, scene.x_mm, scene.y_mm, SELF)
    _put_robot(seen, 16, scene, neighbour, scene.x_mm, scene.y_mm, 100)
    inputs_q8[18] = inputs_q8[19] = 0
    if rival != SELF:
        inputs_q8[18] = 512 - off_axis(scene, rival, x_mm, y_mm) >> 1
        inputs_q8[19] = 2 * seen.side * clamp(scene.world.poses[keeper].y_mm, -250, 250)


@kernel
def observe(seen: Observation, scene: Scene, drive: Drive) -> None:
    pitch, ball, inputs_q8 = scene.pitch, scene.world.ball, seen.inputs_q8
    x_mm, y_mm = scene.ball_x_mm, scene.ball_y_mm
    dx_mm, dy_mm = x_mm - scene.x_mm, y_mm - scene.y_mm
    seen.side = side = 1 if y_mm > 0 else -1
    # A player leads with the end that faces the ball. A keeper mostly has the ball beside it.
    facing = dx_mm * scene.front_x_q14 + dy_mm * scene.front_y_q14  # under 2**28
    if scene.number == KEEPER:
        facing = side * scene.front_y_q14
    seen.end = end = 1 if facing > 0 else -1
    seen.ahead_x_q14, seen.ahead_y_q14 = end * scene.front_x_q14, end * scene.front_y_q14

    _put_vector(seen, 0, dx_mm, dy_mm, 70)
    _put_vector(seen, 2, dx_mm, dy_mm, 400)
    _put_vector(seen, 4, ball.vx_mm_s, ball.vy_mm_s, 1500)
    _put_vector(seen, 6, pitch.half_length_mm + 40 - x_mm, -y_mm, 600)
    _put_vector(seen, 8, -pitch.half_length_mm - 40 - x_mm, -y_mm, 600)
    _put_others(seen, scene, inputs_q8)

    # The ball and the robot on the pitch.
    inputs_q8[20] = clamp(x_mm * 384 // (pitch.half_length_mm + 1), -512, 512)
    inputs_q8[21] = min(side * y_mm, 600) - 300
    inputs_q8[22] = _nearness_q8(pitch.half_width_mm - side * y_mm, 160)
    inputs_q8[23] = _nearness_q8(pitch.half_length_mm - abs(x_mm), 400)
    inputs_q8[24] = ball.vx_mm_s >> 1
    inputs_q8[25] = side * ball.vy_mm_s >> 1
    inputs_q8[26] = clamp(dx_mm, -500, 500)
    inputs_q8[27] = 2 * clamp(side * dy_mm, -250, 250)
    inputs_q8[28] = clamp(side * scene.y_mm, -500, 500)
    inputs_q8[29] = _nearness_q8(pitch.half_width_mm - abs(scene.y_mm), 140)
    inputs_q8[30] = _nearness_q8(pitch.half_length_mm - abs(scene.x_mm), 280)
    inputs_q8[31] = seen.ahead_x_q14 >> 6
    inputs_q8[32] = side * seen.ahead_y_q14 >> 6

    # Its motion, its body and its task.
    speeds = drive.history[drive.latest]
    turn_mm_s = (speeds.right_mm_s - speeds.left_mm_s) * USUAL_TRACK_MM // drive.track_mm
    inputs_q8[33] = end * scene.forward_mm_s >> 1
    inputs_q8[34] = side * turn_mm_s >> 1
    inputs_q8[35] = 2 * (256 - drive.traction_q8)
    inputs_q8[36] = scene.top_mm_s - 1200 >> 1
    inputs_q8[37] = 4 * min(17 * scene.world.delay_frames + drive.motor_lag_ms, 320) - 560
    inputs_q8[38] = -256 if scene.action == CLEAR and not scene.at_restart else 256
