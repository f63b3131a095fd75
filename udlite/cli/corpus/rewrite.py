"""`udlite corpus rewrite`."""

import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import astuple

from udlite import formats
from udlite.cli import streams
from udlite.cli.corpus import shared
from udlite.cli.tables import tabulate
from udlite.corpus.rules import SHIPPED, load_rules
from udlite.errors import UsageError
from udlite.files import replacing
from udlite.formats.compression import through_codec


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_tree_options(parser)
    add = parser.add_argument
    sets = f"or a shipped set: {', '.join(SHIPPED)}; may be repeated"
    add("--rules", action="append", required=True, metavar="FILE.py", help=sets)
    add("--review", metavar="FILE", help="for refused sentences; default: they stay, marked")
    add("--gold", metavar="FILE", help="the same text's gold trees, to count fixes and breaks")


def run(args: argparse.Namespace) -> None:
    from udlite.corpus.rewriting import Rewriter
    from udlite.corpus.trees import sift
    from udlite.document.batch import Batch
    from udlite.document.table import join_tables
    from udlite.document.writer import write_conllu

    jobs = _plan(args)
    rewriter = Rewriter([rule for source in args.rules for rule in load_rules(source)])
    with ExitStack() as stack:
        if args.review:
            file = stack.enter_context(replacing(args.review))
            review = stack.enter_context(through_codec(file, args.review, "wb"))

        def rewrite(items: Iterable[formats.Item]) -> Iterator[tuple]:
            tables: Iterable = shared.tables_of(items)
            for table in [join_tables(list(tables))] if args.gold else tables:
                table, refused = rewriter(table, args.gold)
                if args.review:
                    review.write(write_conllu(table.select(refused.nonzero()[0])))
                yield table, ~refused | (not args.review)

        streams.run_jobs(args, jobs, lambda items, _: map(Batch, sift(rewrite(items))))

    width = 5 if args.gold else 3
    rows = ([rule.name, *astuple(counts)][:width] for rule, counts in rewriter.counts.items())
    refused = sum(counts.refusals for counts in rewriter.counts.values())
    fate = f"in {args.review}" if args.review else "left unchanged, with '# refused'"
    summary = f"{rewriter.sentences:,} sentences, {refused:,} refused"
    table = tabulate(["Rule", "Hits", "Refusals", "Fixes", "Breaks"][:width], rows)
    shared.report([*table, f"{summary} ({fate})" if refused else summary])


def _plan(args: argparse.Namespace) -> list[streams.Job]:
    also_read = [*args.rules, args.gold]
    jobs = shared.plan(args.files, args.output, also_read)
    if args.gold and len(jobs) > 1:
        raise UsageError("--gold goes with one output")
    if args.review:
        if args.review == streams.STANDARD or "{}" in args.review:
            raise UsageError("--review takes the name of one file")
        shared.plan(args.files, args.review, also_read)
        if any(os.path.realpath(job.output) == os.path.realpath(args.review) for job in jobs):
            raise UsageError(f"{args.review} is both the output and the review file")
    return jobs
