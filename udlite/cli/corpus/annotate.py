"""`udlite corpus annotate`."""

import argparse
import logging
from collections import Counter
from contextlib import closing

import udlite
from udlite import formats
from udlite.cli import streams
from udlite.cli.annotate import add_model_options, all_cores
from udlite.cli.corpus import shared
from udlite.cli.progress import Progress, duration
from udlite.optional import import_optional
from udlite.pipeline.options import STAGES, Options

logger = logging.getLogger("udlite")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="IN", help="folders or files; files may be .gz, .bz2, .xz")
    add("-o", "--output", required=True, metavar="DIR", help="gets one file for each input")
    shared.add_output_format(parser, "conllu")
    add("--compress", choices=("gz", "bz2", "xz"), help="the outputs")
    add("--stage", choices=STAGES, default=Options.stage, help="the last to run; default: parse")
    add(
        "--scheduler",
        metavar="ADDRESS",
        help="of a Dask cluster; default: threads on this computer",
    )
    streams.add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from udlite.catalog import model_path
    from udlite.corpus.annotation import Recipe, annotate_locally, digest, plan

    if args.scheduler:
        import_optional("distributed", "--scheduler", "'dask[distributed]'")
    options = Options(args.stage, args.beam, args.joint, args.ranges, args.confidence)
    nlp = udlite.load(args.model, lexicon=args.lexicon)
    model_files = [model_path(args.model), *filter(None, [args.lexicon])]
    format = args.output_format or "conllu"
    model = tuple(map(digest, model_files))
    recipe = Recipe(model, options, format, args.input_format, shared.reading(args))
    extension = formats.extension_of(format) + (f".{args.compress}" if args.compress else "")
    tasks = plan(args.inputs, args.output, extension, model_files)

    tally: Counter[str] = Counter()
    size = sum(task.size for task in tasks)
    with Progress() as progress:

        def advance(n_bytes: int) -> None:
            tally["bytes begun"] += n_bytes
            done = (tally["bytes"] + tally["bytes begun"]) / max(size, 1)
            progress.show(f"{tally['files']:,} of {len(tasks):,} files", min(done, 1))

        if args.scheduler:
            from udlite.corpus.cluster import annotate_on_cluster

            outcomes = annotate_on_cluster(nlp, recipe, tasks, args.scheduler)
        else:
            outcomes = annotate_locally(nlp, recipe, tasks, args.jobs or all_cores(), advance)
        with closing(outcomes):
            for task, words, was_done, error in outcomes:
                tally["files"] += 1
                tally["bytes begun"] = 0
                if error or was_done:
                    tally["failed" if error else "up to date"] += 1
                    size -= task.size  # it says nothing of the time left
                else:
                    tally.update(annotated=1, words=words, bytes=task.size)
                if error:
                    logger.error("%s", error)
                advance(0)
    logger.info(
        f"{tally['annotated']:,} annotated ({tally['words']:,} words in "
        f"{duration(progress.seconds)}), {tally['up to date']:,} up to date, "
        f"{tally['failed']:,} failed"
    )
    return 1 if tally["failed"] else 0
