"""A soccer player on the link. scene.py says what the messages' fields mean."""

from ..link import Codec
from ..native import object
from ..robot import ACTION, ARM, REPORT, STOP, WORLD, LinkedRobot
from . import scene
from .player import Player

LAYOUTS = {
    STOP: (),
    ARM: (11,) * 7,
    WORLD: (3, 4, 4, -2, 4, 11, -12, -12, -13, -13) + (-12,) * 30,
    REPORT: (3, 1, 3, -13, -13),
}


class Robot(LinkedRobot):
    def __init__(self, player: Player, port: object, motors: object) -> None:
        super().__init__(player.number, Codec(LAYOUTS), port, motors)
        self._player = player

    def _take(self, kind: int) -> bool:
        self._codec.decode(self._player.scene, scene.PITCH if kind == ARM else scene.WORLD)
        return True

    def _play(self, elapsed_frames: int) -> None:
        view = self._player.scene
        self._player.play(elapsed_frames)
        self._report[ACTION] = view[scene.ACTION]
        self._drive(view[scene.LEFT_MM_S], view[scene.RIGHT_MM_S])
