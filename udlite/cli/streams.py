"""The files and options that the commands from one format to another share."""

from __future__ import annotations

import argparse
import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from udlite import formats
from udlite.cli.progress import Progress
from udlite.errors import UsageError

if TYPE_CHECKING:
    from udlite.document.batch import Batch

STANDARD = "-"  # standard input or output
Process = Callable[[Iterator[formats.Item], str], Iterable["Batch"]]  # also given the output format


class Job(NamedTuple):
    inputs: Sequence[str]
    output: str


def add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input; may be .gz, .bz2, .xz")
    add("-o", "--output", metavar="PATH", help="{} stands for each input's base name")
    add(
        "--to",
        dest="output_format",
        metavar="FORMAT",
        choices=formats.WRITERS,
        help=f"{', '.join(formats.WRITERS)}; default: by extension, or else conllu",
    )
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--from",
        dest="input_format",
        metavar="FORMAT",
        choices=formats.READERS,
        help=f"{', '.join(formats.READERS)}; default: by extension, or else text or conllu",
    )
    add("--encoding", default="utf-8", metavar="NAME", help="of the input; default: utf-8")
    add("--text-column", metavar="NAME", help="in csv, tsv and jsonl input; default: text")
    add("--id-column", metavar="NAME", help="likewise; default: id, or else the row's number")


def plan(
    files: Sequence[str],
    output: str | None,
    also_read: Iterable[str | None] = (),
    base_name: Callable[[str], str] = formats.base_name,
) -> list[Job]:
    """Pair inputs with outputs, and refuse before any work what would fail or lose data."""
    files = files or [STANDARD]
    for path in files:
        if path != STANDARD and stat.S_ISDIR(os.stat(path).st_mode):
            raise UsageError(f"{path} is a folder; name its files, or use 'udlite corpus annotate'")
    if not output or "{}" not in output:
        jobs = [Job(files, output or STANDARD)]
    elif STANDARD in files:
        raise UsageError("{} stands for an input's name, and standard input has none")
    else:
        jobs = [Job([path], output.replace("{}", base_name(path))) for path in files]

    inputs = {_identity(path, 0) for path in (*files, *filter(None, also_read))}
    writers: dict[str, Job] = {}
    for job in jobs:
        if (identity := _identity(job.output, 1)) and identity in inputs:
            name = "standard output" if job.output == STANDARD else job.output
            raise UsageError(f"{name} is also an input; choose another output path")
        if (rival := writers.setdefault(os.path.realpath(job.output), job)) is not job:
            raise UsageError(f"{rival.inputs[0]} and {job.inputs[0]} would both go to {job.output}")
    return jobs


def _identity(path: str, descriptor: int) -> tuple[int, int] | None:
    """What tells an ordinary file from all others, whatever name or redirection leads to it."""
    try:
        status = os.stat(descriptor if path == STANDARD else path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def input_file(path: str) -> str | BinaryIO:
    if path != STANDARD:
        return path
    if sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed")
    return sys.stdin.buffer


def document_id(path: str) -> str:
    """The path as typed, with a stand-in for any byte that is not UTF-8."""
    return "stdin" if path == STANDARD else os.fsencode(path).decode(errors="replace")


def deliver(output: str, chunks: Iterable[bytes]) -> None:
    if output != STANDARD:
        formats.save(output, chunks)
        return
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    for chunk in chunks:
        rest = memoryview(chunk)
        while rest:  # unbuffered output may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


def output_format(args: argparse.Namespace, job: Job) -> str:
    return args.output_format or formats.format_of(job.output) or "conllu"


def run_jobs(args: argparse.Namespace, jobs: Sequence[Job], process: Process) -> None:
    from udlite.formats.conllu import with_unique_ids

    kinds = {args.input_format or formats.format_of(path) for job in jobs for path in job.inputs}
    if (args.text_column or args.id_column) and not kinds & {"csv", "tsv", "jsonl"}:
        raise UsageError("only csv, tsv and jsonl have columns to choose; name one with --from")

    # A progress line would tangle with results, and with the next command of a pipe.
    goes_to_file = jobs[0].output != STANDARD or _identity(STANDARD, 1) is not None
    with Progress(goes_to_file and (bool(args.files) or not os.isatty(0))) as progress:
        meter = _Meter(progress, [path for job in jobs for path in job.inputs])
        for job in jobs:
            is_shared = len(job.inputs) > 1
            items = chain.from_iterable(_read(args, path, is_shared, meter) for path in job.inputs)
            format = output_format(args, job)
            batches = meter.count(process(items, format))
            batches = with_unique_ids(batches) if is_shared else batches
            deliver(job.output, formats.write(batches, format))


def _read(
    args: argparse.Namespace, path: str, is_shared: bool, meter: _Meter
) -> Iterator[formats.Item]:
    if is_shared and not os.path.isfile(path):
        yield None  # a pipe may keep us waiting, so answer the earlier files first
    yield from formats.read(
        input_file(path),
        args.input_format,
        encoding=args.encoding,
        advance=meter.advance,
        id=document_id(path) if is_shared else None,
        text_column=args.text_column,
        id_column=args.id_column,
    )


class _Meter:
    def __init__(self, progress: Progress, paths: Sequence[str]) -> None:
        self._progress, self._words, self._bytes = progress, 0, 0
        is_known = all(map(os.path.isfile, paths))
        self._size = sum(map(os.path.getsize, paths)) if is_known else 0

    def advance(self, n_bytes: int) -> None:
        self._bytes += n_bytes

    def count(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._words += batch.table.n_words
            speed = self._words / max(self._progress.seconds, 1e-3)
            done = min(self._bytes / self._size, 1) if self._size else None
            self._progress.show(f"{self._words:,} words, {speed:,.0f} a second", done)
            yield batch
