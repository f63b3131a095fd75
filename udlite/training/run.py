"""`udlite.train`: from treebanks to a pipeline."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from udlite.bundle import PARTS, Model
from udlite.document.table import Table, join_tables
from udlite.errors import InputError, LimitError, UsageError
from udlite.files import PathLike
from udlite.formats.dictionary import NO_DICTIONARY, Dictionary, read_dictionary, read_tokens
from udlite.limits import MAX_RELATIONS, MAX_TAGS
from udlite.optional import import_teacher
from udlite.pipeline.options import Options
from udlite.pipeline.stages import Pipeline, load
from udlite.teacher.model import Teacher
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import spell
from udlite.training.card import new_card, summary
from udlite.training.classes import word_classes
from udlite.training.combine import combine, completed_by, conforming, with_spacing
from udlite.training.fitting import Materials, Report, fit
from udlite.training.kin import find_kin
from udlite.training.parser.calibration import calibrate
from udlite.training.raw import Text, read_text
from udlite.training.settings import Settings
from udlite.training.tokenizer.conventions import Sources
from udlite.training.treebanks import Data, open_treebank, read_files
from udlite.training.variants import Variants

TEXT_SAMPLE = 5_000_000  # characters of raw text that the tokenizer learns from
logger = logging.getLogger("udlite")


def train(
    *treebanks: Data,
    dev: Data | None = None,
    seed: int = 1,
    parts: Sequence[str] = PARTS,
    base: Pipeline | PathLike | None = None,
    encoder: PathLike | None = None,
    language: str | None = None,
    silver: Data | None = None,
    dictionary: Dictionary | PathLike | None = None,
    vectors: PathLike | None = None,
    classes: PathLike | None = None,
    text: Text | None = None,
    tokens: PathLike | None = None,
    progress: Report | None = None,
    **changes: Any,
) -> Pipeline:
    """Train on UD folders, CoNLL-U files or Documents, of which the first is the main one.

    The `parts` go on from those of `base`, which also supplies the others. An `encoder` makes a
    strong model. `silver` holds trees made by a model. `text` is raw text for the tokenizer.
    `progress` is told the current part and the share that is done. Other keywords are `Settings`.
    """
    settings = Settings(**Settings.normalized(changes))
    parts = [parts] if isinstance(parts, str) else list(parts)
    if not treebanks or not parts or set(parts) - set(PARTS):
        raise UsageError(f"training needs a treebank, and parts among {', '.join(PARTS)}")
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise UsageError(f"the seed is a whole number from 0 to {2**32 - 1}, not {seed!r}")
    base = base if base is None or isinstance(base, Pipeline) else load(base)
    model = base.model if base else Model()
    teacher = _teacher_to_train(model, encoder, parts, silver is not None)

    sources = [open_treebank(data) for data in treebanks]
    held_out = read_files(sources[0].dev) if dev is None else open_treebank(dev).table
    language = (
        language
        or sources[0].credit.get("language")
        or (base.card.get("language") if base else None)
    )
    sources = combine(sources, settings.extra_cap, np.random.default_rng(seed).spawn(1)[0])
    units = read_text(text, TEXT_SAMPLE) if text is not None and "tokenizer" in parts else []
    if "tokenizer" in parts:
        sources = [with_spacing(source, units) for source in sources]
    if model.tagger:
        sources = [
            s._replace(table=completed_by(model.tagger, model.kinship, s.table)) for s in sources
        ]
    gold = join_tables([source.table for source in sources])
    extra = [] if silver is None else [conforming(open_treebank(silver).table, gold)]
    table = join_tables([*extra, gold])
    parts = _trainable(table, parts, sources[0].name, model)
    if not isinstance(dictionary, Dictionary):
        dictionary = NO_DICTIONARY if dictionary is None else read_dictionary(dictionary)
    lemmas = dictionary.by_form() if "tokenizer" in parts else {}
    known = Sources(units, {} if tokens is None else read_tokens(tokens), lemmas, language)

    model = _usable_parts(model, parts, Settings.normalized(changes), bool(vectors or classes))
    if not (model.tagger or model.parser):
        model = model._replace(
            kinship=word_classes(vectors, classes, seed)._replace(characters=find_kin(gold))
        )
    n_silver_words = table.n_words - gold.n_words
    variants = Variants.of(table, table.n_sentences - gold.n_sentences, settings)
    del table, extra  # the variants hold a copy
    model = fit(
        model,
        parts,
        Materials(sources, variants, dictionary, known, teacher),
        settings,
        seed,
        progress,
    )
    if held_out.n_words and model.parser and "parser" in parts:
        spelling = spell(held_out.form, model.kinship)
        cells = (
            model.tagger.predict(spelling, held_out.bounds)
            if model.tagger
            else held_out.morphology()
        )
        model = model._replace(
            parser=calibrate(model.parser, held_out.with_morphology(cells), spelling, Options.beam)
        )

    card = new_card(sources, base, parts) | {"language": language, "seed": seed}
    if model.teacher:
        card["encoder"] = model.teacher.encoder
    if n_silver_words:
        card["silver_words"] = n_silver_words
    nlp = Pipeline(model, card | {"settings": asdict(settings)})
    if held_out.n_words:
        nlp.card["scores"] = {"dev": summary(nlp, held_out)}
    return nlp


def _usable_parts(
    base: Model, parts: list[str], changes: dict[str, Any], has_classes: bool
) -> Model:
    """The base, less the parts that cannot go on because their shape is to change."""
    causes = {
        name.partition("_")[0]: name
        for name in changes
        if name.endswith(("width", "layers", "size"))
    }
    if has_classes and (base.tagger or base.parser):
        if not {"tagger", "parser"} <= set(parts):
            raise UsageError(
                "new vectors or classes need both the tagger and the parser to be trained"
            )
        causes |= dict.fromkeys(("tagger", "parser"), "new word classes")
    dropped: dict[str, Any] = {
        part: None for part in parts if part in causes and getattr(base, part)
    }
    for part in dropped:
        logger.warning("with %s, the %s starts afresh, not from the base's", causes[part], part)
    return base._replace(**dropped)


def _teacher_to_train(
    base: Model, encoder: PathLike | None, parts: list[str], has_silver: bool
) -> Teacher | str | None:
    """What a strong model starts from: the base's teacher, or an encoder's name or folder."""
    name = encoder and (os.path.abspath(encoder) if os.path.isdir(encoder) else os.fspath(encoder))
    start = base.teacher._replace(encoder=name or base.teacher.encoder) if base.teacher else name
    if start and "parser" not in parts and (name or base.is_multilingual):
        raise UsageError("a strong model's teacher is its parser, so that must be among the parts")
    if start and "parser" in parts:
        if has_silver:
            raise UsageError(
                "a strong model learns from gold data alone; leave out the silver data"
            )
        import_teacher()
    return start or None


def _trainable(table: Table, parts: list[str], name: str, base: Model) -> list[str]:
    """The parts that the data can train. Says what is missing, and refuses what is past a limit."""
    for what, limit, columns in (
        ("tags (UPOS, XPOS and FEATS together)", MAX_TAGS, (table.upos, table.xpos, table.feats)),
        ("relations", MAX_RELATIONS, (table.deprel,)),
    ):
        firsts, lines = distinct(hash_strings(*columns))[1], table.line_numbers
        if len(firsts) > limit:
            place = name if lines is None else f"{name}, line {lines[firsts[limit]]}"
            raise LimitError(f"{place}: more than {limit:,} distinct {what}")
    # XPOS alone trains a tagger, but would make one that knows UPOS unlearn it.
    knows_upos = base.tagger and not base.tagger.tagset.upos.is_blank().all()
    tag = "XPOS" if table.upos.is_blank().all() and not knows_upos else "UPOS"
    missing = {
        "UPOS": table.upos.is_blank(),
        tag: getattr(table, tag.lower()).is_blank(),
        "LEMMA": table.lemma.is_blank() & ~table.form.is_blank(),
        "HEAD": table.head < 0,
    }
    for column, lacking in missing.items():
        if lacking.any():
            logger.info("%s words have no %s", f"{lacking.sum():,} of {table.n_words:,}", column)
    impossible = {"tagger": missing[tag].all(), "parser": missing["HEAD"].all()}
    for part in parts:
        if impossible.get(part):
            logger.info("no %s will be trained", part)
    if not (possible := [part for part in parts if not impossible.get(part)]):
        raise InputError(f"{name} has no annotation from which to train a {' or '.join(parts)}")
    return possible
