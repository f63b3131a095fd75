"""`udlite.train`: from treebanks to a pipeline."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from udlite import __version__, formats
from udlite.bundle import Model
from udlite.document.table import Table, join_tables
from udlite.document.variants import Variants
from udlite.errors import InputError, LimitError, UsageError
from udlite.evaluation.models import evaluate_model
from udlite.files import PathLike
from udlite.limits import MAX_RELATIONS, MAX_TAGS
from udlite.options import Options
from udlite.parser.train import calibrate, train_parser
from udlite.pipeline import Pipeline, load
from udlite.settings import Settings
from udlite.tagger.dictionary import read_dictionary
from udlite.tagger.train import train_tagger
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import NO_CLASSES, spell
from udlite.tokenizer.train import train_tokenizer
from udlite.training.classes import word_classes
from udlite.training.combine import capped, with_spacing, with_xpos_of
from udlite.training.treebanks import Data, Treebank, open_treebank, read_files

PARTS = ("tokenizer", "tagger", "parser")
TAGGER_SHARE = 0.12  # of the time that tagger and parser take; the tokenizer trains beside them
Report = Callable[[str, float], None]
logger = logging.getLogger("udlite")


def train(
    *treebanks: Data,
    dev: Data | None = None,
    seed: int = 1,
    parts: Sequence[str] = PARTS,
    base: Pipeline | PathLike | None = None,
    silver: Data | None = None,
    dictionary: PathLike | None = None,
    vectors: PathLike | None = None,
    classes: PathLike | None = None,
    text: PathLike | None = None,
    progress: Report | None = None,
    **changes: Any,
) -> Pipeline:
    """Train on UD folders, CoNLL-U files or Documents, of which the first is the main one.

    `base` supplies the parts that are not trained. `silver` holds trees made by a model, to be
    learnt before the gold ones. `text` is plain text, for treebanks without spacing marks.
    `progress` is told the current part and the share that is done. Other keywords are `Settings`.
    """
    settings, parts = (
        Settings(**Settings.normalized(changes)),
        [parts] if isinstance(parts, str) else list(parts),
    )
    if not treebanks or not parts or set(parts) - set(PARTS):
        raise UsageError(f"training needs a treebank, and parts among {', '.join(PARTS)}")
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise UsageError(f"the seed is a whole number from 0 to {2**32 - 1}, not {seed!r}")
    rng, *part_rngs = np.random.default_rng(seed).spawn(4)
    sources = [open_treebank(data) for data in treebanks]
    held_out = (
        open_treebank(dev).table
        if dev is not None
        else sources[0].dev and read_files(sources[0].dev)
    )
    tables = _combine(sources, "tokenizer" in parts, text, settings, rng)
    gold = join_tables(tables)
    extra = [] if silver is None else [with_xpos_of(gold, open_treebank(silver).table)]
    variants = Variants.of(join_tables([*extra, gold]), extra[0].n_sentences if extra else 0)
    parts = _trainable(
        variants.table.select(np.arange(variants.n_sentences)), parts, sources[0].name
    )

    base = load(base) if base is not None and not isinstance(base, Pipeline) else base
    model = base.model if base else Model(NO_CLASSES, None, None, None)
    cleared: dict[str, Any] = dict.fromkeys(parts)
    model = model._replace(**cleared)
    if model.tagger is None and model.parser is None:
        model = model._replace(classes=word_classes(vectors, classes, seed))
    elif vectors or classes:
        raise UsageError("new vectors or classes need both the tagger and the parser to be trained")
    listed = None if dictionary is None else read_dictionary(dictionary)

    gold_variants = Variants.of(gold) if extra else variants
    model = _fit(model, parts, gold_variants, variants, listed, settings, part_rngs, progress)
    card = _card(sources, tables, base if set(PARTS) - set(parts) else None, parts)
    card |= {"seed": seed, "settings": asdict(settings)}
    if extra:
        card["silver_words"] = extra[0].n_words
    if held_out and model.parser and "parser" in parts:
        spelling = spell(held_out.form, model.classes)
        tagged = model.tagger.tag(held_out, spelling) if model.tagger else held_out
        model = model._replace(parser=calibrate(model.parser, tagged, spelling, Options.beam))
    nlp = Pipeline(model, card)
    if held_out:
        card["scores"] = {"dev": summary(nlp, held_out)}
    return nlp


def summary(nlp: Pipeline, gold: Table) -> dict[str, Any]:
    """F1 in percent, from the earliest input that the model can take."""
    start, scores = next(iter(evaluate_model(nlp, gold).items()))
    return {"from": start.replace("_", " ")} | {
        name: round(100 * s.f1, 2) for name, s in scores.items()
    }


def _combine(
    sources: list[Treebank],
    needs_spacing: bool,
    text: PathLike | None,
    settings: Settings,
    rng: np.random.Generator,
) -> list[Table]:
    main = sources[0].table
    raw = "" if text is None else "".join(filter(None, formats.open_source(text).chunks))
    tables: list[Table] = []
    for source in sources:
        table = source.table
        if tables:
            table = with_xpos_of(
                main, capped(table, source.name, int(settings.extra_cap * main.n_words), rng)
            )
        tables.append(with_spacing(table, source.name, raw) if needs_spacing else table)
    return tables


def _trainable(table: Table, parts: list[str], name: str) -> list[str]:
    """The parts that the data can train. Says what is missing, and refuses what is past a limit."""
    for what, limit, columns in (
        ("tags (UPOS, XPOS and FEATS together)", MAX_TAGS, (table.upos, table.xpos, table.feats)),
        ("relations", MAX_RELATIONS, (table.deprel,)),
    ):
        firsts = distinct(hash_strings(*columns))[1]
        if len(firsts) > limit:
            line = (
                "" if table.line_numbers is None else f", line {table.line_numbers[firsts[limit]]}"
            )
            raise LimitError(f"{name}{line}: more than {limit:,} distinct {what}")
    missing = {
        "UPOS": table.upos.is_blank(),
        "LEMMA": table.lemma.is_blank() & ~table.form.is_blank(),
        "HEAD": table.head < 0,
    }
    for column, lacking in missing.items():
        if lacking.any():
            logger.info(
                "%s of %s words have no %s", f"{lacking.sum():,}", f"{table.n_words:,}", column
            )
    impossible = {"tagger": missing["UPOS"].all(), "parser": missing["HEAD"].all()}
    for part in parts:
        if impossible.get(part):
            logger.info("no %s will be trained", part)
    if not (possible := [part for part in parts if not impossible.get(part)]):
        raise InputError(f"{name} has no annotation from which to train a {' or '.join(parts)}")
    return possible


def _fit(
    model: Model,
    parts: list[str],
    gold: Variants,
    variants: Variants,
    dictionary: Table | None,
    settings: Settings,
    rngs: list[np.random.Generator],
    progress: Report | None,
) -> Model:
    stopped = threading.Event()

    def reporter(part: str, start: float, stop: float) -> Callable[[float], None]:
        def report(done: float) -> None:
            if stopped.is_set():
                raise CancelledError
            if progress and stop > start:
                progress(part, start + done * (stop - start))

        return report

    share = TAGGER_SHARE if "parser" in parts else 1.0
    with ThreadPoolExecutor(1) as pool:
        try:
            if "tokenizer" in parts:
                report = reporter("tokenizer", 0, parts == ["tokenizer"])
                tokenizer = pool.submit(train_tokenizer, gold, settings, rngs[0], report)
            tagged = variants.table
            if "parser" in parts and model.tagger:
                tagged = model.tagger.tag(tagged, spell(tagged.form, model.classes))
            if "tagger" in parts or ("parser" in parts and _is_learnt(tagged, variants)):
                report = reporter("tagger", 0, share)
                tagger, tagged = train_tagger(
                    variants, model.classes, dictionary, settings, rngs[1], report
                )
                model = model._replace(tagger=tagger) if "tagger" in parts else model
            if "parser" in parts:
                report = reporter("parser", share, 1)
                model = model._replace(
                    parser=train_parser(variants, tagged, model.classes, settings, rngs[2], report)
                )
            return model._replace(tokenizer=tokenizer.result()) if "tokenizer" in parts else model
        finally:
            stopped.set()


def _is_learnt(tagged: Table, variants: Variants) -> bool:
    """Whether these tags are nearly the gold ones, and so would teach the parser too much trust."""
    own, gold = (
        hash_strings(t.upos, t.xpos, t.feats)[: variants.n_words] for t in (tagged, variants.table)
    )
    return bool((own == gold).mean() > 0.97) and not variants.table.upos.is_blank().all()


def _card(
    sources: list[Treebank], tables: list[Table], base: Pipeline | None, parts: list[str]
) -> dict[str, Any]:
    data = [
        {
            "name": source.name,
            "sentences": table.n_sentences,
            "words": table.n_words,
            **source.credit,
        }
        for source, table in zip(sources, tables, strict=True)
    ]
    data += [entry for entry in (base.card.get("data", []) if base else []) if entry not in data]
    return {
        "name": Path(sources[0].name).stem,
        "language": sources[0].credit.get("language"),
        "licence": " and ".join(dict.fromkeys(entry.get("licence", "unknown") for entry in data)),
        "words": sum(table.n_words for table in tables),
        "data": data,
        "trained": parts,
        "udlite": __version__,
    }
