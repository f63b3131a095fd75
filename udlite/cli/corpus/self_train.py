"""`udlite corpus self-train`."""

import argparse
import logging
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

import udlite
from udlite.cli import outputs, streams
from udlite.cli.annotate import positive
from udlite.cli.corpus import shared
from udlite.cli.progress import Progress
from udlite.cli.tables import tabulate
from udlite.corpus.settings import USUAL_FLAGS, SilverSettings
from udlite.errors import UsageError
from udlite.files import is_stream
from udlite.formats.compression import writing
from udlite.formats.folders import find_files

SHOWN = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS", "MLAS", "BLEX")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="IN", help="folders or files: raw, tagged or parsed text")
    add("--gold", action="append", required=True, metavar="TREEBANK", help="may be repeated")
    add("-o", "--output", required=True, metavar="MODEL", help="gets the best model on dev")
    add("--dev", metavar="FILE", help="default: the first treebank folder's")
    add("--test", action="append", default=[], metavar="FILE", help="more sentences to leave out")
    add(
        "--teacher",
        action="append",
        default=[],
        metavar="MODEL",
        help="may be repeated; default: the input's own trees, or else a model of the gold data",
    )
    default = "default: %(default)s"
    add(
        "--max-flags",
        type=shared.count,
        metavar="K",
        help=f"on a silver tree; default: {USUAL_FLAGS}, or any number with a strong teacher",
    )
    add("--min-agreement", type=shared.share, metavar="P", help=f"among teachers; {default}")
    add("--max-words", type=positive, metavar="N", help=f"of silver data; {default}")
    parser.set_defaults(**vars(SilverSettings()))
    add("--save-silver", metavar="FILE", help="write the chosen trees as CoNLL-U")
    add("--vectors", metavar="FILE", help="as for udlite train")
    add("--classes", metavar="FILE", help="likewise")
    add("--dictionary", metavar="FILE", help="likewise")
    add("--tokens", metavar="FILE", help="likewise")
    add("--language", metavar="CODE", help="likewise")
    add("--seed", type=int, default=1, help="likewise")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="likewise")
    streams.add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    from udlite.corpus.memory import forget
    from udlite.corpus.self_training import AFTER, self_train
    from udlite.corpus.silver import FATES
    from udlite.corpus.treebanks import files_of
    from udlite.document.batch import Batch
    from udlite.formats.conllu import with_unique_ids, write
    from udlite.store.file import write_model
    from udlite.training.settings import Settings

    if malformed := [change for change in args.set if "=" not in change]:
        raise UsageError(f"--set takes NAME=VALUE, not {malformed[0]!r}")
    changes = Settings.normalized(dict(change.split("=", 1) for change in args.set))
    lists = {name: vars(args)[name] for name in ("vectors", "classes", "dictionary", "tokens")}
    files = find_files(args.files)
    gold = [*args.gold, *files_of(args.gold), args.dev, *args.test]
    inputs = [*files, *gold, *args.teacher, *lists.values()]
    model_file = outputs.model_file(args.output, inputs)
    if args.save_silver:
        shared.check_side_output(args.save_silver, [args.output], inputs)
    teachers = [udlite.load(teacher) for teacher in args.teacher]
    for file in files:  # a wrong name, encoding or column should cost no training
        if file != outputs.STANDARD and not is_stream(file):
            next(shared.read_items(args, [file]), None)

    labels = None if is_stream(args.output) else Path(f"{args.output}.labels")
    with ExitStack() as stack:
        output = stack.enter_context(model_file)
        corpus = args.save_silver and stack.enter_context(writing(args.save_silver))
        progress = stack.enter_context(Progress())
        result = self_train(
            args.gold,
            shared.read_items(args, files),
            dev=args.dev,
            test=args.test,
            teachers=teachers,
            settings=SilverSettings(**{f.name: vars(args)[f.name] for f in fields(SilverSettings)}),
            progress=progress.show,
            folder=labels,
            language=args.language,
            seed=args.seed,
            **lists,
            **changes,
        )
        write_model(result.model.model, result.model.card, output)
        if corpus:
            corpus.writelines(write(with_unique_ids([Batch(result.harvest.corpus())])))
    if labels:
        forget(labels)

    fates = ([fate, result.harvest.fates[fate]] for fate in FATES)
    rows = (
        [name, *(scores[metric].f1 for metric in SHOWN)] for name, scores in result.scores.items()
    )
    print(*tabulate(["Sentences", "Count"], fates), sep="\n")
    if result.scores:
        print("", *tabulate(["Dev", *SHOWN], rows), sep="\n")
    verdict = "" if result.best == AFTER else "self-training gave no better model; "
    logging.getLogger("udlite").info("%s%s holds the model '%s'", verdict, args.output, result.best)
