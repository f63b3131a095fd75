"""`udlite corpus check`."""

import argparse
from collections.abc import Iterable, Iterator

from udlite import formats
from udlite.cli import streams
from udlite.cli.corpus import shared
from udlite.cli.tables import tabulate
from udlite.corpus.settings import MIN_CONFIDENCE


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_tree_options(parser)
    add = parser.add_argument
    add("--gold", action="append", required=True, metavar="TREEBANK", help="to learn from")
    add("--max-flags", type=shared.count, metavar="K", help="drop trees with more; default: none")
    add(
        "--min-confidence",
        type=shared.share,
        default=MIN_CONFIDENCE,
        metavar="P",
        help="flag a word whose Confidence in MISC is lower; default: %(default)s",
    )


def run(args: argparse.Namespace) -> None:
    from udlite.corpus.flags import KINDS, Checker, Tally, check
    from udlite.corpus.treebanks import files_of, training_data
    from udlite.document.batch import Batch

    jobs = streams.plan_folders(args, [*args.gold, *files_of(args.gold)])
    checker, tally = Checker(training_data(args.gold), args.min_confidence), Tally()

    def process(items: Iterable[formats.Item], _: str) -> Iterator[Batch]:
        return map(Batch, check(shared.tables_of(items), checker, tally, args.max_flags))

    streams.run_jobs(args, jobs, process)
    rows = ([kind, tally.flags_by_kind[kind], tally.sentences_by_kind[kind]] for kind in KINDS)
    summary = f"{tally.sentences:,} sentences, {tally.flagged:,} flagged, {tally.kept:,} kept"
    shared.report([*tabulate(["Kind", "Flags", "Sentences"], rows), summary])
