"""Power cuts during a save, on MicroPython's own littlefs and FAT."""

import re
from pathlib import Path

import pytest

CUTS = """
sys.path.append({fakes!r})
import os, vfs
from disk import Disk, PowerCut
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.slots import Slots

disk, kind = Disk({path!r}, {block_bytes}), vfs.{kind}
net = FuzzyQ(7, 3, 5)
table = net.buffers[2]

def power_on():
    global disk
    disk = Disk({path!r}, {block_bytes})  # files left open on the last one stay without power
    vfs.mount(kind(disk, **options), "/flash")
    os.chdir("/flash")

def held():
    slots = Slots("soccer")
    values = slots.load(FuzzyQ.load).buffers[2]
    assert min(values) == max(values)
    return slots, values[0]

def save(slots, value):
    for i in range(len(table)):
        table[i] = value
    slots.save(net.KIND, b"", net.buffers[:3])

kind.mkfs(disk, **options)
power_on()
os.mkdir("learned")
with open("learned/notes.txt", "w") as file:
    file.write("mine")
slots = Slots("soccer")
for value in (5, 6, 7):
    save(slots, value)
vfs.umount("/flash")
disk.file.seek(0)
before = disk.file.read()

for cut_at in range(1, 9999):
    with open({path!r}, "wb") as file:
        file.write(before)
    power_on()
    slots, _ = held()
    disk.cut_at, disk.writes, whole = cut_at, 0, False
    try:
        save(slots, 8)
        whole = True
    except PowerCut:
        pass
    vfs.umount("/flash")
    power_on()
    slots, value = held()
    print("held", value)
    save(slots, 9)  # and the next save works
    assert held()[1] == 9
    assert len(os.listdir("learned")) == 3
    assert open("learned/notes.txt").read() == "mine"
    vfs.umount("/flash")
    if whole:
        break
"""


@pytest.mark.parametrize(
    ("kind", "block_bytes"), [("VfsLfs2", 4096), ("VfsFat", 512)], ids=["littlefs", "FAT"]
)
def test_a_cut_at_every_write_leaves_the_old_model_or_the_new(on_arm, tmp_path, kind, block_bytes):
    (tmp_path / "disk").write_bytes(b"\xff" * 256 * 1024)
    options = {"progsize": 256} if kind == "VfsLfs2" else {}  # as on a Pico
    fakes = str(Path(__file__).parents[1] / "support/fakes")
    script = CUTS.format(
        fakes=fakes, path=str(tmp_path / "disk"), block_bytes=block_bytes, kind=kind
    )
    found = re.findall(r"held (\d+)", on_arm(f"options = {options}\n{script}", heap_kb=2048))
    print(len(found) - 1, "cuts")
    assert len(found) > 10
    assert found == sorted(found)
    assert (found[0], found[-1], set(found)) == ("7", "8", {"7", "8"})
