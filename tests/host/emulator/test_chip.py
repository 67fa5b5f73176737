"""The emulated RP2040 itself: what it charges, and what it keeps."""

import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.emulator.pico import flash
from fieldmouse_host.emulator.pico.chip import Pico
from fieldmouse_host.emulator.pico.script import ScriptError, execute, run_script

RAM, SIO = 0x20000000, 0xD0000000
NOP = 0x46C0
# From the Cortex-M0+ Technical Reference Manual, table 3-1, with the RP2040's quick multiplier.
# The emulator charges nothing for the `lr` of a push or the `pc` of a pop, which take a cycle each.
CYCLES = {
    "adds r0, r0, r0": ([0x1800], 1),
    "muls r0, r0": ([0x4340], 1),
    "ldr r0, [r1]": ([0x6808], 2),
    "ldrsh r0, [r1, r0]": ([0x5E08], 2),
    "str r0, [r1]": ([0x6008], 2),
    "ldr r0, [r2], from the SIO": ([0x6810], 1),
    "ldmia r1!, {r3, r4, r5}": ([0xC938], 4),
    "push {r4, r5}": ([0xB430], 3),
    "pop {r4, r5}": ([0xBC30], 3),
    "beq, not taken": ([0xD000], 1),
    "bne, taken": ([0xD100], 2),
    "b": ([0xE000], 2),
    "bx lr": ([0x4770], 2),
    "bl": ([0xF000, 0xF800], 3),
}


def about_to_run(code):
    mcu = Pico(flash.disk_with({})).mcu
    for place, halfword in enumerate(code):
        mcu.write_uint16(RAM + 2 * place, halfword)
    mcu.core.pc, mcu.core.sp = RAM, RAM + 0x200
    mcu.core.registers[1], mcu.core.registers[2] = RAM + 0x100, SIO
    return mcu.core


@pytest.mark.parametrize("instruction", CYCLES)
def test_an_instruction_takes_the_cycles_that_the_manual_gives(instruction):
    code, cycles = CYCLES[instruction]
    assert about_to_run(code).execute_instruction() == cycles


@pytest.mark.parametrize("wait", [7, 8])
def test_the_divider_needs_eight_cycles(wait):
    # r3 to the signed dividend, r4 to the divisor, and then the quotient to r0.
    code = [0x6693, 0x66D4, *[NOP] * wait, 0x6F10]
    core = about_to_run(code)
    core.registers[3], core.registers[4] = 700, 7
    assert sum(core.execute_instruction() for _ in code) == core.cycles == wait + 3
    assert (core.registers[0] == 100) == (wait == 8)


def test_a_script_reads_given_files_and_its_own_outlast_the_power():
    pico = Pico(flash.disk_with({"lib/greeting.py": b"WORD = 'hello'"}))
    script = "import greeting\nwith open('kept', 'w') as f: f.write(greeting.WORD)\nprint(6 * 7)"
    assert execute(pico, script) == "42\n"
    assert flash.files_on(pico.disk)["kept"] == b"hello"
    assert execute(Pico(pico.disk), "print(open('kept').read())") == "hello\n"


def test_an_empty_script_prints_nothing():
    assert run_script("") == ""


def test_a_script_that_fails_gives_its_traceback():
    with pytest.raises(ScriptError, match=r"(?s)before.*line 2.*ZeroDivisionError"):
        run_script("print('before')\n1 // 0")


def test_each_chip_has_its_own_id_and_random_numbers():
    script = "import machine, os\nprint(machine.unique_id().hex(), os.urandom(4).hex())"
    one, other = (execute(Pico(flash.disk_with({}), seed=seed), script).split() for seed in (1, 2))
    assert len({*one, *other}) == 4


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "text", "another board"])
def test_a_wrong_uf2_gets_one_line_that_says_what_to_download(damage, tmp_path, monkeypatch):
    whole, path = flash.find_uf2().read_bytes(), tmp_path / "pico.uf2"
    wrong = {
        "empty": b"",
        "cut": whole[:-512],
        "text": b"x" * 1024,
        "another board": whole.replace(b"Pico with", b"PicW with"),
    }
    if damage in wrong:
        path.write_bytes(wrong[damage])
    monkeypatch.setenv("FIELDMOUSE_PICO", str(path))
    with pytest.raises(UserError, match=r"^.*pico\.uf2.*download/RPI_PICO/.*FIELDMOUSE_PICO.*$"):
        Pico(flash.disk_with({}))
