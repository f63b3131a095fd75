"""`udlite tokenize`, `udlite tag` and `udlite parse`."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import udlite
from udlite import formats
from udlite.catalog import AUTO
from udlite.cli import outputs, streams
from udlite.pipeline.options import FileOptions, Options, all_cores

if TYPE_CHECKING:
    from udlite.document.batch import Batch


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    streams.add_file_options(parser)
    add_model_options(parser)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-m",
        "--model",
        default=AUTO,
        metavar="NAME|PATH",
        help="such as de or german; default: auto, by each document's language",
    )
    add("-j", "--jobs", type=positive, metavar="N", help="threads; default: all cores")
    add("--ranges", action="store_true", help="write each token's TokenRange in MISC")
    add("--lexicon", metavar="FILE", help="your own analyses: FORM, LEMMA, UPOS, XPOS, FEATS")
    add(
        "--beam",
        type=positive,
        default=Options.beam,
        metavar="N",
        help=f"the parser's beam width; default: {Options.beam}",
    )
    add("--joint", action="store_true", help="let the parser settle doubtful sentence ends")
    add("--fill", action="store_true", help="write only `_` cells, to suit the given ones")
    add("--confidence", action="store_true", help="write each head's probability in MISC")


def options_of(args: argparse.Namespace, stage: str) -> Options:
    return FileOptions(stage, args.beam, args.joint, args.ranges, args.confidence, args.fill)


def run(args: argparse.Namespace) -> None:
    options = options_of(args, args.command)
    also_read = args.model, args.lexicon
    jobs = outputs.plan_jobs(args.files, args.output, also_read, args.output_format, args.force)
    if not args.output_format and streams.output_format(args, jobs[0]) == "text":
        logging.getLogger("udlite").warning(
            "by its extension, %s gets plain text; add --to conllu for the annotation", args.output
        )
    nlp = udlite.load(args.model, lexicon=args.lexicon)
    threads = args.jobs or all_cores()

    def process(items: Iterator[formats.Item], format: str) -> Iterator[Batch]:
        if format == "xlsx":
            from udlite.formats.workbook import if_fitting

            items = if_fitting(items, lambda ahead: nlp.stream(ahead, Options("tokenize"), threads))
        return nlp.stream(items, options, threads)

    streams.run_jobs(args, jobs, process)
