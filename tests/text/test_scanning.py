import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from udlite.text.scanning import count_lines


@given(st.lists(st.sampled_from([b"\n", b"\n" * 70, b"\x8a", b"\t", b"a" * 31])).map(b"".join))
def test_lines_are_counted_as_bytes_counts_them(data):
    assert count_lines(np.frombuffer(data, np.uint8)) == data.count(b"\n")
