"""A model trained on silver trees and then gold ones, kept only if it is the better for it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import udlite
from udlite.corpus.settings import SilverSettings
from udlite.corpus.silver import Harvest, label
from udlite.corpus.treebanks import files_of, training_data
from udlite.document.table import join_tables
from udlite.errors import ModelError, UsageError
from udlite.evaluation.metrics import Annotation, Score, as_table
from udlite.formats import Item
from udlite.pipeline.options import STAGES, Options
from udlite.pipeline.stages import Pipeline

BEFORE, AFTER = "gold only", "silver and gold"


class Result(NamedTuple):
    models: dict[str, Pipeline]  # BEFORE, AFTER if there was any silver, and `teacher N`
    scores: dict[str, dict[str, Score]]  # of each, on dev from raw text
    harvest: Harvest

    @property
    def best(self) -> str:
        """The name of the model with the highest LAS; of equals, the first."""
        return max(self.scores, key=lambda name: self.scores[name]["LAS"].f1)

    @property
    def model(self) -> Pipeline:
        return self.models[self.best]


def self_train(
    treebanks: Sequence[Annotation],
    text: Iterable[Item],
    *,
    dev: Annotation | None = None,
    test: Sequence[Annotation] = (),
    teachers: Sequence[Pipeline] = (),
    settings: SilverSettings = SilverSettings(),  # noqa: B008 (frozen)
    progress: Callable[[str, float], None] = lambda step, done: None,
    **options: Any,
) -> Result:
    """`text` is what `formats.read` gives, and `options` go to `udlite.train`.

    With no teacher, the model of the gold data alone is one.
    """
    gold = training_data(treebanks)
    devs: Sequence[Annotation] = files_of(treebanks[:1], "dev") if dev is None else [dev]
    if not devs:
        raise UsageError("self-training needs dev data to tell the better model; give it --dev")
    if any("parse" not in teacher.stages for teacher in teachers):
        raise ModelError("a teacher needs a parser")
    dev = training_data(devs)
    others = [*test, *files_of(treebanks, "dev"), *files_of(treebanks, "test")]
    harvest = Harvest(gold, join_tables([dev, *map(as_table, others)]), settings)

    def train(name: str, **more: Any) -> Pipeline:
        return udlite.train(
            *treebanks, dev=dev, progress=lambda _, done: progress(name, done), **options, **more
        )

    models = {BEFORE: train(BEFORE)}
    if models[BEFORE].stages != STAGES:
        raise UsageError("self-training needs a treebank with both tags and trees")
    gather_silver(text, teachers, models[BEFORE], harvest, settings, progress)
    if harvest.n_words:
        # The tokenizer learns from gold data only, so it would come out the same.
        parts = ("tagger", "parser")
        models[AFTER] = train(AFTER, silver=harvest.silver(), base=models[BEFORE], parts=parts)
    models |= {f"teacher {n}": nlp for n, nlp in enumerate(teachers, 1) if nlp.stages == STAGES}
    scores = {name: udlite.evaluate_model(nlp, dev)["raw_text"] for name, nlp in models.items()}
    return Result(models, scores, harvest)


def gather_silver(
    text: Iterable[Item],
    teachers: Sequence[Pipeline],
    student: Pipeline,
    harvest: Harvest,
    settings: SilverSettings,
    progress: Callable[[str, float], None] = lambda step, done: None,
) -> None:
    """Label the text until the harvest is full."""
    tokenizer = next(nlp for nlp in (*teachers, student) if "tokenize" in nlp.stages)
    for batch in tokenizer.stream(text, Options("tokenize")):
        if batch.table.n_sentences:
            harvest.add(*label(batch.table, teachers, student))
        progress("labelling", min(harvest.n_words / settings.max_words, 1))
        if harvest.is_full:
            message = f"stopped reading at {harvest.n_words:,} words; --max-words allows more"
            logging.getLogger("udlite").info(message)
            return
