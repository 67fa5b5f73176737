import pytest

from fieldmouse_host.boards.build import board_sources, build_firmware

ARCHITECTURES = {"armv6m": 4, "xtensawin": 10, "rv32imc": 11}  # as numbered in an .mpy's header


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_firmware_builds_to_native_code_for_each_family_of_boards(tmp_path, architecture):
    build_firmware(tmp_path, architecture)
    assert len(list(tmp_path.rglob("*.mpy"))) == len(board_sources())
    header = (tmp_path / "fieldmouse/fwnn/rulebase.mpy").read_bytes()[:3]
    assert tuple(header) == (ord("M"), 6, ARCHITECTURES[architecture] << 2 | 3)


def test_a_64_bit_micropython_is_refused(on_arm):
    assert "needs a 32-bit MicroPython" in on_arm("""
class Wide:
    implementation = sys.implementation
    maxsize = 2**63 - 1
sys.modules["sys"] = Wide
try:
    import fieldmouse.fwnn
except ImportError as fault:
    print(fault)
""")
