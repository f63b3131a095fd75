import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

import udlite
from udlite import formats
from udlite.formats.compression import zstd

CODECS = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}


def text_of(path):
    return "".join(passage.text for passage in formats.read(path))


@pytest.mark.parametrize("suffix", CODECS)
def test_saving_and_reading(tmp_path, suffix):
    path, other = tmp_path / f"a.txt{suffix}", tmp_path / f"b.txt{suffix}"
    formats.save(path, [b"Otters ", b"swim."])
    formats.save(other, [b"Otters swim."])
    assert CODECS[suffix].decompress(path.read_bytes()) == b"Otters swim."
    assert path.read_bytes() == other.read_bytes()
    assert text_of(path) == "Otters swim."
    for damaged in path.read_bytes()[:-6], b"Not compressed at all.":
        path.write_bytes(damaged)
        with pytest.raises(udlite.InputError, match=r"a\.txt.*damaged"):
            text_of(path)


@pytest.mark.parametrize("padding", [4, 20_000])
def test_padded_xz_streams_are_all_read(tmp_path, padding):
    texts = "Otters swim. " * 30_000, "", "So do seals."
    path = tmp_path / "a.xz"
    path.write_bytes(b"".join(lzma.compress(text.encode()) + bytes(padding) for text in texts))
    assert text_of(path) == "".join(texts)


@pytest.mark.parametrize("suffix", CODECS)
@given(at=st.integers(0, 40), cuts=st.booleans())
def test_damage_in_a_later_stream_drops_no_text(tmp_path_factory, suffix, at, cuts):
    path = tmp_path_factory.getbasetemp() / f"streams{suffix}"
    formats.save(path, [b"Otters swim. "])
    first, second = path.read_bytes(), bytearray(path.read_bytes())
    at %= len(second)
    second[at] ^= 0 if cuts else 0x55
    path.write_bytes(first + (second[: at + 1] if cuts else second))
    try:
        assert text_of(path) == "Otters swim. " * 2
    except udlite.InputError as error:
        assert "damaged" in str(error)
