"""`udlite udpipe`: UDPipe 1's command line."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import udlite
from udlite import formats
from udlite.cli import outputs, streams
from udlite.cli.annotate import positive
from udlite.cli.progress import Progress
from udlite.errors import UdliteError, UsageError
from udlite.files import names_folder
from udlite.formats.source import Source
from udlite.pipeline.options import all_cores
from udlite.udpipe.request import INPUTS, OUTPUTS, Request

if TYPE_CHECKING:
    from udlite.document.table import Table

RUNNING = ("tokenizer", "tagger", "parser", "outfile", "jobs")
FLAGS_OF_MODE = {
    "train": ("tokenizer", "tagger", "parser", "heldout", "method"),
    "detokenize": ("outfile",),
    "accuracy": RUNNING,
    None: (*RUNNING, "input", "output", "immediate"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    def add(name: str, help: str, **details: object) -> None:
        action = parser.add_argument(f"--{name}", f"-{name}", help=help, **details)  # type: ignore[arg-type]
        action.option_strings = action.option_strings[:1]  # one dash works too, but is not listed

    def fail(message: str) -> NoReturn:
        raise UdliteError(f"{message} (see '{parser.prog} --help')")

    parser.error = fail  # type: ignore[method-assign]
    parser.usage = (
        "%(prog)s [options] MODEL [FILE ...]\n"
        "       %(prog)s --train [options] NEW_MODEL [FILE ...]\n"
        "       %(prog)s --detokenize [options] RAW_TEXT [FILE ...]"
    )
    parser.add_argument("model", metavar="MODEL", help="a name or path; none for conversions")
    parser.add_argument("files", metavar="FILE", nargs="*", default=[], help="default: stdin")
    for switch, stage in ("tokenize", "tokenizer"), ("tag", "tagger"), ("parse", "parser"):
        add(switch, f"run the {stage}", action="store_true")
        add(stage, "the same, with options such as a;b=1", metavar="OPTIONS")
    add("input", f"{', '.join(INPUTS)}; default: conllu", metavar="FORMAT[=OPTIONS]")
    add("output", f"{', '.join(OUTPUTS)}; default: conllu", metavar="FORMAT[=OPTIONS]")
    add("outfile", "{} stands for each input's base name", metavar="PATH")
    add("force", streams.FORCE, action="store_true")
    add("immediate", "accepted; udlite always streams", action="store_const", const=True)
    add("accuracy", "score the chosen stages against gold CoNLL-U", action="store_true")
    add("detokenize", "add SpaceAfter=No as the raw text suggests", action="store_true")
    add("train", "train a model", action="store_true")
    add("heldout", "development data for training", metavar="FILE")
    add("method", "accepted; udlite has one method", choices=["morphodita_parsito"])
    add("jobs", "threads; default: all cores", type=positive, metavar="N")
    add("encoding", "of the input; default: utf-8", default="utf-8", metavar="NAME")
    add("version", "show the version", action="version", version=f"udlite {udlite.__version__}")
    parser.add_argument("-help", action="help", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    try:
        _run(args)
    except UsageError as error:  # UDPipe exits with 1 on every error
        raise UdliteError(error) from None


def _run(args: argparse.Namespace) -> None:
    for switch, stage in ("tokenize", "tokenizer"), ("tag", "tagger"), ("parse", "parser"):
        if getattr(args, switch) and getattr(args, stage) is None:
            setattr(args, stage, "")
    modes = [mode for mode in FLAGS_OF_MODE if mode and getattr(args, mode)]
    mode = modes[0] if modes else None
    flags = dict.fromkeys(chain.from_iterable(FLAGS_OF_MODE.values()))
    given = [flag for flag in flags if getattr(args, flag) is not None]
    if mode == "accuracy" and {"input", "output"}.intersection(given):
        raise UsageError("--accuracy reads CoNLL-U and prints scores; drop --input and --output")
    _report(
        f"--{flag} has no effect {f'with --{mode}' if mode else 'without --train'}"
        for flag in (*modes[1:], *given)
        if flag not in FLAGS_OF_MODE[mode]
    )
    if mode == "train":
        _train(args)
        return
    if args.outfile and names_folder(args.outfile):
        raise UsageError(f"{args.outfile} is a folder; name its files, as with {{}}.conllu")
    jobs = outputs.plan_jobs(
        args.files, args.outfile, [args.model], args.output, args.force, lambda p: Path(p).stem
    )
    process = _detokenizer(args) if mode == "detokenize" else _annotator(args)
    for job in jobs:
        outputs.deliver(job, chain.from_iterable(map(process, job.inputs)))


def _annotator(args: argparse.Namespace) -> Callable[[str], Iterable[bytes]]:
    from udlite.udpipe.running import annotate, write

    request = Request.of(args.input, args.tokenizer, args.tagger, args.parser, args.output)
    _report(request.unused)
    nlp = udlite.load(args.model) if request.needs_model else None
    threads = args.jobs or all_cores()
    if not args.accuracy:
        return lambda path: write(request, annotate(request, _open(args, path), nlp, threads))
    if nlp is None:
        raise UsageError("--accuracy needs a stage to score: --tokenize, --tag or --parse")

    from udlite.udpipe.accuracy import report

    return lambda path: map(str.encode, report(request, _table(args, path), nlp, threads))


def _detokenizer(args: argparse.Namespace) -> Callable[[str], Iterable[bytes]]:
    from udlite.document.writer import write_conllu
    from udlite.training.detokenize import detokenize

    text = "".join(filter(None, formats.open_source(args.model, args.encoding).chunks))
    return lambda path: [write_conllu(detokenize(_table(args, path), text))]


def _train(args: argparse.Namespace) -> None:
    from udlite.document.table import join_tables
    from udlite.store.file import write_model
    from udlite.udpipe.training import training_arguments

    unused: list[str] = []
    arguments = training_arguments(args.tokenizer, args.tagger, args.parser, unused)
    _report(unused)
    files = [value for value in arguments.values() if isinstance(value, str)]
    # UDPipe's files are parts of one treebank, of which none is the main one.
    paths = args.files or [outputs.STANDARD]
    model_file = outputs.model_file(args.model, [*paths, *files, args.heldout])
    is_one_file = len(paths) == 1 and paths != [outputs.STANDARD] and args.encoding == "utf-8"
    treebank = paths[0] if is_one_file else join_tables([_table(args, path) for path in paths])
    with model_file as file, Progress() as progress:
        nlp = udlite.train(
            treebank,
            dev=_table(args, args.heldout) if args.heldout else None,
            progress=lambda part, done: progress.show(f"training the {part}", done),
            **arguments,
        )
        write_model(nlp.model, nlp.card | {"name": Path(args.model).stem}, file)


def _open(args: argparse.Namespace, path: str) -> Source:
    id = None if path == outputs.STANDARD else streams.input_id(path)
    source = formats.open_source(streams.input_file(path), args.encoding, id=id)
    return source._replace(chunks=_with_final_newline(source.chunks))


def _with_final_newline(chunks: Iterator[str | None]) -> Iterator[str | None]:
    last = "\n"
    for chunk in chunks:
        yield chunk
        last = chunk or last
    if not last.endswith("\n"):
        yield "\n"


def _table(args: argparse.Namespace, path: str) -> Table:
    from udlite.formats.conllu import read_whole

    return read_whole(formats.open_source(streams.input_file(path), args.encoding))


def _report(messages: Iterable[str]) -> None:
    for message in messages:
        logging.getLogger("udlite").warning("%s", message)
