"""Where an emulated Pico's cycles go, by sampling its program counter."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from elftools.elf.elffile import ELFFile

from fieldmouse_host.emulator.pico import flash
from fieldmouse_host.emulator.pico.chip import HZ, Pico

SAMPLE_NS = 4001
CODE_BYTES = 64  # machine code in the heap has no symbols, so it is told apart in pieces this long
TOP = 25


class Profile:
    """Needs the `firmware.elf` that `make pico` leaves beside the UF2."""

    def __init__(self, pico: Pico) -> None:
        self._pico = pico
        self._mcu: Any = pico.mcu
        with flash.find_uf2().with_suffix(".elf").open("rb") as file:
            table: Any = ELFFile(file).get_section_by_name(".symtab")
            symbols = [(one["st_value"] & ~1, one.name, one) for one in table.iter_symbols()]
        self._addresses = {name: address for address, name, _ in symbols}
        self._functions = [(0, "the boot ROM")]
        self._functions += sorted(s[:2] for s in symbols if s[2]["st_info"]["type"] == "STT_FUNC")
        self._calls: list[tuple[int, int]] = []  # the stack pointer and object of bytecode calls
        self._samples: Counter[tuple[int, int]] = Counter()
        self._alarm = self._mcu.clock.create_alarm(self._sample)

    @contextmanager
    def sampling(self) -> Iterator[None]:
        core = self._mcu.core
        usual, core.bl_taken = core.bl_taken, self._called
        self._pico.compiled = False
        self._sample()
        yield
        self._alarm.cancel()
        core.bl_taken, self._pico.compiled = usual, True

    def _called(self, core: Any, _: bool) -> None:
        while self._calls and self._calls[-1][0] <= core.sp:
            self._calls.pop()
        if core.pc == self._addresses["fun_bc_call"]:
            self._calls.append((core.sp, core.registers[0]))

    def _sample(self) -> None:
        core = self._mcu.core
        if not core.waiting:
            caller = next((one for sp, one in reversed(self._calls) if sp > core.sp), 0)
            self._samples[core.pc, caller] += 1
        self._alarm.schedule(SAMPLE_NS)

    def _call(self, name: str, argument: int) -> int:
        """Has the chip run one of MicroPython's own functions, and then go on as it was."""
        core = self._mcu.core
        before = list(core.registers), core.apsr, core.pm, core.waiting
        core.registers[0], core.lr, core.pc = argument, 1, self._addresses[name]
        core.sp, core.pm, core.waiting = core.sp & ~7, True, False
        while core.pc:
            core.execute_instruction()
        result = core.registers[0]
        registers, core.apsr, core.pm, core.waiting = before
        for number, value in enumerate(registers):
            core.registers[number] = value
        return result

    def _python_name(self, function: int) -> str:
        if not function:
            return "(a function that began before the sampling)"
        at, name = self._call("qstr_str", self._call("mp_obj_fun_get_name", function)), ""
        while letter := self._mcu.read_uint8(at + len(name)):
            name += chr(letter)
        return f"{name} (object at {function:#x})"

    def _machine_name(self, pc: int) -> str:
        if pc >= self._addresses["__GcHeapStart"]:
            return "machine code in the heap"
        return self._functions[bisect_right(self._functions, pc, key=lambda one: one[0]) - 1][1]

    def report(self, repeats: int) -> str:
        """In microseconds for each of so many repeats of the work."""
        tables: dict[str, Counter[str]] = {
            "By Python function, with the machine code that it calls": Counter(),
            "By C function": Counter(),
            "Machine code in the heap, by address": Counter(),
        }
        python, machine, heap = tables.values()
        names = {caller: self._python_name(caller) for caller in {c for _, c in self._samples}}
        for (pc, caller), count in self._samples.items():
            python[names[caller]] += count
            machine[self._machine_name(pc)] += count
            if pc >= self._addresses["__GcHeapStart"]:
                heap[f"{pc - pc % CODE_BYTES:#x}"] += count
        each_us = SAMPLE_NS / 1000 / repeats
        lines = [f"{self._samples.total() * each_us:9.1f} µs in all, at {HZ // 10**6} MHz"]
        for title, table in tables.items():
            lines += ["", title, *(f"{n * each_us:9.1f}  {at}" for at, n in table.most_common(TOP))]
        return "\n".join(lines)
