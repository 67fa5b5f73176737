"""A robot on MicroPython's unix port, whose standard input and output are its serial line.

It has no motors: the simulator moves its body by the wheel speeds that it reports.
"""

import select
import sys
import time

import micropython

from .native import object


class Console:
    def __init__(self) -> None:
        self.readinto = sys.stdin.buffer.readinto
        self.write = sys.stdout.buffer.write


def serve(robot_class: object, agent: object) -> None:
    """Run a Player or Navigator in its kind of Robot, with the heap locked, until a hang-up."""
    robot = robot_class(agent, Console(), lambda left, right: None)
    line = select.poll()
    line.register(sys.stdin.buffer, select.POLLIN)
    line.ipoll(0)  # only its first call allocates
    connected = True
    micropython.heap_lock()
    try:
        while connected:
            for _, events in line.ipoll(10):
                connected = events & select.POLLIN
            if connected:
                robot.poll(time.ticks_ms())  # pyright: ignore[reportArgumentType]
    except OSError:
        pass  # the host hung up in the middle of a read or write
    finally:
        micropython.heap_unlock()
