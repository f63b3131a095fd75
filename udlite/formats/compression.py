"""Files that are compressed if their extension says so."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from udlite.errors import InputError
from udlite.files import PathLike, replacing

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class _Streams(io.RawIOBase):
    """All of a file's streams. `BZ2File` and `LZMAFile` end in silence at one that won't start."""

    def __init__(self, file: BinaryIO, new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._stream = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        plain = b""
        while not plain:
            data = b""
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):  # zeros may pad a stream
                    if not (data := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                        return 0
                self._stream = self._new_decompressor()
            elif self._stream.needs_input and not (data := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError("it ends too soon")
            plain = self._stream.decompress(data, len(buffer))
        buffer[: len(plain)] = plain
        return len(plain)


_READERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": lambda file: io.BufferedReader(_Streams(file, bz2.BZ2Decompressor)),
    ".xz": lambda file: io.BufferedReader(_Streams(file, lzma.LZMADecompressor)),
    # Large corpora are often packed with `zstd --long=31`.
    ".zst": lambda file: zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31}),
}
_WRITERS: dict[str, Callable[[BinaryIO], Any]] = {
    # With no name and no time, so that the same text gives the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb"),
    ".zst": partial(zstd.open, mode="wb", options={zstd.CompressionParameter.checksum_flag: 1}),
}
CODECS = [extension[1:] for extension in _WRITERS]


def uncompressed_name(path: PathLike) -> str:
    path = Path(path)
    return path.stem if path.suffix.lower() in _READERS else path.name


@contextmanager
def decompressing(file: BinaryIO, path: PathLike) -> Iterator[BinaryIO]:
    """A view of the open `file` that holds its plain bytes."""
    codec = _READERS.get(Path(path).suffix.lower())
    try:
        with codec(file) if codec else file as plain:
            yield plain
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        cause = f"damaged, or not compressed that way ({error})" if codec else error
        raise InputError(f"{path}: {cause}") from None


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Takes the plain bytes of a file that appears whole or not at all."""
    codec = _WRITERS.get(Path(path).suffix.lower())
    with replacing(path) as file, codec(file) if codec else file as plain:
        yield plain


def save(path: PathLike, chunks: Iterable[bytes]) -> None:
    is_plain = uncompressed_name(path) == Path(path).name
    with writing(path) as file:
        for chunk in chunks:
            file.write(chunk)
            if is_plain:  # it may be a named pipe, with someone waiting
                file.flush()
