"""`udlite corpus annotate`."""

import argparse
import logging
from collections import Counter
from contextlib import closing

import udlite
from udlite import formats
from udlite.cli import streams
from udlite.cli.annotate import add_model_options, options_of
from udlite.cli.progress import Progress, duration
from udlite.formats.compression import CODECS
from udlite.formats.receipts import digest
from udlite.optional import import_optional
from udlite.pipeline.options import STAGES, Options, all_cores

logger = logging.getLogger("udlite")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="IN", help="folders or files; files may be compressed")
    add("-o", "--output", required=True, metavar="DIR", help="gets one file for each input")
    streams.add_writing_options(parser, "conllu")
    add("--compress", choices=CODECS, help="the outputs")
    add("--stage", choices=STAGES, default=Options.stage, help="the last to run; default: parse")
    add(
        "--scheduler",
        metavar="ADDRESS",
        help="of a Dask cluster; default: threads on this computer",
    )
    streams.add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from udlite.catalog import AUTO, model_path
    from udlite.corpus.annotation import ANNOTATED, FAILED, FATES, KEPT, Recipe, annotate_locally
    from udlite.corpus.planning import audit, plan_tasks

    if args.scheduler:
        import_optional("distributed", "--scheduler", "'dask[distributed]'")
    options = options_of(args, args.stage)
    nlp = udlite.load(args.model, lexicon=args.lexicon)
    model_files = [model_path(args.model), *filter(None, [args.lexicon])]
    format = args.output_format or "conllu"
    # `auto` reads the English file, but gives other results than `en` does.
    model = (*map(digest, model_files), *[AUTO] * (args.model == AUTO))
    streams.check_kept_columns(args, format)
    reading, kept = streams.reading(args), args.keep_columns
    recipe = Recipe(model, options, format, args.input_format, reading, kept, force=args.force)
    extension = formats.extension_of(format) + (f".{args.compress}" if args.compress else "")
    tasks = plan_tasks(args.inputs, args.output, extension, model_files)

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
            for task, fate, words, message in outcomes:
                tally.update(["files", fate])
                tally["bytes begun"] = 0
                if fate == ANNOTATED:
                    tally.update(words=words, bytes=task.size)
                else:
                    size -= task.size  # it says nothing of the time left
                if message:
                    logger.warning("%s", message)
                advance(0)
    for doubt in audit(tasks, format):
        logger.warning("%s", doubt)
    counts = [f"{tally[fate]:,} {fate}" for fate in FATES if tally[fate] or fate != KEPT]
    counts[0] += f" ({tally['words']:,} words in {duration(progress.seconds)})"
    logger.info("%s", ", ".join(counts))
    return 1 if tally[FAILED] else 0
