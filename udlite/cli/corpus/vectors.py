"""`udlite corpus vectors`."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Iterator
from dataclasses import fields
from itertools import chain
from typing import TYPE_CHECKING

import udlite
from udlite.cli import outputs, streams
from udlite.cli.annotate import positive
from udlite.cli.corpus import shared
from udlite.cli.progress import Progress
from udlite.corpus.settings import LOSSES, METHODS, UNITS, VectorSettings
from udlite.errors import UsageError
from udlite.files import names_folder
from udlite.formats.folders import find_files
from udlite.pipeline.options import Options, all_cores

if TYPE_CHECKING:
    from udlite.document.table import Table


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="IN", help="folders or files; default: standard input")
    add("-o", "--output", metavar="FILE", help="in word2vec's text format")
    add("-m", "--model", default="en", metavar="NAME|PATH", help="for tokens and lemmas")
    add("-j", "--jobs", type=positive, metavar="N", help="default: all cores; 1 is repeatable")
    default = "default: %(default)s"
    add("--unit", choices=UNITS, help=default)
    add("--method", choices=METHODS, help=default)
    add("--loss", choices=LOSSES, help=default)
    add("--dimensions", type=positive, metavar="N", help=default)
    add("--window", type=positive, metavar="N", help=f"words on each side; {default}")
    add("--epochs", type=positive, metavar="N", help=default)
    add("--min-count", type=positive, metavar="N", help=f"leave rarer words out; {default}")
    add("--keep-case", action="store_true", help="default: lower case")
    add("--seed", type=int, metavar="N", help=default)
    parser.set_defaults(**vars(VectorSettings()))
    streams.add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    from udlite.corpus.vectors import learn_vectors, write_vectors

    settings = VectorSettings(**{f.name: vars(args)[f.name] for f in fields(VectorSettings)})
    if args.output and ("{}" in args.output or names_folder(args.output)):
        raise UsageError(f"all inputs make one file of vectors; name it, not {args.output}")
    [job] = outputs.plan_jobs(find_files(args.files), args.output, [args.model])
    jobs = args.jobs or all_cores()

    def chunks() -> Iterator[bytes]:  # lazy, so that a bad output path is found before the work
        with Progress() as progress:
            words, vectors = learn_vectors(
                _tables(args, job, jobs, progress),
                settings,
                jobs,
                lambda epoch: progress.show(f"epoch {epoch} of {settings.epochs}"),
            )
        yield from write_vectors(words, vectors)
        logging.getLogger("udlite").info(f"{len(words):,} vectors")

    outputs.deliver(job, chunks())


def _tables(
    args: argparse.Namespace, job: outputs.Job, jobs: int, progress: Progress
) -> Iterator[Table]:
    """Given words and lemmas as they are. The model is loaded only if something lacks them."""
    from udlite.document.table import Table

    items, words = shared.read_items(args, job.inputs), 0
    needs_lemmas = args.unit == "lemma"
    for item in filter(None, items):
        if isinstance(item, Table) and not (needs_lemmas and item.lemma.is_blank().all()):
            tables = iter([item])
        else:
            options = Options("tag" if needs_lemmas else "tokenize")
            batches = udlite.load(args.model).stream(chain([item], items), options, jobs)
            tables = (batch.table for batch in batches)
        for table in tables:
            words += table.n_words
            progress.show(f"{words:,} words read")
            yield table
