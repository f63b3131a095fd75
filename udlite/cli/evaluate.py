"""`udlite evaluate`."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import udlite
from udlite import formats
from udlite.cli import outputs, streams
from udlite.cli.annotate import positive
from udlite.cli.tables import tabulate
from udlite.errors import InputError, UsageError

if TYPE_CHECKING:
    from udlite.document.table import Table
    from udlite.evaluation.metrics import Score

Report = dict[str, Any]  # each metric's Score, and perhaps the breakdown


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD", help="a CoNLL-U file")
    scored = parser.add_mutually_exclusive_group().add_argument
    scored("-m", "--model", metavar="NAME|PATH", help="default: the bundled en")
    scored("--system", metavar="FILE", help="CoNLL-U to score instead; - for standard input")
    add("--json", action="store_true", help="print JSON, with counts and ratios from 0 to 1")
    add("--by-relation", action="store_true", help="add scores by label, confusions and more")
    add(
        "--train",
        action="append",
        metavar="FILE",
        help="for --by-relation: the CoNLL-U whose words count as seen; default: the model's",
    )
    add("--encoding", default="utf-8", metavar="NAME", help="of the files; default: utf-8")
    add("--lexicon", metavar="FILE", help="as for udlite parse")
    add("--beam", type=positive, metavar="N", help="likewise")
    add("--joint", action="store_true", help="likewise")


def run(args: argparse.Namespace) -> None:
    from udlite.evaluation.breakdown import Knows, breakdown, knows_forms
    from udlite.evaluation.metrics import Comparison
    from udlite.evaluation.models import predictions

    if args.system and (args.lexicon or args.beam or args.joint):
        raise UsageError("--lexicon, --beam and --joint go with a model, not with --system")
    if args.train and not args.by_relation:
        raise UsageError("--train goes with --by-relation")
    gold = _read(args.gold, args.encoding)
    knows: Knows | None = None
    if args.train:
        tables = (_read(path, args.encoding) for path in args.train)
        knows = knows_forms({form for table in tables for form in table.form.tolist()})

    def report(system: Table, metrics: list[str] | None = None) -> Report:
        comparison = Comparison(gold, system)
        scores = comparison.scores()
        scores = {name: scores[name] for name in metrics or scores}
        return scores | (breakdown(comparison, scores, knows) if args.by_relation else {})

    if args.system:
        result = report(_read(args.system, args.encoding))
        lines = [*_scores("Metric", _metrics(result)), *_details(result)]
    else:
        nlp = udlite.load(args.model or "auto", lexicon=args.lexicon)
        knows = knows or nlp.knows
        options = {name: vars(args)[name] for name in ("beam", "joint") if vars(args)[name]}
        runs = predictions(nlp, gold, **options)
        result = {start: report(system, metrics) for start, metrics, system in runs}
        lines = list(_side_by_side(result))
    if args.json:
        lines = [json.dumps(result, indent=2, default=lambda score: score.to_dict())]
    outputs.write_standard(["".join(f"{line}\n" for line in lines).encode()])


def _read(path: str, encoding: str) -> Table:
    from udlite.document.table import Table, join_tables

    items = formats.read(streams.input_file(path), "conllu", encoding=encoding)
    tables = [item for item in items if isinstance(item, Table)]
    if not tables:
        raise InputError(f"{'standard input' if path == outputs.STANDARD else path} is empty")
    return join_tables(tables)


def _metrics(report: Report) -> dict[str, Score]:
    return {name: value for name, value in report.items() if not isinstance(value, dict)}


def _side_by_side(reports: Mapping[str, Report]) -> Iterator[str]:
    titles = [start.replace("_", " ").capitalize() for start in reports]
    names = dict.fromkeys(name for report in reports.values() for name in _metrics(report))
    rows = (
        [name, *(report[name].f1 if name in report else "" for report in reports.values())]
        for name in names
    )
    yield from tabulate(["F1", *titles], rows)
    for title, report in zip(titles, reports.values(), strict=True):
        if details := list(_details(report)):
            yield from ("", f"From {title.lower()}", "=" * len(f"From {title}"), *details)


def _details(report: Report) -> Iterator[str]:
    for key, title in (("tags", "Tag"), ("relations", "Relation")):
        if part := report.get(key):
            yield ""
            yield from _scores(title, part["scores"], ["Macro average", "", "", part["macro_f1"]])
            if part["confusions"]:
                rows = ([f"{c['gold']} as {c['system']}", c["count"]] for c in part["confusions"])
                yield from ("", *tabulate([f"{title} confusion", "Count"], rows))
    if "spans" in report:
        yield from ("", *_scores("Subtree spans", report["spans"]))
    if "unseen" in report:
        yield from ("", *_scores("Unseen words", report["unseen"]))
    if "by_sentence" in report:
        yield from ("", *tabulate(["By sentence", "Mean"], report["by_sentence"].items()))


def _scores(title: str, scores: Mapping[str, Score], *more: Iterable[Any]) -> list[str]:
    rows = ([name, s.precision, s.recall, s.f1, s.gold, s.system] for name, s in scores.items())
    return tabulate([title, "Precision", "Recall", "F1", "Gold", "System"], [*rows, *more])
