"""The zip archive around a model, and its header. Reading these needs neither NumPy nor numba."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from udlite.errors import ModelError
from udlite.limits import MAX_MODEL_BYTES

FORMAT, VERSION = "udlite", 2
HEADER = "udlite.json"

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, LookupError)
_DAMAGE += (TypeError, AttributeError, RuntimeError, OverflowError)  # type: ignore[assignment]


@contextmanager
def open_model(file: BinaryIO, name: str) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The archive and its header. Whatever goes wrong in the block counts as damage."""
    start = file.read(32)
    file.seek(0)
    if b"morphodita_parsito" in start:
        raise ModelError(
            f"{name} is a UDPipe model, which udlite cannot read; pick one from `udlite models`, "
            "or train one on the same treebank with `udlite train TREEBANK -o MODEL`"
        )
    if not start.startswith(b"PK"):
        raise ModelError(f"{name} is not a udlite model")
    try:
        with zipfile.ZipFile(file) as archive:
            if HEADER not in archive.namelist():
                raise ModelError("it is not a udlite model")
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise ModelError(f"it unpacks to more than {MAX_MODEL_BYTES:,} bytes")
            header = json.loads(read_member(archive, HEADER))
            if header["format"] != FORMAT or header["version"] not in range(1, VERSION + 1):
                raise ModelError(f"its format version is {header['version']!r:.20}; upgrade udlite")
            yield archive, header
    except ModelError as error:
        raise ModelError(f"cannot load {name}: {error}") from None
    except _DAMAGE as error:
        raise ModelError(f"cannot load {name}: it is truncated or damaged") from error


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the member's stated size. zipfile verifies its checksum."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
