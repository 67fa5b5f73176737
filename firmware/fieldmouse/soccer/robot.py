"""A soccer player on the link. scene.py says what the messages' fields mean."""

from typing import Any

from .. import ONE
from ..fixed import clamp
from ..fwnn.network import FuzzyQ
from ..fwnn.qlambda import decide, learn
from ..fwnn.structs import Episode, Model
from ..layout import Bytes
from ..link.codec import Link, unpack
from ..link.messages import ARM, REPORT, WORLD, Report
from ..link.robot import LinkedRobot, Turn, gauge_battery, is_new, set_gauge
from ..link.session import Session, SessionState, answer
from ..motors.supervisor import Safety, Supervisor
from ..native import kernel
from .balance import Balance, resume_balance
from .drive import MAX_IMBALANCE_Q12, Drive
from .player import Player, PlayerState, play, read_label
from .scene import MAX_TOP_MM_S, PLACING, PLAYING, Pitch, Scene, World

SHAPE_GAUGE = Report.HIGHEST[Report.gauge]
_PROMPT_FRAMES = 12  # after a longer gap, there is no telling how long ago the whistle went
_ACTION_BITS = Scene.BITS[Scene.action]
_KEPT = PlayerState.balance + Balance.kept_q12

LAYOUTS = {
    ARM: Pitch.BITS,
    WORLD: World.BITS,
    REPORT: Report.BITS[: Report.action] + (_ACTION_BITS,) + Report.BITS[Report.action + 1 :],
}


@kernel
def _prepare(player: PlayerState, own: SessionState, link: Link, frame: Bytes) -> None:
    """For play, on an ARM."""
    unpack(link, frame, player.scene.pitch.words)
    resume_balance(player.balance, player.drive, own.invited)


@kernel
def _next_gauge(
    turn: Turn, safety: Safety, player: PlayerState, model: Model, episode: Episode
) -> None:
    """In turn: the battery, each action's value in Q8, where each input would be among evenly
    spaced terms in Q11, and the model's shape. Inputs with no gauge left are passed over."""
    last = turn.gauge
    if last == SHAPE_GAUGE:
        gauge_battery(turn, safety)
    elif last < model.actions:
        set_gauge(turn, last + 1, episode.values_q20[last] >> 12)
    elif last < min(model.actions + model.inputs, SHAPE_GAUGE - 1):
        input_q12 = clamp(episode.state_q12[last - model.actions], 0, ONE)
        set_gauge(turn, last + 1, input_q12 * (model.terms - 1) >> 1)
    else:
        shape = model.actions << 10 | model.inputs << 6 | model.terms << 3 | player.input_set
        set_gauge(turn, SHAPE_GAUGE, shape)


@kernel
def _play(
    turn: Turn,
    own: SessionState,
    link: Link,
    incoming: Bytes,
    player: PlayerState,
    weights: Bytes,
    model: Model,
    episode: Episode,
) -> bool:
    """Returns whether the host wants a report."""
    scene = player.scene
    unpack(link, incoming, scene.world.words)
    if is_new(turn, own, link):
        play(player, weights, model, episode, turn.elapsed_frames)
        turn.action = scene.action
        turn.left_mm_s, turn.right_mm_s = scene.left_mm_s, scene.right_mm_s
    return own.invited == 1


@kernel
def _report(
    turn: Turn,
    own: SessionState,
    link: Link,
    outgoing: Bytes,
    safety: Safety,
    player: PlayerState,
    model: Model,
    episode: Episode,
) -> int:
    _next_gauge(turn, safety, player, model, episode)
    return answer(own, link, outgoing, REPORT, turn.words)


@kernel
def _exercise(model: Model, episode: Episode, number: int) -> None:
    for i in range(model.inputs):
        episode.state_q12[i] = number * 1597 & 4095  # number is small
    decide(model, episode, number)
    learn(model, episode)


class Robot(LinkedRobot):
    """`options` are the Player's.

    `whistled` is set when play has just stopped for a restart on a real table. That is the one
    moment at which a robot knows that it has time to save, since the placing is all to come.
    """

    def __init__(
        self, net: FuzzyQ, session: Session, supervisor: Supervisor, **options: Any
    ) -> None:
        super().__init__(net, session, supervisor)
        self.player = Player(net, session.number, **options)
        self._state, self._model, self._episode = self.player.state, net.model, net.episode
        self._weights = self.player.weights
        self.league = read_label(net).get("league")

    def parameters(self) -> tuple[Any, ...]:
        most_mm_s = min(self.supervisor.wheels.full_mm_s, MAX_TOP_MM_S)
        return (
            ("learning", "", 0, 1, self._state, PlayerState.learning),
            ("top_speed", "mm/s", 1, most_mm_s, self._state, PlayerState.drive + Drive.top_mm_s),
            ("imbalance", "per 4096", -MAX_IMBALANCE_Q12, MAX_IMBALANCE_Q12, self._state, _KEPT),
        )

    def exercise(self, number: int) -> None:
        """A step of learning on made-up inputs, for timing."""
        _exercise(self._model, self._episode, number)

    def _take(self, kind: int) -> None:
        if kind == ARM:
            _prepare(self._state, self._own, self._link, self._incoming)

    def _respond(self) -> int:
        # With variables of its own, this would need a frame on the heap.
        if not _play(
            self._turn,
            self._own,
            self._link,
            self._incoming,
            self._state,
            self._weights,
            self._model,
            self._episode,
        ):
            return 0
        return _report(
            self._turn,
            self._own,
            self._link,
            self._outgoing,
            self._safety,
            self._state,
            self._model,
            self._episode,
        )

    def _act(self, now_ms: int) -> None:
        phase = self._state[PlayerState.scene + Scene.world + World.phase]
        if phase != PLACING:
            self.whistled = False
        elif self.supervisor.holding and self._turn[Turn.elapsed_frames] <= _PROMPT_FRAMES:
            self.whistled = self._driving  # it was in play until now
        self.supervisor.holding = phase == PLAYING
        LinkedRobot._act(self, now_ms)
