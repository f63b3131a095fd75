"""The options and input that several corpus commands have in common."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from udlite import formats
from udlite.cli import streams
from udlite.corpus.folders import find_files
from udlite.errors import UsageError
from udlite.files import replacing
from udlite.formats.compression import through_codec

if TYPE_CHECKING:
    from udlite.document.table import Table


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {text!r}")
    return int(text)


def share(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and float(text) <= 1):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return float(text)


def reading(args: argparse.Namespace) -> dict[str, Any]:
    return {name: vars(args)[name] for name in ("encoding", "text_column", "id_column")}


def read_items(args: argparse.Namespace, files: Sequence[str]) -> Iterator[formats.Item]:
    for path in files:
        file, id = streams.input_file(path), streams.document_id(path)
        yield from formats.read(file, args.input_format, id=id, **reading(args))


def add_tree_options(parser: argparse.ArgumentParser) -> None:
    """For the commands from parsed CoNLL-U to parsed CoNLL-U."""
    add = parser.add_argument
    add("files", nargs="*", metavar="IN", help="CoNLL-U files or folders; default: standard input")
    add("-o", "--output", metavar="PATH", help="{} stands for each input's base name")
    add_output_format(parser, "by extension, or else conllu")
    add("--encoding", default="utf-8", metavar="NAME", help="of the input; default: utf-8")
    parser.set_defaults(input_format="conllu", text_column=None, id_column=None)


def add_output_format(parser: argparse.ArgumentParser, default: str) -> None:
    names = f"{', '.join(formats.WRITERS)}; default: {default}"
    parser.add_argument(
        "--to", dest="output_format", metavar="FORMAT", choices=formats.WRITERS, help=names
    )


def plan(
    inputs: Sequence[str], output: str | None, also_read: Iterable[str | None]
) -> list[streams.Job]:
    return streams.plan(find_files(inputs), output, also_read)


def check_outputs(
    inputs: Sequence[str], outputs: Iterable[str | None], also_read: Sequence[str | None]
) -> None:
    """For outputs that are one named file each: none is an input, or another of them."""
    paths = set()
    for output in filter(None, outputs):
        if output == streams.STANDARD or "{}" in output:
            raise UsageError(f"expected the name of one output file, not {output!r}")
        streams.plan(inputs, output, also_read)
        if os.path.realpath(output) in paths:
            raise UsageError(f"two outputs would both go to {output}")
        paths.add(os.path.realpath(output))


@contextmanager
def writing(path: str) -> Iterator[BinaryIO]:
    with replacing(path) as file, through_codec(file, path, "wb") as plain:
        yield plain


def tables_of(items: Iterable[formats.Item]) -> Iterator[Table]:
    from udlite.document.table import Table

    return (item for item in items if isinstance(item, Table))


def report(lines: Iterable[str]) -> None:
    """On standard error, since the trees may be on standard output."""
    print(*lines, sep="\n", file=sys.stderr)
