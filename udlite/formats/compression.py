"""Files that are compressed if their extension says so."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from udlite.files import PathLike, replacing

# gzip's header gets no name and no time, so that the same text gives the same bytes.
_CODECS: dict[str, Callable[..., Any]] = {
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError)  # what reading a bad archive raises


def uncompressed_name(path: PathLike) -> str:
    path = Path(path)
    return path.stem if path.suffix.lower() in _CODECS else path.name


def through_codec(file: BinaryIO, path: PathLike, mode: str) -> BinaryIO:
    """A view of the open `file` that holds its plain bytes."""
    codec = _CODECS.get(Path(path).suffix.lower())
    return codec(file, mode) if codec else file


def save(path: PathLike, chunks: Iterable[bytes]) -> None:
    """Write a file that appears whole or not at all."""
    with replacing(path) as file, through_codec(file, path, "wb") as plain:
        for chunk in chunks:
            plain.write(chunk)
            if plain is file:  # it may be a named pipe, with someone waiting
                file.flush()
