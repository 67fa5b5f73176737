SCRIPT = """
class time:
    now_us = 2**30 - 45_000  # so that it wraps during an echo
    ticks_us = lambda: time.now_us % 2**30
    def sleep_us(us):
        assert us <= 10
class Pin:
    IN = OUT = IRQ_RISING = IRQ_FALLING = 0
    made, fired = {}, []
    def __new__(cls, name, mode, value=0):
        return Pin.made.setdefault(name, object.__new__(cls))
    def __init__(self, name, mode, value=0):
        self.name = name
    def __call__(self, level):
        if level:
            Pin.fired.append(self.name)
    def irq(self, handler, trigger, hard):
        self.handler = handler
class machine:
    pass
machine.Pin = Pin
sys.modules.update({"machine": machine, "time": time})
from fieldmouse.board.sonars import Sonars

# 1 hears a wall at 1 m, 2 shares its echo pin and hears nothing, and 3 is unplugged.
sonars = Sonars([(1, 10, 0), (2, 10, 4), (3, 11, 8)], {"hard": True})
edges = []
for us in range(0, 400_000, 10):
    time.now_us += 10
    if us % 1000 == 0:
        sonars.tick(us // 1000)
    if Pin.fired:
        assert not edges, "fired while an echo pin was still high"
        edges = {1: [us + 500, us + 500 + 5830], 2: [us + 500, us + 38_500], 3: []}[Pin.fired.pop()]
    if edges and edges[0] == us:
        edges.pop(0)
        Pin.made[10].handler(Pin.made[10])
print(*sonars.ranges_mm[:9])
"""


def test_sonars_take_turns_without_waiting_and_a_dead_one_reads_as_blocked(on_arm):
    assert on_arm(SCRIPT).split() == ["999"] + ["4095"] * 7 + ["0"]
