"""Tag and parse a table of words."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from udlite.bundle import PARTS, Model
from udlite.document.changes import clear_stale
from udlite.document.spacing import with_attribute
from udlite.document.table import Table
from udlite.document.trees import per_sentence
from udlite.errors import ModelError
from udlite.grammar.given import NOTHING_GIVEN, given_arcs
from udlite.kernels.arrays import Floats, owners
from udlite.optional import import_teacher
from udlite.parser.network import ARCS, CONFIDENCE
from udlite.pipeline.options import STAGES, FileOptions, Options
from udlite.tagger.given import predict_given
from udlite.text.hashing import hash_strings
from udlite.text.spelling import Spelling, spell
from udlite.text.strings import Strings

if TYPE_CHECKING:
    from udlite.teacher.predict import Predictor

_PART_FOR = dict(zip(STAGES, PARTS, strict=True))
INPUT = "the input"
_NO_SCORES = np.zeros(0, np.float32)
_HUNDREDTHS = Strings.of(f"{n / 100:.2f}" for n in range(101))


class Annotator:
    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def stages(self) -> tuple[str, ...]:
        taught = ("tag", "parse") if self.model.teacher else ()
        return tuple(
            s for s in STAGES if getattr(self.model, _PART_FOR[s]) is not None or s in taught
        )

    def part(self, stage: str) -> Any:
        if stage not in self.stages:
            raise ModelError(
                f"this model has no {_PART_FOR[stage]}; it can only {' and '.join(self.stages)}"
            )
        return getattr(self.model, _PART_FOR[stage])

    def annotate(self, table: Table, options: Options, is_new: bool = False) -> Table:
        """A new table has come from the tokenizer, so it holds nothing but forms."""
        if options.stage == "tokenize":
            return table
        self.part(options.stage)
        result = self._predict(table, options, is_new)[0]
        if options.stage == "tag":
            return result
        if not is_new:
            result = clear_stale(table, result)
        if options.confidence and result.confidence is not None:
            values = _HUNDREDTHS.take(
                np.rint(result.confidence * 100).astype(np.int64).clip(0, 100)
            )
            result = result._replace(misc=with_attribute(result.misc, "Confidence", values))
        return result

    def score(self, beam: int, table: Table) -> Floats:
        """The log-probability of each new sentence's tree."""
        self.part("parse")
        return self._predict(table, FileOptions(beam=beam), is_new=True)[1]

    def _predict(self, table: Table, options: Options, is_new: bool) -> tuple[Table, Floats]:
        model, fill = self.model, options.fill and not is_new
        spelling = spell(table.form, model.kinship, is_composed=is_new)
        if model.teacher:
            return self._teach(table, spelling, options)
        if model.tagger and (is_new or (not fill and (options.stage == "tag" or _is_bare(table)))):
            table = table.with_morphology(model.tagger.predict(spelling, table.bounds))
        elif model.tagger and fill:
            table = table.filled(**predict_given(model.tagger, table, spelling)._asdict())
        elif model.tagger:
            table = self._complete_tags(table, spelling)
        if options.stage == "tag" or not model.parser:
            return table, _NO_SCORES
        given = given_arcs(table, model.parser.grammar.relations, INPUT) if fill else NOTHING_GIVEN
        detail = ARCS if is_new and not options.needs_confidence else CONFIDENCE
        trees = model.parser.predict(table, spelling, options.beam, given, detail)
        deprel = model.parser.relations.take(trees.relations)
        if detail == ARCS:
            return table._replace(head=trees.heads, deprel=deprel), trees.scores
        return _with_trees(table, trees.heads, deprel, trees.confidence, fill), trees.scores

    def _complete_tags(self, table: Table, spelling: Spelling) -> Table:
        """Fill in what the parser would miss, to suit what is given.

        Many words rightly have no XPOS or FEATS. So where UPOS and LEMMA are given, these are
        filled only if the whole sentence lacks them, and the tagger would not have left it so.
        """
        tagger, sentence_of = self.part("tag"), owners(table.bounds)
        is_bare = table.upos.is_blank()
        if tagger.lemmatizer:
            is_bare |= table.lemma.is_blank() & ~table.form.is_blank()
        missing = {"upos": is_bare, "lemma": is_bare}
        for name in "xpos", "feats":
            is_lacking = per_sentence(table, ~getattr(table, name).is_blank()) == 0
            is_used = not getattr(tagger.tagset, name).is_blank().all()
            missing[name] = is_bare | (is_lacking & is_used)[sentence_of]
        sentences = np.unique(sentence_of[missing["xpos"] | missing["feats"]])
        if not len(sentences):
            return table
        part, words = table.select(sentences), table.words_of(sentences)
        part = part._replace(deprel=Strings.repeat("_", len(words)))
        spelling = spelling._replace(types=spelling.types[words])
        cells, own = predict_given(tagger, part, spelling), tagger.predict(spelling, part.bounds)
        differs = hash_strings(*own) != hash_strings(*part.morphology())
        is_open = (per_sentence(part, differs) > 0)[owners(part.bounds)]
        columns: dict[str, Any] = {}
        for name, predicted in cells._asdict().items():
            rows = np.flatnonzero(
                (missing[name] & getattr(table, name).is_blank())[words] & is_open
            )
            columns[name] = getattr(table, name).replace(words[rows], predicted.take(rows))
        return table._replace(**columns)

    @cached_property
    def _predictor(self) -> "Predictor":
        import_teacher()
        from udlite.teacher.predict import Predictor

        assert self.model.teacher
        return Predictor(self.model.teacher)

    def _teach(self, table: Table, spelling: Spelling, options: Options) -> tuple[Table, Floats]:
        """The teacher gives UPOS, FEATS and the tree; the tagger then gives what suits those."""
        blank, is_parsing = Strings.repeat("_", table.n_words), options.stage == "parse"
        known = table if options.fill else table._replace(deprel=blank)
        if not options.fill and not is_parsing:
            known = known._replace(lemma=blank, upos=blank, xpos=blank, feats=blank)
        is_constrained = options.fill and is_parsing
        given = (
            given_arcs(table, self._predictor.relations, INPUT) if is_constrained else NOTHING_GIVEN
        )
        found = self._predictor.predict(known, given)
        is_analysed = ~known.upos.is_blank() & ~known.lemma.is_blank() & (not options.fill)
        feats = found.feats.replace(is_analysed, known.feats.take(is_analysed.nonzero()[0]))
        known = known.filled(upos=found.upos, feats=feats)
        if self.model.tagger:
            cells = predict_given(self.model.tagger, known, spelling, has_feats=True)
            known = known.filled(lemma=cells.lemma, xpos=cells.xpos)
        table = table.with_morphology(known.morphology())
        if is_parsing:
            table = _with_trees(table, found.heads, found.deprel, found.confidence, options.fill)
        return table, found.scores


def _with_trees(table: Table, heads: Any, deprel: Strings, confidence: Floats, fill: bool) -> Table:
    if fill:
        deprel = table.filled(deprel=deprel).deprel
        confidence = np.where(table.head < 0, confidence, np.float32(1))
    return table._replace(head=heads, deprel=deprel, confidence=confidence)


def _is_bare(table: Table) -> bool:
    return all(column.is_blank().all() for column in table.morphology())
