"""Train the parts of a model: the tokenizer on one thread, tagger and then parser on another."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from udlite.bundle import Model
from udlite.document.table import Morphology, Table
from udlite.formats.dictionary import Dictionary
from udlite.teacher.model import Teacher
from udlite.text.hashing import hash_strings
from udlite.text.spelling import spell
from udlite.training.parser.train import train_parser
from udlite.training.settings import Settings
from udlite.training.strong import train_strong
from udlite.training.tagger.train import train_tagger
from udlite.training.tokenizer.conventions import Sources
from udlite.training.tokenizer.train import train_tokenizer
from udlite.training.treebanks import Treebank
from udlite.training.variants import Variants

Report = Callable[[str, float], None]
TAGGER_SHARE = 0.12  # of the time that tagger and parser take
LEARNT = 0.97  # a tagger that gets this share right has seen the data


class Materials(NamedTuple):
    treebanks: list[Treebank]
    variants: Variants  # of silver and gold
    dictionary: Dictionary
    sources: Sources
    teacher: Teacher | str | None  # what a strong model starts from


def fit(
    base: Model,
    parts: Sequence[str],
    materials: Materials,
    settings: Settings,
    seed: int,
    progress: Report | None,
) -> Model:
    """Train the `parts`, going on from those of the base."""
    stopped, rngs = threading.Event(), np.random.default_rng(seed).spawn(4)[1:]

    def reporter(part: str, start: float, stop: float) -> Callable[[float], None]:
        def report(done: float) -> None:
            if stopped.is_set():
                raise CancelledError
            if progress and stop > start:
                progress(part, start + done * (stop - start))

        return report

    treebanks, variants, dictionary, sources, teacher = materials
    model, share = base, TAGGER_SHARE if "parser" in parts else 1.0
    needs_tags, tagged = "parser" in parts and not teacher, variants.table.morphology()
    with ThreadPoolExecutor(1) as pool:
        try:
            if "tokenizer" in parts:
                report = reporter("tokenizer", 0, len(parts) == 1)
                arguments = variants.gold(), sources, base.tokenizer, settings, rngs[0], report
                tokenizer = pool.submit(train_tokenizer, *arguments)
            if needs_tags and base.tagger and "tagger" not in parts:
                table = variants.table
                tagged = base.tagger.predict(spell(table.form, base.kinship), table.bounds)
            if "tagger" in parts or (needs_tags and _is_learnt(tagged, variants)):
                old, report = (
                    base.tagger if "tagger" in parts else None,
                    reporter("tagger", 0, share),
                )
                tagger, tagged = train_tagger(
                    variants, base.kinship, dictionary, old, settings, rngs[1], report
                )
                model = model._replace(tagger=tagger) if "tagger" in parts else model
            report = reporter("parser", share, 1)
            if "parser" in parts and teacher:
                trained = train_strong(
                    treebanks, sources.language or "und", teacher, settings, seed, report
                )
                model = model._replace(parser=None, teacher=trained)
            elif "parser" in parts:
                parser = train_parser(
                    variants, tagged, base.kinship, base.parser, settings, rngs[2], report
                )
                model = model._replace(parser=parser)
            return model._replace(tokenizer=tokenizer.result()) if "tokenizer" in parts else model
        finally:
            stopped.set()


def _is_learnt(tagged: Morphology, variants: Variants) -> bool:
    """Whether these tags are nearly the gold ones, and so would teach the parser too much trust."""
    columns: tuple[Morphology | Table, ...] = tagged, variants.table
    own, gold = (hash_strings(t.upos, t.xpos, t.feats) for t in columns)
    share = (own == gold)[variants.n_silver_words : variants.n_words].mean()
    has_tags = not (variants.table.upos.is_blank() & variants.table.xpos.is_blank()).all()
    return bool(share > LEARNT) and has_tags
