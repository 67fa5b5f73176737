"""Driving to the place that the host has given for a restart."""

from ..native import kernel
from .scene import TEAM_POSES, Scene
from .steering import go_to

_WALK_MM_S = 500  # there may be a hand on the pitch


@kernel
def take_place(scene: Scene) -> None:
    place = scene.world.poses[TEAM_POSES + scene.number]
    scene.spin = scene.learned = scene.barred_x = scene.barred_y = scene.barred_mm_s = 0
    go_to(scene, place.x_mm, place.y_mm, _WALK_MM_S)
    if not scene.speed_mm_s:
        scene.course = place.heading
