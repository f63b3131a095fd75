"""`udlite search`."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING

import udlite
from udlite import formats
from udlite.cli import annotate, streams
from udlite.cli.outputs import Job
from udlite.errors import UsageError
from udlite.pipeline.options import all_cores
from udlite.search.query import Field
from udlite.search.syntax import parse_fields, parse_pattern

if TYPE_CHECKING:
    from udlite.document.batch import Batch

ROW_FORMATS = ("text", *formats.TABLES, "jsonl")  # for concordances and counts
EXAMPLES = """examples:
  udlite search 'V[upos=VERB]; V -[nsubj]-> S; S[lemma="Elizabeth"]' parsed/
  udlite search 'N[upos=NOUN]; N -[amod]-> A' parsed/ --count N.lemma,A.lemma
  udlite search 'V -[obj]-> O; O << V' novel.txt --to tree"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("pattern", metavar="PATTERN", help="in the language of Grew-match")
    add(
        "files",
        nargs="*",
        default=[],
        metavar="FILE",
        help="or folder, raw or parsed; default: standard input",
    )
    choose = parser.add_mutually_exclusive_group().add_argument
    choose("--count", metavar="FIELDS", help="count the matches by these, as V.lemma,meta.year")
    choose("--columns", metavar="FIELDS", help="show these too, beside each match")
    choose("--sentences", action="store_true", help="write the matching sentences, in any format")
    add("--context", type=annotate.positive, metavar="N", help="characters around each match")
    streams.add_output_options(parser, "a concordance as text")
    streams.add_reading_options(parser)
    annotate.add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    query = parse_pattern(args.pattern)
    option, listed = ("--columns", args.columns) if args.count is None else ("--count", args.count)
    fields = [] if listed is None else parse_fields(listed, query, option)
    jobs = streams.plan_folders(args, [args.model, args.lexicon])
    format = streams.output_format(args, jobs[0], "conllu" if args.sentences else "text")
    if fields and format not in ROW_FORMATS:
        raise UsageError(f"{option} writes one of {', '.join(ROW_FORMATS)}, not {format}")
    wants_sentences = args.sentences or format not in ROW_FORMATS
    if args.keep_columns and not wants_sentences:
        raise UsageError(
            "--keep-columns goes with --sentences; beside matches, use --columns meta.NAME"
        )
    streams.check_kept_columns(args, format)

    from udlite.formats.conllu import with_unique_ids
    from udlite.pipeline.streaming import map_in_order
    from udlite.search.fields import last_stage
    from udlite.search.reports import Search

    needed = last_stage([*query.fields, *fields])
    if not (fields or wants_sentences or format == "text"):
        fields = [Field(node, name) for node in query.nodes for name in ("form", "lemma")]
    wants_all = wants_sentences or args.joint or args.confidence
    stage = "parse" if wants_all else last_stage([*query.fields, *fields])
    options = annotate.options_of(args, stage)
    threads = args.jobs or all_cores()
    search = Search(query, partial(map_in_order, threads=threads))
    load = cache(partial(udlite.load, args.model, args.lexicon))

    def answer(items: Iterator[formats.Item], job: Job, count: streams.Count) -> Iterable[bytes]:
        is_shared = len(job.inputs) > 1
        batches = count(
            _annotated(items, needed, lambda raw: load().stream(raw, options, threads, is_shared))
        )
        if wants_sentences:
            found = search.sentences(batches, format)
            found = with_unique_ids(found) if is_shared else found
            return formats.write(found, format, args.keep_columns)
        if args.count:
            return search.counts(batches, fields, format)
        return search.concordance(batches, fields, format, args.context)

    streams.answer_jobs(args, jobs, answer, always_named=True)
    search.report()


def _annotated(
    items: Iterable[formats.Item], stage: str, stream: Callable[[Iterable], Iterator[Batch]]
) -> Iterator[Batch | None]:
    """Only what lacks the stage goes through the model, so parsed files need none."""
    from udlite.document.batch import Batch, Passage
    from udlite.search.fields import lacks

    is_raw = False

    def needs_model(item: formats.Item) -> bool:
        nonlocal is_raw
        if item is not None:
            is_raw = isinstance(item, Passage) or lacks(item, stage)
        return is_raw

    for is_for_model, group in groupby(items, needs_model):
        if is_for_model:
            for batch in stream(group):
                yield from (batch, None)  # the model's threads are busy enough
        else:
            yield from (table and Batch(table) for table in group)  # type: ignore[arg-type]
