"""Writing a file that the user named. It appears whole or not at all.

A file whose name udlite chose is replaced only on the evidence of `formats/receipts.py`.
"""

import errno
import os
import re
import shutil
import stat
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from udlite.errors import UsageError

PathLike = str | os.PathLike[str]
STANDARD_INPUT, STANDARD_OUTPUT = 0, 1
MODEL_HEADER = "udlite.json"  # the member that every model's archive has
_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d+)")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside `path`, and move the file into place only if the block succeeds."""
    if names_folder(path):
        raise IsADirectoryError(errno.EISDIR, "this names a folder, not a file", os.fspath(path))
    if is_stream(path):
        with _open_stream(path) as file:
            yield file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".udlite-{uuid.uuid4().hex[:12]}.part")
    try:
        with open(draft, "xb") as file:
            inherit_permissions(target, draft)
            yield file
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_model(path: PathLike, is_default: bool = False) -> Iterator[BinaryIO]:
    """`replacing`, where a model replaces only a model, and a default name replaces nothing."""

    def check() -> None:
        if is_default and os.path.lexists(path):
            raise UsageError(f"{path} already exists; name the output with -o")
        if os.path.isfile(path) and os.path.getsize(path) and not _is_model(path):
            raise UsageError(f"{path} is not a udlite model, so a model will not replace it")

    check()
    with replacing(path) as file:
        yield file
        if not is_stream(path):
            check()  # training is long, and the file may have come since


def _is_model(path: PathLike) -> bool:
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
        return MODEL_HEADER in archive.namelist()
    return False


def inherit_permissions(target: Path, draft: Path) -> None:
    """Renaming asks only the folder's leave, so a write-protected file needs a test of its own."""
    if target.exists():
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(target))
        shutil.copymode(target, draft)


def names_folder(path: PathLike) -> bool:
    return os.path.isdir(path) or os.path.basename(path) in ("", ".", "..")


def is_stream(path: PathLike) -> bool:
    """Whether it is a descriptor, a device or a pipe, which is written to and never replaced."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or bool(_descriptor(path))


def _descriptor(path: PathLike) -> re.Match[str] | None:
    """Links are followed one by one, since the last leads past a descriptor to its file."""
    folder, name = os.path.split(path)
    match = _DESCRIPTOR.fullmatch(os.path.join(os.path.realpath(folder), name))
    if match or not os.path.islink(path):
        return match
    return _descriptor(os.path.join(folder, os.readlink(path)))


def _open_stream(path: PathLike) -> BinaryIO:
    match = _descriptor(path)
    if match and match[1] in (None, str(os.getpid())):
        return open(int(match[2]), "wb", closefd=False)  # so it keeps its place in its file
    return open(path, "ab" if match else "wb")


def refuse_overwriting(
    outputs: Iterable[PathLike | int], inputs: Iterable[PathLike | int | None]
) -> None:
    """No output is an input, under any name or redirection. A number is a descriptor."""
    read = {file_identity(path) for path in inputs if path is not None} - {None}
    for output in outputs:
        if file_identity(output) in read:
            name = "standard output" if output == STANDARD_OUTPUT else output
            raise UsageError(f"{name} is also an input; choose another output path")


def file_identity(path: PathLike | int) -> tuple[int, int] | None:
    """What tells an ordinary file from all others; None for anything else."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
