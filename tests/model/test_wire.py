import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.model import wire


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.dictionaries(st.text(), st.text() | st.integers()), min_size=1), st.integers(1, 20))
def test_frames_survive_short_reads_and_a_cut_one_is_a_lost_connection(messages, most):
    stream = io.BytesIO(b"".join(map(wire.frame, messages))[:-1])

    def read(count):
        return stream.read(min(count, most))

    assert [wire.read_frame(read) for _ in messages[1:]] == messages[:-1]
    with pytest.raises(ConnectionError):
        wire.read_frame(read)


def test_a_frame_is_a_length_of_eight_bytes_and_then_json():
    assert wire.frame({"a": "é"}) == b'\n\0\0\0\0\0\0\0{"a":"\xc3\xa9"}'
