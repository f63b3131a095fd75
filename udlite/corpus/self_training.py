"""A model trained on silver trees and then gold ones, kept only if it is the better for it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import udlite
from udlite.bundle import Model
from udlite.corpus.memory import Remembering
from udlite.corpus.pool import Pool
from udlite.corpus.settings import USUAL_FLAGS, SilverSettings
from udlite.corpus.silver import Harvest, Parse, label
from udlite.corpus.treebanks import files_of, training_data
from udlite.document.table import Table, join_tables
from udlite.document.views import Document
from udlite.errors import ModelError, UsageError
from udlite.evaluation.metrics import Annotation, Score, as_table
from udlite.evaluation.models import raw_text
from udlite.formats import Item
from udlite.formats.dictionary import read_dictionary
from udlite.pipeline.options import STAGES
from udlite.pipeline.stages import Pipeline
from udlite.tagger.given import predict_given
from udlite.tagger.vocabulary import KEY_MASK
from udlite.text.spelling import LOWER, spell
from udlite.text.strings import Strings
from udlite.training.card import credit_teachers
from udlite.training.fitting import Report

BEFORE, AFTER = "gold only", "silver and gold"
LABELLING = (0.25, 0.35), (0.05, 0.8)  # when it begins and ends: with fast teachers, and strong


class Result(NamedTuple):
    models: dict[str, Pipeline]  # BEFORE, AFTER if there was any silver, and `teacher N`
    scores: dict[str, dict[str, Score]]  # of each, on dev from raw text; none without dev
    harvest: Harvest

    @property
    def best(self) -> str:
        """The name of the fast model with the highest LAS; of equals, the first."""
        fast = [name for name in self.scores if not self.models[name].model.teacher]
        unscored = AFTER if AFTER in self.models else BEFORE
        return max(fast, key=lambda name: self.scores[name]["LAS"].f1, default=unscored)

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
    progress: Report = lambda step, done: None,
    folder: Path | None = None,
    **options: Any,
) -> Result:
    """`text` is what `formats.read` gives, and `options` go to `udlite.train`.

    With no teacher, the model of the gold data alone is one. A strong teacher's trees are kept in
    `folder`, where a later run finds them.
    """
    gold, is_strong = training_data(treebanks), any(nlp.model.teacher for nlp in teachers)
    devs: Sequence[Annotation] = files_of(treebanks[:1], "dev") if dev is None else [dev]
    if not devs and not is_strong:
        raise UsageError("self-training needs dev data to tell the better model; give it --dev")
    if any("parse" not in teacher.stages for teacher in teachers):
        raise ModelError("a teacher needs a parser")
    if settings.max_flags is None and not is_strong:
        settings = replace(settings, max_flags=USUAL_FLAGS)
    held_out = training_data(devs)
    others = [*test, *files_of(treebanks, "dev"), *files_of(treebanks, "test")]
    harvest = Harvest(gold, join_tables([held_out, *map(as_table, others)]), settings)
    if options.get("dictionary"):
        options["dictionary"] = read_dictionary(options["dictionary"])
    begin, end = LABELLING[is_strong]

    def train(name: str, start: float, stop: float, **more: Any) -> Pipeline:
        def report(_: str, done: float) -> None:
            progress(f"training on {name}", start + done * (stop - start))

        return udlite.train(
            *treebanks, dev=held_out if devs else None, progress=report, **options, **more
        )

    progress("reading", 0)
    pool = Pool(text, settings.max_words)
    models = {BEFORE: (student := train(BEFORE, 0, begin, text=pool.units))}
    if student.stages != STAGES:
        raise UsageError("self-training needs a treebank with both tags and trees")
    parsers = [parser_of(teacher, folder) for teacher in teachers]
    for table, done in pool.draw(student, harvest):
        labelled, agreement = label(table, parsers, parser_of(student))
        harvest.add(lemmatized(labelled, student) if is_strong else labelled, agreement)
        progress("labelling", begin + done * (end - begin))
    del pool
    if harvest.n_words:
        base = Pipeline(Model(tokenizer=student.model.tokenizer), student.card)
        models[AFTER] = train(
            AFTER, end, 1, silver=harvest.silver(), base=base, parts=("tagger", "parser")
        )
        credit_teachers(models[AFTER].card, [teacher.card for teacher in teachers])
    models |= {f"teacher {n}": nlp for n, nlp in enumerate(teachers, 1) if nlp.stages == STAGES}
    scores = {
        name: udlite.evaluate(held_out, nlp(raw_text(held_out)))
        for name, nlp in models.items()
        if devs
    }
    return Result(models, scores, harvest)


def parser_of(nlp: Pipeline, folder: Path | None = None) -> Parse:
    """A strong model leaves LEMMA and XPOS to the student, which has the dictionary."""
    teacher = nlp.model.teacher
    own = Pipeline(Model(teacher=teacher), nlp.card) if teacher else nlp

    def parse(table: Table) -> Table:
        return own.parse(Document.from_table(table)).table

    if teacher and folder:
        weights = b"".join(matrix.values.tobytes() for matrix in teacher.weights.values())
        return Remembering(parse, folder, hashlib.sha256(weights).hexdigest()[:12])
    return parse


def lemmatized(table: Table, nlp: Pipeline) -> Table:
    """With the LEMMA and XPOS that suit its UPOS and FEATS, where it lacks them.

    Where there is a lemma list, guesses are left to the next model, which learns from the rest.
    """
    tagger, spelling = nlp.model.tagger, spell(table.form, nlp.model.kinship)
    assert tagger
    cells, vocabulary = predict_given(tagger, table, spelling, True), tagger.lexicon.vocabulary
    if len(vocabulary.readings):
        is_listed = vocabulary.forms.rows(spelling.keys[spelling.types, LOWER] & KEY_MASK) >= 0
        is_guess = ~is_listed & ~tagger.knows(spelling)
        cells = cells._replace(
            lemma=cells.lemma.replace(is_guess, Strings.repeat("_", is_guess.sum()))
        )
    return table.filled(lemma=cells.lemma, xpos=cells.xpos)
