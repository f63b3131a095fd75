"""The options and input that several corpus commands have in common."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from udlite import formats
from udlite.cli import outputs, streams
from udlite.errors import UsageError
from udlite.formats.names import check_output_name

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


def read_items(args: argparse.Namespace, files: Sequence[str]) -> Iterator[formats.Item]:
    for path in files:
        file, id = streams.input_file(path), streams.input_id(path)
        yield from formats.read(file, args.input_format, id=id, **streams.reading(args))


def add_tree_options(parser: argparse.ArgumentParser) -> None:
    """For the commands from parsed CoNLL-U to parsed CoNLL-U."""
    add = parser.add_argument
    add("files", nargs="*", metavar="IN", help="CoNLL-U files or folders; default: standard input")
    streams.add_output_options(parser)
    add("--encoding", default="utf-8", metavar="NAME", help="of the input; default: utf-8")
    parser.set_defaults(input_format="conllu")


def check_side_output(path: str, others: Sequence[str], inputs: Sequence[str | None]) -> None:
    """For a file of CoNLL-U that is written beside a command's `others`."""
    if path == outputs.STANDARD or "{}" in path:
        raise UsageError(f"expected the name of one output file, not {path!r}")
    outputs.check_apart([*others, path], inputs)
    check_output_name(path)
    if formats.format_of(path) not in (None, "text", "conllu"):
        raise UsageError(f"{path} would hold CoNLL-U; end its name with .conllu")


def tables_of(items: Iterable[formats.Item]) -> Iterator[Table]:
    from udlite.document.table import Table

    return (item for item in items if isinstance(item, Table))


def report(lines: Iterable[str]) -> None:
    """On standard error, since the trees may be on standard output."""
    print(*lines, sep="\n", file=sys.stderr)
