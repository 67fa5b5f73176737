"""Putting a robot or a base station together from its settings, which the host has checked.

A board has only the modules that its settings need, so each is imported by name.
"""

import gc
import os
import sys
from typing import Any

import machine

# What a running robot never uses again, by module. Dropping it frees its heap.
_FOR_LOADING = {
    "learner": "first_random Learner.load Learner.reseed Learner._allocate modelfile",
    "fwnn.network": "FuzzyQ._sizes FuzzyQ._adopt FuzzyQ._inspect",
    "lcs.classifiers": "Classifiers._sizes Classifiers._inspect",
}
_FOR_ASSEMBLING = {
    "soccer.player": "Player.__init__ skill_weights read_label",
    "soccer.robot": "LAYOUTS Robot.__init__",
    "link.robot": "LinkedRobot.__init__",
    "link.codec": "keyed Codec.__init__",
    "link.session": "open_codec Session.__init__",
    "motors.supervisor": "Supervisor.__init__",
    "motors.wheels": "Wheels.__init__",
    "board": "_settings _assemble",
    "board.chips.rp2": "pwm counter voltmeter _quadrature rp2 HARD_IRQ",
    "board.radios.uart": "poller_for Port.__init__",
    "board.radios.console": "poller_for Port.__init__",
    "board.parameters": "Parameters.__init__",
    "slots": "Slots.__init__",
    "board.rpc": "RpcServer.__init__",
    "board.loop": "Loop.__init__",
}


def _module(name: str) -> Any:
    gc.collect()  # so that what is kept fills the holes, and a small heap is not broken up
    return __import__("fieldmouse." + name, None, None, ["__name__"])


def _learner(task: str, slots: Any, number: int, reseed: bool) -> Any:
    kind = _module("fwnn.network").FuzzyQ if task == "soccer" else _module("lcs").Classifiers

    def playable(path: str) -> Any:
        gc.collect()
        made = kind.load(path)
        if task == "soccer":  # one that no player accepts would stop every boot from now on
            _module("soccer").Player(made, number)
        return made

    learner = slots.load(playable)
    if not learner:
        raise OSError("no model in learned/ loads: flash this robot again", *slots.faults())
    if reseed:  # robots that were given one model should not all explore together
        learner.reseed(int.from_bytes(os.urandom(3), "big"))
    return learner


def _wheels(chip: Any, motors: dict[str, Any]) -> Any:
    bridges = []
    for first, second, speed in motors["bridges"]:
        if speed is None:
            bridges.append((chip.pwm(first), chip.pwm(second), None))
        else:
            bridges.append((machine.Pin(first), machine.Pin(second), chip.pwm(speed)))
    counters = [chip.counter(side, *pins) for side, pins in enumerate(motors["encoders"])]
    standby = [machine.Pin(pin) for pin in motors["standby"]]
    return _module("motors.wheels").Wheels(bridges, counters, standby, *motors["scales"])


def _supervisor(chip: Any, motors: dict[str, Any], battery: Any) -> Any:
    wheels = _wheels(chip, motors)
    if battery:
        battery = chip.voltmeter(*battery[:2]), battery[2]
    return _module("motors.supervisor").Supervisor(wheels, chip, *battery)


def _port(name: str, *options: Any) -> Any:
    return _module("board.radios." + name).Port(*options)


def _robot(settings: dict[str, Any], port: Any, learner: Any, supervisor: Any) -> Any:
    sessions, robots = _module("link.session"), _module(settings["robot"])
    with open("team.key", "rb") as file:
        codec = sessions.open_codec(robots.LAYOUTS, file.read())
    number, entropy = settings["number"], os.urandom(6)
    chip_id = b"" if settings["chip"] == "unix" else machine.unique_id()
    session = sessions.Session(number, learner.KIND, codec, port, entropy, chip_id)
    return robots.Robot(learner, session, supervisor, **settings["options"])


def _drop(unused: dict[str, str]) -> None:
    """None takes each one's place, since `del` would leave it in a class's table."""
    for module, names in unused.items():
        for path in names.split():
            owner, name = sys.modules.get("fieldmouse." + module), path.split(".")
            if len(name) > 1:
                owner = getattr(owner, name[0], None)
            if hasattr(owner, name[-1]):
                setattr(owner, name[-1], None)


def _forget_modules() -> None:
    """A module then stays in the heap only while one of its functions does."""
    names = [name for name in sys.modules if name.startswith("fieldmouse.")]
    for name in names:
        package, child = name.rsplit(".", 1)
        setattr(sys.modules[package], child, None)
    # An RP2's own start-up imports its PIO assembler. Only clearing makes a table smaller.
    __import__("__main__").__dict__.pop("rp2", None)
    others = {name: sys.modules[name] for name in sys.modules if name not in names + ["rp2"]}
    sys.modules.clear()
    sys.modules.update(others)


def assemble(settings: dict[str, Any]) -> Any:
    """Returns something with `run` and `close`."""
    # An ESP32's radio comes first, since the heap grows into the memory that it needs.
    port = _port(*settings["port"])
    if not settings["task"]:
        return _module("board.station").Station(_port("console"), port)

    # Then the model, which needs most of the heap in one piece.
    slots = _module("slots").Slots(settings["task"])
    learner = _learner(settings["task"], slots, settings["number"], settings["reseed"])
    _drop(_FOR_LOADING)
    chip = _module("board.chips." + settings["chip"])
    supervisor = _supervisor(chip, settings["motors"], settings["battery"])
    sonars = None
    if settings["sonars"]:
        driver = _module("board.sonars").Sonars
        sonars = driver(settings["sonars"], chip.HARD_IRQ, settings["sonar_insets_mm"])
        settings["options"]["ranges_mm"] = sonars.ranges_mm
    robot = _robot(settings, port, learner, supervisor)
    server = _module("board.rpc").RpcServer(robot, slots, sonars)
    loop = _module("board.loop").Loop(robot, server, sonars, settings["lock_heap"])
    _drop(_FOR_ASSEMBLING)
    _forget_modules()
    if hasattr(port, "faults"):  # a radio that is short of memory may be unable to tell `doctor`
        for fault in port.faults():
            print(fault)
    return loop
