"""`udlite train`."""

from __future__ import annotations

import argparse
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udlite.cli.outputs import model_file
from udlite.cli.phrases import add_head_rules, head_rules_for
from udlite.cli.progress import Progress, duration
from udlite.errors import UsageError
from udlite.formats import PHRASE_FORMATS
from udlite.training.settings import Settings, describe_settings

if TYPE_CHECKING:
    from udlite.training.treebanks import Data, Treebank

logger = logging.getLogger("udlite")
FILES = {
    "dev": "a treebank to score on (default: the first folder's dev file)",
    "silver": "CoNLL-U made by a model, learnt before the gold data",
    "dictionary": "FORM and LEMMA on each line, perhaps with tags; or with UPOS, XPOS and FEATS",
    "vectors": "word vectors in word2vec or fastText .vec format",
    "classes": "your own word classes",
    "tokens": "abbreviations, clitics and contractions for the tokenizer, one on each line",
}
PASSED_ON = "seed", "base", "text", "language", "encoder"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = (
        argparse.RawDescriptionHelpFormatter,
        describe_settings(),
    )
    add = parser.add_argument
    add(
        "treebanks",
        nargs="+",
        metavar="TREEBANK",
        help="folders or files, the main one first",
    )
    add(
        "-o",
        "--output",
        metavar="MODEL",
        help="the model file (default: the treebank's name, here, if no file has it)",
    )
    add(
        "--from",
        dest="input_format",
        choices=("conllu", *PHRASE_FORMATS),
        help="the format of the treebanks and --dev (default: by extension, or else conllu)",
    )
    add("--encoding", default="utf-8", metavar="NAME", help="of the same files (default: utf-8)")
    add_head_rules(parser)
    for name, description in FILES.items():
        add(f"--{name}", metavar="FILE", help=description)
    add(
        "--text",
        action="append",
        metavar="PATH",
        help="raw text for the tokenizer: a file or a folder; may be repeated",
    )
    add("--language", metavar="CODE", help="such as de (default: from the treebank's file names)")
    add(
        "--encoder",
        metavar="NAME|FOLDER",
        help="make a strong model on this one, such as FacebookAI/xlm-roberta-base",
    )
    add("--seed", type=int, default=1, help="the same seed gives the same bytes (default: 1)")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a setting; see below",
    )
    add("--parts", default="tokenizer,tagger,parser", metavar="LIST", help="train only these")
    add("--base", metavar="MODEL", help="go on from this model, or from `teacher`")
    tuning = parser.add_mutually_exclusive_group()
    tuning.add_argument(
        "--search", type=int, metavar="N", help="try N random settings and keep the best on dev"
    )
    tuning.add_argument(
        "--folds", type=int, metavar="K", help="print K-fold cross-validation scores; make no model"
    )


def run(args: argparse.Namespace) -> None:
    from udlite.cli.tables import tabulate
    from udlite.store.file import write_model
    from udlite.training.run import train
    from udlite.training.treebanks import files_of
    from udlite.training.tuning import cross_validate, search

    if malformed := [change for change in args.set if "=" not in change]:
        raise UsageError(f"--set takes NAME=VALUE, not {malformed[0]!r}")
    changes = dict(change.split("=", 1) for change in args.set)
    options: dict[str, Any] = {name: getattr(args, name) for name in (*FILES, *PASSED_ON)}
    options |= {"parts": args.parts.split(","), **Settings.normalized(changes)}
    with Progress() as progress:
        options["progress"] = lambda part, done: progress.show(f"training the {part}", done)
        if args.folds is not None:
            treebanks, _ = _read_treebanks(args)
            folds = cross_validate(*treebanks, folds=args.folds, **options)
            rows = [(name, *spread) for name, spread in folds.items()]
            print(*tabulate(["Metric", "Pooled", "Mean", "Deviation"], rows), sep="\n")
            return
        output = args.output or f"{Path(os.path.abspath(args.treebanks[0])).stem}.udlite"
        inputs = [*args.treebanks, *files_of(args.treebanks), args.base, *(args.text or ())]
        inputs += (getattr(args, name) for name in (*FILES, "head_rules"))
        with model_file(output, inputs, is_default=not args.output) as file:
            treebanks, options["dev"] = _read_treebanks(args)
            if args.search is None:
                nlp = train(*treebanks, **options)
            else:
                nlp = search(*treebanks, trials=args.search, **options)
            write_model(nlp.model, nlp.card, file)
    logger.info("wrote %s after %s", output, duration(progress.seconds))
    if scores := nlp.card.get("scores", {}).get("dev"):
        logger.info(
            "dev scores %s", " ".join(f"{name} {value}," for name, value in scores.items())[:-1]
        )


def _read_treebanks(args: argparse.Namespace) -> tuple[list[Treebank], Data | None]:
    """Those to train on, and the data to score on, if any."""
    from udlite.training.treebanks import open_treebank, read_files

    with head_rules_for(args, filter(None, [*args.treebanks, args.dev])) as rules:
        reading = {"format": args.input_format, "encoding": args.encoding, "head_rules": rules}
        treebanks = [open_treebank(path, **reading) for path in args.treebanks]
        if args.dev:
            return treebanks, open_treebank(args.dev, **reading)
        return treebanks, read_files(treebanks[0].dev, **reading) if treebanks[0].dev else None
