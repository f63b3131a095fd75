"""`udlite.train`: from treebanks to a pipeline."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from udlite import formats
from udlite.bundle import Model
from udlite.document.table import Table, join_tables
from udlite.errors import InputError, LimitError, UsageError
from udlite.files import PathLike
from udlite.formats.dictionary import read_dictionary
from udlite.limits import MAX_RELATIONS, MAX_TAGS
from udlite.pipeline.options import Options
from udlite.pipeline.stages import Pipeline, load
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import NO_CLASSES, spell
from udlite.training.card import new_card, summary
from udlite.training.classes import word_classes
from udlite.training.combine import combine, with_spacing, with_xpos_of
from udlite.training.fitting import Report, fit
from udlite.training.parser.train import calibrate
from udlite.training.settings import Settings
from udlite.training.treebanks import Data, open_treebank, read_files
from udlite.training.variants import Variants

PARTS = ("tokenizer", "tagger", "parser")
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
    settings = Settings(**Settings.normalized(changes))
    parts = [parts] if isinstance(parts, str) else list(parts)
    if not treebanks or not parts or set(parts) - set(PARTS):
        raise UsageError(f"training needs a treebank, and parts among {', '.join(PARTS)}")
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise UsageError(f"the seed is a whole number from 0 to {2**32 - 1}, not {seed!r}")
    rng, *part_rngs = np.random.default_rng(seed).spawn(4)

    sources = [open_treebank(data) for data in treebanks]
    held_out = read_files(sources[0].dev) if dev is None else open_treebank(dev).table
    sources = combine(sources, settings.extra_cap, rng)
    if "tokenizer" in parts:
        raw = "" if text is None else "".join(filter(None, formats.open_source(text).chunks))
        sources = [with_spacing(source, raw) for source in sources]
    gold = join_tables([source.table for source in sources])
    extra = [] if silver is None else [with_xpos_of(gold, open_treebank(silver).table)]
    table = join_tables([*extra, gold])
    parts = _trainable(table, parts, sources[0].name)
    listed = None if dictionary is None else read_dictionary(dictionary)

    base = base if base is None or isinstance(base, Pipeline) else load(base)
    cleared: dict[str, Any] = dict.fromkeys(parts)
    model = base.model._replace(**cleared) if base else Model(NO_CLASSES, None, None, None)
    if model.tagger is None and model.parser is None:
        model = model._replace(classes=word_classes(vectors, classes, seed))
    elif vectors or classes:
        raise UsageError("new vectors or classes need both the tagger and the parser to be trained")

    variants = Variants.of(table, table.n_sentences - gold.n_sentences)
    model = fit(model, parts, gold, variants, listed, settings, part_rngs, progress)
    if held_out.n_words and model.parser and "parser" in parts:
        spelling = spell(held_out.form, model.classes)
        tagged = model.tagger.tag(held_out, spelling) if model.tagger else held_out
        model = model._replace(parser=calibrate(model.parser, tagged, spelling, Options.beam))

    card = new_card(sources, base if set(PARTS) - set(parts) else None, parts)
    nlp = Pipeline(model, card | {"seed": seed, "settings": asdict(settings)})
    if extra:
        nlp.card["silver_words"] = extra[0].n_words
    if held_out.n_words:
        nlp.card["scores"] = {"dev": summary(nlp, held_out)}
    return nlp


def _trainable(table: Table, parts: list[str], name: str) -> list[str]:
    """The parts that the data can train. Says what is missing, and refuses what is past a limit."""
    for what, limit, columns in (
        ("tags (UPOS, XPOS and FEATS together)", MAX_TAGS, (table.upos, table.xpos, table.feats)),
        ("relations", MAX_RELATIONS, (table.deprel,)),
    ):
        firsts, lines = distinct(hash_strings(*columns))[1], table.line_numbers
        if len(firsts) > limit:
            place = name if lines is None else f"{name}, line {lines[firsts[limit]]}"
            raise LimitError(f"{place}: more than {limit:,} distinct {what}")
    missing = {
        "UPOS": table.upos.is_blank(),
        "LEMMA": table.lemma.is_blank() & ~table.form.is_blank(),
        "HEAD": table.head < 0,
    }
    for column, lacking in missing.items():
        if lacking.any():
            logger.info("%s words have no %s", f"{lacking.sum():,} of {table.n_words:,}", column)
    impossible = {"tagger": missing["UPOS"].all(), "parser": missing["HEAD"].all()}
    for part in parts:
        if impossible.get(part):
            logger.info("no %s will be trained", part)
    if not (possible := [part for part in parts if not impossible.get(part)]):
        raise InputError(f"{name} has no annotation from which to train a {' or '.join(parts)}")
    return possible
