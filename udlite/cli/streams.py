"""The files and options that the commands from one format to another share."""

from __future__ import annotations

import argparse
import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO

from udlite import formats
from udlite.cli.outputs import STANDARD, Job, deliver, plan_jobs
from udlite.cli.progress import Progress
from udlite.errors import UsageError
from udlite.files import STANDARD_OUTPUT, file_identity
from udlite.formats.folders import document_id, find_files

if TYPE_CHECKING:
    from udlite.document.batch import Batch

COLUMN_OPTIONS = "text_column", "id_column", "language_column"
FORCE = "replace an earlier output even if it was edited, or made from another input"
Process = Callable[[Iterator[formats.Item], str], Iterable["Batch"]]  # also given the output format
Count = Callable[[Iterable[Any]], Iterator[Any]]  # passes batches on, and shows the progress
Answer = Callable[[Iterator[formats.Item], Job, Count], Iterable[bytes]]


def add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input; may be compressed")
    add_output_options(parser)
    add_reading_options(parser)


def add_output_options(parser: argparse.ArgumentParser, default_format: str = "conllu") -> None:
    described = "a file, a folder/, or a name in which {} stands for each input's base name"
    parser.add_argument("-o", "--output", metavar="PATH", help=described)
    add_writing_options(parser, f"by extension, or else {default_format}")


def add_writing_options(parser: argparse.ArgumentParser, default_format: str) -> None:
    add = parser.add_argument
    names = f"{', '.join(formats.WRITERS)}; default: {default_format}"
    add("--to", dest="output_format", metavar="FORMAT", choices=formats.WRITERS, help=names)
    kept = "metadata to put in a table of words, as year,stars"
    add("--keep-columns", type=_names, default=(), metavar="NAMES", help=kept)
    add("--force", action="store_true", help=FORCE)


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def check_kept_columns(args: argparse.Namespace, format: str) -> None:
    if args.keep_columns and format not in formats.TABLES:
        raise UsageError(f"--keep-columns goes with {', '.join(formats.TABLES)}, not {format}")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--from",
        dest="input_format",
        metavar="FORMAT",
        choices=formats.INPUTS,
        help=f"{', '.join(formats.INPUTS)}; default: by extension, or else text or conllu",
    )
    add("--encoding", default="utf-8", metavar="NAME", help="of the input; default: utf-8")
    add("--text-column", metavar="NAME", help="in a table or JSON; default: text")
    add("--id-column", metavar="NAME", help="likewise; default: id, or else the row's number")
    add(
        "--language-column",
        metavar="NAME",
        help="likewise; chooses each row's model, as de or german",
    )


def reading(args: argparse.Namespace) -> dict[str, Any]:
    """What those options tell `formats.read`."""
    return {name: getattr(args, name, None) for name in ("encoding", *COLUMN_OPTIONS)}


def plan_folders(args: argparse.Namespace, also_read: Iterable[str | None] = ()) -> list[Job]:
    """For the commands that take folders, and mostly of CoNLL-U."""
    skip = None if args.output in args.files else args.output
    files = find_files(args.files, skip, prefer=args.input_format or "conllu")
    return plan_jobs(files, args.output, also_read, args.output_format, args.force, tops=args.files)


def input_file(path: str) -> str | BinaryIO:
    if path != STANDARD:
        return path
    if sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed")
    return sys.stdin.buffer


def input_id(path: str) -> str:
    return "stdin" if path == STANDARD else document_id(path)


def output_format(args: argparse.Namespace, job: Job, default: str = "conllu") -> str:
    return args.output_format or formats.format_of(job.output) or default


def run_jobs(args: argparse.Namespace, jobs: Sequence[Job], process: Process) -> None:
    from udlite.formats.conllu import with_unique_ids

    def answer(items: Iterator[formats.Item], job: Job, count: Count) -> Iterable[bytes]:
        format = output_format(args, job)
        check_kept_columns(args, format)
        batches = count(process(items, format))
        batches = with_unique_ids(batches) if len(job.inputs) > 1 else batches
        return formats.write(batches, format, args.keep_columns)

    answer_jobs(args, jobs, answer)


def answer_jobs(
    args: argparse.Namespace, jobs: Sequence[Job], answer: Answer, always_named: bool = False
) -> None:
    """With `always_named`, even a lone input has its path as its document's id."""
    kinds = {args.input_format or formats.format_of(path) for job in jobs for path in job.inputs}
    if any(map(vars(args).get, COLUMN_OPTIONS)) and not kinds & {*formats.TABLES, "jsonl"}:
        raise UsageError("only tables and JSON have columns to choose; name the format with --from")

    # A progress line would tangle with results, and with the next command of a pipe.
    goes_to_file = jobs[0].output != STANDARD or file_identity(STANDARD_OUTPUT) is not None
    with Progress(goes_to_file and (bool(args.files) or not os.isatty(0))) as progress:
        meter = _Meter(progress, [path for job in jobs for path in job.inputs])
        for job in jobs:
            needs_id = always_named or output_format(args, job) in formats.NEED_IDS
            is_named = needs_id or len(job.inputs) > 1
            items = chain.from_iterable(_read(args, path, is_named, meter) for path in job.inputs)
            deliver(job, answer(items, job, meter.count))


def _read(
    args: argparse.Namespace, path: str, is_named: bool, meter: _Meter
) -> Iterator[formats.Item]:
    if is_named and not os.path.isfile(path):
        yield None  # a pipe may keep us waiting, so answer the earlier files first
    yield from formats.read(
        input_file(path),
        args.input_format,
        head_rules=getattr(args, "head_rules", None),
        advance=meter.advance,
        id=input_id(path) if is_named else None,
        **reading(args),
    )


class _Meter:
    def __init__(self, progress: Progress, paths: Sequence[str]) -> None:
        self._progress, self._words, self._bytes = progress, 0, 0
        is_known = all(map(os.path.isfile, paths))
        self._size = sum(map(os.path.getsize, paths)) if is_known else 0

    def advance(self, n_bytes: int) -> None:
        self._bytes += n_bytes

    def count(self, batches: Iterable[Batch | None]) -> Iterator[Batch | None]:
        for batch in batches:
            self._words += batch.table.n_words if batch else 0
            speed = self._words / max(self._progress.seconds, 1e-3)
            done = min(self._bytes / self._size, 1) if self._size else None
            self._progress.show(f"{self._words:,} words, {speed:,.0f} a second", done)
            yield batch
