"""`udlite corpus rewrite`."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import astuple

from udlite import formats
from udlite.cli import streams
from udlite.cli.corpus import shared
from udlite.cli.outputs import Job
from udlite.cli.tables import tabulate
from udlite.corpus.rules import SHIPPED, load_rules
from udlite.errors import UsageError
from udlite.formats.compression import writing


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_tree_options(parser)
    add = parser.add_argument
    sets = f"or a shipped set: {', '.join(SHIPPED)}; may be repeated"
    add("--rules", action="append", required=True, metavar="FILE.py", help=sets)
    add("--review", metavar="FILE", help="for refused sentences; default: they stay, marked")
    add("--gold", metavar="FILE", help="the same text's gold trees, to count fixes and breaks")


def run(args: argparse.Namespace) -> None:
    from udlite.corpus.rewriting import Rewriter
    from udlite.document.batch import Batch
    from udlite.document.table import join_tables
    from udlite.document.trees import sift
    from udlite.document.writer import write_conllu

    jobs = _plan(args)
    rewriter = Rewriter([rule for source in args.rules for rule in load_rules(source)])
    with writing(args.review) if args.review else nullcontext() as review:

        def rewrite(items: Iterable[formats.Item]) -> Iterator[tuple]:
            tables: Iterable = shared.tables_of(items)
            for table in [join_tables(list(tables))] if args.gold else tables:
                table, refused = rewriter(table, args.gold)
                if review:
                    review.write(write_conllu(table.select(refused.nonzero()[0])))
                yield table, ~refused | (review is None)

        streams.run_jobs(args, jobs, lambda items, _: map(Batch, sift(rewrite(items))))

    width = 5 if args.gold else 3
    rows = ([rule.name, *astuple(counts)][:width] for rule, counts in rewriter.counts.items())
    refused = sum(counts.refusals for counts in rewriter.counts.values())
    fate = f"in {args.review}" if args.review else "left unchanged, with '# refused'"
    summary = f"{rewriter.sentences:,} sentences, {refused:,} refused"
    table = tabulate(["Rule", "Hits", "Refusals", "Fixes", "Breaks"][:width], rows)
    shared.report([*table, f"{summary} ({fate})" if refused else summary])


def _plan(args: argparse.Namespace) -> list[Job]:
    also_read = [*args.rules, args.gold]
    jobs = streams.plan_folders(args, also_read)
    if args.gold and len(jobs) > 1:
        raise UsageError("--gold goes with one output")
    if args.review:
        inputs = [path for job in jobs for path in job.inputs]
        shared.check_side_output(args.review, [job.output for job in jobs], inputs + also_read)
    return jobs
