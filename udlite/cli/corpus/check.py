"""`udlite corpus check`: slips in a treebank, or with `--gold`, flags in parsed text."""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial

from udlite import formats
from udlite.cli import outputs, streams
from udlite.cli.corpus import shared
from udlite.cli.progress import Progress
from udlite.cli.tables import tabulate
from udlite.corpus.settings import MIN_CONFIDENCE
from udlite.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_tree_options(parser)
    add = parser.add_argument
    add(
        "--gold",
        action="append",
        metavar="TREEBANK",
        help="flag the trees that are unlike it; without it, list likely slips in the input",
    )
    add("--max-flags", type=shared.count, metavar="K", help="drop trees with more; default: none")
    add(
        "--min-confidence",
        type=shared.share,
        default=MIN_CONFIDENCE,
        metavar="P",
        help="flag a word whose Confidence in MISC is lower; default: %(default)s",
    )


def run(args: argparse.Namespace) -> None:
    (_flag if args.gold else _list_slips)(args)


def _list_slips(args: argparse.Namespace) -> None:
    from udlite.corpus.slips import NUMBER_COLUMNS, describe_slips, find_slips
    from udlite.document.table import join_tables
    from udlite.formats.rows import write_columns
    from udlite.training.treebanks import checked

    if args.max_flags is not None or args.min_confidence != MIN_CONFIDENCE:
        raise UsageError("--max-flags and --min-confidence go with --gold")
    job, *others = streams.plan_folders(args)
    format = streams.output_format(args, job, "tsv")
    if others or format not in (*formats.TABLES, "jsonl"):
        kinds = ", ".join((*formats.TABLES, "jsonl"))
        raise UsageError(f"slips are listed in one file ({kinds}); to flag trees, add --gold")
    tables = {}
    for path in job.inputs:
        table = join_tables(list(shared.tables_of(shared.read_items(args, [path]))))
        tables[streams.input_id(path)] = checked(table, streams.input_id(path))
    with Progress() as progress:
        slips = find_slips(join_tables([*tables.values()]), partial(progress.show, "checking"))
    columns = describe_slips(slips, tables)
    outputs.deliver(job, write_columns([*columns], [columns], NUMBER_COLUMNS, format))


def _flag(args: argparse.Namespace) -> None:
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
