"""Train the parts of a model: the tokenizer on one thread, tagger and then parser on another."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np

from udlite.bundle import Model
from udlite.document.table import Table
from udlite.text.hashing import hash_strings
from udlite.text.spelling import spell
from udlite.training.parser.train import train_parser
from udlite.training.settings import Settings
from udlite.training.tagger.train import train_tagger
from udlite.training.tokenizer.train import train_tokenizer
from udlite.training.variants import Variants

Report = Callable[[str, float], None]
TAGGER_SHARE = 0.12  # of the time that tagger and parser take
LEARNT = 0.97  # a tagger that gets this share right has seen the data


def fit(
    model: Model,
    parts: list[str],
    gold: Table,
    variants: Variants,  # of silver and gold
    dictionary: Table | None,
    settings: Settings,
    rngs: list[np.random.Generator],
    progress: Report | None,
) -> Model:
    """Fill in the model's `parts`."""
    stopped = threading.Event()

    def reporter(part: str, start: float, stop: float) -> Callable[[float], None]:
        def report(done: float) -> None:
            if stopped.is_set():
                raise CancelledError
            if progress and stop > start:
                progress(part, start + done * (stop - start))

        return report

    share, classes, tagged = (
        TAGGER_SHARE if "parser" in parts else 1.0,
        model.classes,
        variants.table,
    )
    with ThreadPoolExecutor(1) as pool:
        try:
            if "tokenizer" in parts:
                report = reporter("tokenizer", 0, parts == ["tokenizer"])
                own = Variants.of(gold) if variants.silver else variants
                tokenizer = pool.submit(train_tokenizer, own, settings, rngs[0], report)
            if "parser" in parts and model.tagger:
                tagged = model.tagger.tag(tagged, spell(tagged.form, classes))
            if "tagger" in parts or ("parser" in parts and _is_learnt(tagged, variants)):
                report = reporter("tagger", 0, share)
                tagger, tagged = train_tagger(
                    variants, classes, dictionary, settings, rngs[1], report
                )
                model = model._replace(tagger=tagger) if "tagger" in parts else model
            if "parser" in parts:
                report = reporter("parser", share, 1)
                parser = train_parser(variants, tagged, classes, settings, rngs[2], report)
                model = model._replace(parser=parser)
            return model._replace(tokenizer=tokenizer.result()) if "tokenizer" in parts else model
        finally:
            stopped.set()


def _is_learnt(tagged: Table, variants: Variants) -> bool:
    """Whether these tags are nearly the gold ones, and so would teach the parser too much trust."""
    own, gold = (hash_strings(t.upos, t.xpos, t.feats) for t in (tagged, variants.table))
    share = (own == gold)[: variants.n_words].mean()
    return bool(share > LEARNT) and not variants.table.upos.is_blank().all()
