import itertools
import os
import subprocess
import time
from array import array

import numpy as np
import pytest
from checked_fieldmouse.link import Codec as CheckedCodec
from hypothesis import given
from hypothesis import strategies as st

from fieldmouse import robot as link
from fieldmouse.link import START, Codec
from fieldmouse.soccer import scene
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_host.arm import micropython_command


def field_values(bits):
    return st.tuples(
        *(
            st.integers(0, 2**width - 1)
            if width > 0
            else st.integers(-(2 ** (-width - 1)), 2 ** (-width - 1) - 1)
            for width in bits
        )
    )


def found_in(codec, data):
    """The sequence number of each frame in the bytes."""
    data, at, found = bytearray(data), 0, []
    while (at := codec.scan(data, at, len(data))) >= 0:
        found.append(codec.sequence())
    return found


def random_frames(count, kind=link.WORLD):
    random, codec = np.random.default_rng(0), Codec(LAYOUTS)
    values = random.integers(-5000, 5000, (count, scene.WORLD_WORDS), np.int32)
    return [bytes(codec.encode(kind, i, row)) for i, row in enumerate(values)]


@given(st.lists(st.integers(-23, 23).filter(bool), max_size=50), st.integers(0, 15), st.data())
def test_any_layout_comes_back_as_it_was_sent_in_pieces_of_any_size(bits, kind, data):
    codec = CheckedCodec({kind: tuple(bits)})
    values, sequence = data.draw(field_values(bits)), data.draw(st.integers(0, 2**14 - 1))
    frame = codec.encode(kind, sequence, array("i", [7, *values]), 1)
    cut = data.draw(st.integers(0, len(frame) - 1))
    assert (codec.scan(frame, 0, cut), codec.scan(frame, cut, len(frame))) == (-1, len(frame))
    received = array("i", [0] * len(bits))
    codec.decode(received)
    assert (codec.kind(), codec.sequence(), tuple(received)) == (kind, sequence, values)
    assert frame[0] == START
    assert min(frame[1:]) >= 0x80


@given(
    st.lists(st.binary(max_size=300) | st.just(b"\x1e\x92" + b"\xff" * 200), min_size=5, max_size=5)
)
def test_every_frame_is_found_after_any_garbage_or_broken_frame(garbage):
    frames = random_frames(5)
    stream = b"".join(
        junk + frame[:30] + frame for junk, frame in zip(garbage, frames, strict=True)
    )
    codec = CheckedCodec(LAYOUTS)
    assert found_in(codec, stream) == [0, 1, 2, 3, 4]
    assert codec.rejected() >= 5


def test_no_error_of_one_or_two_bits_gets_through():
    (frame,), codec = random_frames(1), Codec(LAYOUTS)
    number = int.from_bytes(frame)
    for first, second in itertools.combinations_with_replacement(range(8 * len(frame)), 2):
        assert not found_in(codec, (number ^ (1 << first | 1 << second)).to_bytes(len(frame)))


def test_the_check_is_the_crc_that_the_manual_gives():
    (frame,) = random_frames(1)
    remainder = 0x1FFFFF
    for bit in "".join(f"{byte & 0x7F:07b}" for byte in frame[1:-3]):
        remainder = (remainder << 1 & 0x1FFFFF) ^ (0x102899 if remainder >> 20 != int(bit) else 0)
    assert frame[-3:] == bytes(0x80 | remainder >> shift & 0x7F for shift in (14, 7, 0))


def test_another_version_or_an_unknown_kind_is_counted_and_passed_over():
    (frame,), codec = random_frames(1), Codec(LAYOUTS)
    assert found_in(codec, b"\x1e\xa2" + frame[2:] + b"\x1e\x9f" + frame[2:] + frame) == [0]
    assert codec.rejected() == 2


def test_too_short_a_buffer_is_refused():
    with pytest.raises(ValueError, match="too few words"):
        Codec(LAYOUTS).encode(link.WORLD, 0, np.zeros(scene.WORLD_WORDS, np.int32), 1)


def test_a_frame_and_five_replies_fit_a_half_duplex_line_with_room_for_tags():
    (world,), (report,) = random_frames(1), random_frames(1, link.REPORT)
    tag_bytes = 10
    assert len(LAYOUTS[link.WORLD]) == scene.WORLD_WORDS
    assert 60 * 10 * (len(world) + 5 * len(report) + 6 * tag_bytes) <= 115_200


def test_arm_sends_and_reads_the_same_bytes(three_ways):
    three_ways("""
from binascii import hexlify
from fieldmouse.native import words
from fieldmouse.link import Codec
from fieldmouse.soccer.robot import LAYOUTS
codec, values = Codec(LAYOUTS), words(40)
for n in range(40):
    for i in range(40):
        values[i] = (n * 977 + i * 313) % 9000 - 4500
    frame = codec.encode(n % 4, n * 500, values)
    print(hexlify(frame), codec.scan(frame, 0, len(frame)), codec.kind(), codec.sequence())
    codec.decode(values)
    print([int(value) for value in values])
""")


def test_frames_that_reach_a_real_repl_do_nothing(firmware):
    frames = b"".join(random_frames(200))
    assert set(frames) == {START, *range(0x80, 0x100)}
    ours, theirs = os.openpty()
    *interpreter, _, _ = micropython_command(firmware, "")
    repl = subprocess.Popen(interpreter, stdin=theirs, stdout=theirs)
    os.close(theirs)

    def read_to(ending):
        text = b""
        while not text.endswith(ending):
            text += os.read(ours, 4096)
        return text

    try:
        read_to(b">>> ")
        time.sleep(0.1)
        os.write(ours, b"6 *" + frames + b" 7\r")
        assert read_to(b">>> ").split() == [b"6", b"*", b"7", b"42", b">>>"]
    finally:
        repl.kill()
        repl.wait()
        os.close(ours)
