"""The RPC server, through which a host moves a stopped robot's models, sets it up and checks it.

It allocates, and waits for flash. A host repeats a request until it is answered, so doing one
twice is the same as doing it once. docs/formats.md lists them.
"""

import gc
import json
import struct
from binascii import crc32
from io import BytesIO
from time import sleep_ms, ticks_diff, ticks_us
from typing import Any

import machine

from .. import VERSION
from ..link import messages
from ..link.codec import Link
from ..link.messages import BLOCK_BYTES, Block, Request
from ..link.session import SessionState
from ..modelfile import Reader
from ..motors.supervisor import Safety
from ..native import words
from ..slots import Slots
from .parameters import Parameters

_BENCHMARK_STEPS = 32


class RpcServer:
    def __init__(self, robot: Any, slots: Slots, sonars: Any) -> None:
        self.loop_us = self.overruns = 0
        self._robot = robot
        self._slots = slots
        self._sonars = sonars
        self._parameters = Parameters(robot)
        self._saved: Any = self._stamp()  # or None, while the model is not fit to be saved
        self._fault = ""
        self._file: Any = None  # that is being read, or else written to `_upload`
        self._upload: Any = None  # its size, fingerprint and path

    def save(self) -> None:
        learner = self._robot.learner
        stamp = self._stamp()
        if self._saved and self._saved != stamp:
            self._robot.supervisor.rest()
            self._use(None)
            gc.collect()
            self._slots.save(learner.KIND, learner.label, learner.model)
            self._saved = stamp
        self._parameters.keep()

    def _stamp(self) -> tuple[int, int]:
        """It changes with what is learned, even once the count of steps is at its cap. The header
        is left out, since setting a parameter or a seed is not learning."""
        learner = self._robot.learner
        return learner.steps, crc32(memoryview(learner.model)[len(learner.BOUNDS[0]) :])

    def upkeep(self) -> None:
        """Called on a STOP, at a restart, and every few seconds while disarmed."""
        self._robot.supervisor.rest()
        try:
            self.save()
            if not self._robot.session.state[SessionState.joined]:
                self._robot.session.port.revive()
        except (OSError, ValueError, MemoryError) as fault:
            self._fault = repr(fault)

    def serve(self, kind: int, now_ms: int) -> None:
        """Do the ASK or the STORE that has just come."""
        robot, asked = self._robot, kind == messages.ASK
        fields = words(Block.WORDS)
        robot.session.codec.decode(fields)
        verb, first, second = fields[: Request.WORDS]
        robot.leave_play()
        try:
            if asked and messages.SPIN <= verb <= messages.POWER:
                robot.supervisor.drive(first, second, now_ms)
                robot.supervisor.wheels.control(verb == messages.SPIN)
                result = robot.supervisor.wheels.counts()
            else:
                robot.supervisor.rest()
                if asked and verb == messages.READ:
                    robot.session.send(messages.BLOCK, self._read(first, fields))
                    return
                result = self._do(verb, first, second) if asked else self._store(fields)
            fields[Request.verb] = 0
            fields[Request.first], fields[Request.second] = result
        except KeyError:  # out of turn, as after a reboot: the host starts again
            fields[Request.verb] = 1
        except (OSError, ValueError, MemoryError) as fault:
            self._fault = repr(fault)
            fields[Request.verb] = 1
        robot.session.send(messages.ANSWER, fields)
        if asked and verb == messages.COMMIT and not fields[Request.verb]:
            sleep_ms(100)  # for the answer to leave
            machine.reset()  # the heap cannot hold two models

    def _do(self, verb: int, first: int, second: int) -> tuple[int, int]:
        if verb == messages.DESCRIBE:
            # In small parts, since a small heap may have no large hole.
            part = self._parameters.describe(first - 1) if first else self._facts()
            self._use(BytesIO(json.dumps(part).encode()))
            return self._file.seek(0, 2), 0
        if verb == messages.OPEN:
            self.save()
            self._use(open(self._slots.path, "rb"))  # noqa: SIM115
            size = self._file.seek(-4, 2) + 4
            return size, int.from_bytes(self._file.read(3), "big") >> 2
        if verb == messages.BEGIN:
            self.save()
            if not self._upload or self._upload[:2] != (first, second):
                self._use(None)
                path = self._slots.spare()
                self._use(open(path, "wb"))  # noqa: SIM115
                self._upload = (first, second, path)
            return self._file.tell(), 0
        if verb == messages.COMMIT:
            path = self._uploading()[2]
            self._use(None)
            with open(path, "rb") as file:
                Reader(file, path, self._robot.learner.KIND)
        elif verb == messages.SET:
            self._parameters.store(first, second)
        elif verb == messages.BENCHMARK:
            return self._benchmark(), 0
        return 0, 0

    def _use(self, file: Any) -> None:
        last, self._file, self._upload = self._file, file, None
        if last:
            last.close()

    def _uploading(self) -> tuple[int, int, str]:
        if not self._upload:
            raise KeyError
        return self._upload

    def _read(self, offset: int, fields: Any) -> Any:
        if self._upload or not self._file:
            raise KeyError
        block = bytearray(BLOCK_BYTES)
        self._file.seek(offset)
        self._file.readinto(block)
        for i, pair in enumerate(struct.unpack("32H", block) + (offset,)):
            fields[i] = pair
        return fields

    def _store(self, fields: Any) -> tuple[int, int]:
        left = self._uploading()[0] - fields[Block.offset]
        if fields[Block.offset] == self._file.tell():
            self._file.write(struct.pack("32H", *fields[: Block.offset])[:left])
        return self._file.tell(), 0

    def _facts(self) -> tuple[Any, ...]:
        """In the order of FACTS in messages.py."""
        gc.collect()
        robot = self._robot
        faults = self._slots.faults() + self._parameters.slots.faults()
        faults += self._sonars.faults() if self._sonars else []
        radio_heap_bytes = None
        if hasattr(robot.session.port, "heap_bytes"):
            radio_heap_bytes = robot.session.port.heap_bytes()
            faults += robot.session.port.faults()
        return (
            VERSION,
            gc.mem_free(),
            4 * (len(robot.learner.model) + len(robot.learner.episode)),
            robot.supervisor.state[Safety.battery_mv],
            bool(robot.supervisor.state[Safety.flat]),
            self.loop_us,
            self.overruns,
            robot.session.codec.state[Link.rejected],
            robot.learner.steps,
            "; ".join(faults + [self._fault] if self._fault else faults),
            radio_heap_bytes,
            self._sonars.fitted if self._sonars else 0,
            robot.league,
        )

    def _benchmark(self) -> int:
        """Microseconds for a step. What those steps teach is undone from the saved model."""
        self.save()
        learner, saved = self._robot.learner, self._saved
        header = learner.model[: len(learner.BOUNDS[0])]
        with open(self._slots.path, "rb") as file:
            reader = Reader(file, self._slots.path)
            self._saved = None
            began_us = ticks_us()
            for number in range(_BENCHMARK_STEPS):
                self._robot.exercise(number)
            took_us = ticks_diff(ticks_us(), began_us)
            learner.abandon()
            reader.fill(learner.model)
        learner.model[: len(header)] = header
        self._saved = saved
        return took_us // _BENCHMARK_STEPS
