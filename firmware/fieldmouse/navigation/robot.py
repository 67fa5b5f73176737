"""A navigator on the link, which sends it its own readings and the rules that others offer."""

from ..lcs import sharing
from ..link import Codec
from ..native import const, object, words
from ..robot import ACTION, ARM, REPORT, STOP, WORLD, LinkedRobot
from . import view
from .navigator import Navigator

RULE = const(4)  # a robot's number, then a rule as in sharing.py; the host passes it on
RULE_WORDS = const(6)

LAYOUTS = {
    STOP: (),
    ARM: (),
    WORLD: (5, 2, 17, -12) + (12,) * 16,
    REPORT: (5, 1, 6, -13, -13),
    RULE: (5, 20, 20, 6, -19, 19),
}


class Robot(LinkedRobot):
    def __init__(self, navigator: Navigator, port: object, motors: object) -> None:
        super().__init__(navigator.number, Codec(LAYOUTS), port, motors)
        self._navigator = navigator
        self._mail = navigator.lcs.buffers[6]
        self._offers = int(self._mail[sharing.OFFERS])
        self._rule = words(RULE_WORDS)

    def _take(self, kind: int) -> bool:
        navigator = self._navigator
        if kind == RULE:
            self._codec.decode(self._rule)
            if self._rule[0] != navigator.number:
                sharing.receive(navigator.lcs.buffers, self._rule, 1)
        elif kind == WORLD:
            self._codec.decode(navigator.view, view.SENSED)
        return navigator.view[view.NUMBER] == navigator.number

    def _play(self, elapsed_frames: int) -> None:
        seen = self._navigator.view
        if elapsed_frames > 1:  # what has happened since is not all the last action's doing
            self._navigator.lcs.abandon()
        self._navigator.navigate()
        self._report[ACTION] = seen[view.ACTION]
        self._drive(seen[view.LEFT_MM_S], seen[view.RIGHT_MM_S])
        if self._mail[sharing.OFFERS] != self._offers:
            self._offer()

    def _offer(self) -> None:
        self._offers = int(self._mail[sharing.OFFERS])
        self._rule[0] = self._navigator.number
        for i in range(sharing.SHARED_WORDS):
            self._rule[1 + i] = self._mail[sharing.OFFERED + i]
        self._port.write(self._codec.encode(RULE, self._sequence, self._rule))
