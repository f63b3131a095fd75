"""Where each input's result goes, settled before any work."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from udlite import formats
from udlite.errors import UsageError
from udlite.files import (
    STANDARD_INPUT,
    STANDARD_OUTPUT,
    is_stream,
    names_folder,
    refuse_overwriting,
    replacing_model,
)
from udlite.formats.folders import output_names
from udlite.formats.names import BINARY_FORMATS, check_model_name, check_output_name
from udlite.formats.receipts import Origin, Output

STANDARD = "-"  # standard input or output


class Job(NamedTuple):
    inputs: Sequence[str]
    output: str
    chosen: Output | None = None  # the same, if the user did not name that very file
    force: bool = False


def plan_jobs(
    files: Sequence[str],
    output: str | None,
    also_read: Iterable[str | None] = (),
    format: str | None = None,
    force: bool = False,
    base_name: Callable[[str], str] = formats.base_name,
    tops: Sequence[str] = (),
) -> list[Job]:
    """Pair inputs with outputs, and refuse what would fail or lose data.

    `format` is what `--to` says, and `tops` are the folders in which the files were found.
    """
    files, output = files or [STANDARD], output or STANDARD
    for path in files:
        if path != STANDARD and stat.S_ISDIR(os.stat(path).st_mode):
            raise UsageError(f"{path} is a folder; name its files, or use 'udlite corpus annotate'")
    is_folder = output != STANDARD and "{}" not in output and names_folder(output)
    if not is_folder and "{}" not in output:
        jobs = [Job(files, output)]
    elif not is_folder and names_folder(output):
        raise UsageError(f"{output} names no file; end it with a name, as in {{}}.conllu")
    elif STANDARD in files:
        raise UsageError(f"{output} takes each input's name, and standard input has none")
    else:
        if is_folder:
            extension = formats.extension_of(format or "conllu")
            names = (Path(f"{name}{extension}") for name in output_names(tops or files, files))
            outputs = [Output(Path(output), name) for name in names]
        else:
            paths = (os.path.split(output.replace("{}", base_name(file))) for file in files)
            outputs = [Output(Path(folder), Path(name)) for folder, name in paths]
        jobs = [
            Job([file], str(chosen.path), None if is_stream(chosen.path) else chosen, force)
            for file, chosen in zip(files, outputs, strict=True)
        ]

    check_apart([job.output for job in jobs], [*files, *also_read], [job.inputs[0] for job in jobs])
    if not is_folder:
        check_output_name(output, format)
    if format in BINARY_FORMATS and output == STANDARD and os.isatty(STANDARD_OUTPUT):
        raise UsageError(f"{format} is not for a terminal; name a file with -o")
    for job in jobs:
        if job.chosen:
            job.chosen.check_receipted()
            job.chosen.check(Origin.of(job.inputs[0]), force)
    return jobs


def check_apart(
    outputs: Sequence[str], inputs: Iterable[str | None], makers: Sequence[str] = ()
) -> None:
    """No output is an input, or another of the outputs. `makers` names what goes into each."""
    refuse_overwriting(
        (STANDARD_OUTPUT if path == STANDARD else path for path in outputs),
        (STANDARD_INPUT if path == STANDARD else path for path in inputs),
    )
    first: dict[str, int] = {}
    for number, path in enumerate(outputs):
        if (rival := first.setdefault(os.path.realpath(path), number)) != number:
            both = f"{makers[rival]} and {makers[number]}" if makers else "two outputs"
            raise UsageError(f"{both} would both go to {path}")


def deliver(job: Job, chunks: Iterable[bytes]) -> None:
    if job.chosen:
        with job.chosen.workshop():
            origin = Origin.of(job.inputs[0])
            job.chosen.deliver(job.chosen.draft(chunks), origin, force=job.force)
    elif job.output == STANDARD:
        write_standard(chunks)
    else:
        formats.save(job.output, chunks)


def write_standard(chunks: Iterable[bytes]) -> None:
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    for chunk in chunks:
        rest = memoryview(chunk)
        while rest:  # unbuffered output may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


def model_file(
    path: str, inputs: Iterable[str | None], is_default: bool = False
) -> AbstractContextManager[BinaryIO]:
    """Enter it before training, so that a bad path costs none."""
    if path == STANDARD or "{}" in path:
        raise UsageError(f"expected the name of one model file, not {path!r}")
    check_apart([path], inputs)
    check_model_name(path)
    return replacing_model(path, is_default)
