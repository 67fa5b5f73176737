"""A stand-in for `rp2`. tests/firmware/test_wheels.py runs the PIO program itself."""

from machine import count


def asm_pio(**options):
    return lambda program: None


class StateMachine:
    def __init__(self, number, program, freq, in_base, jmp_pin):
        self.side = number
        self.pushed = None

    def active(self, on):
        pass

    def exec(self, instruction):
        self.pushed = -count(self.side) & 0xFFFF if instruction == 0x4030 else 0

    def get(self):
        return self.pushed
