"""udlite as a spaCy component: `spacy.blank("de").add_pipe("udlite")`.

spaCy imports this module for every pipeline that it makes, so the heavy imports come late.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise, tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

import udlite

_MODELS = {"nb": "no"}  # where spaCy's code for a language is not udlite's


@Language.factory(
    "udlite",
    default_config={"model": None, "keep_tokens": False, "jobs": 1},
    assigns=[
        *("token.lemma", "token.pos", "token.tag", "token.morph", "token.head", "token.dep"),
        *("token.is_sent_start", "doc.sents"),
    ],
    retokenizes=True,
)
def make(nlp: Language, name: str, model: str | None, keep_tokens: bool, jobs: int) -> Any:
    """`model` is a bundled name or a path; by default, the one for the pipeline's language."""
    from udlite.catalog import bundled_names
    from udlite.document.spacy_docs import noun_chunks

    language = _MODELS.get(str(nlp.lang), str(nlp.lang))
    if model is None and language not in bundled_names():
        raise udlite.ModelError(
            f"udlite has no model for {nlp.lang!r}; name one, as in "
            'add_pipe("udlite", config={"model": "en"})'
        )
    # On the vocabulary, so that copies of the documents have it too.
    nlp.vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    return Component(udlite.load(model or language), keep_tokens, jobs)


class Component:
    def __init__(self, pipeline: "udlite.Pipeline", keep_tokens: bool, jobs: int) -> None:
        self.pipeline, self._keeps_tokens, self._jobs = pipeline, keep_tokens, jobs
        self._stage = pipeline.stages[-1]

    def __call__(self, doc: Doc) -> Doc:
        return self._finish(doc, getattr(self.pipeline, self._stage)(self._input(doc)))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """udlite makes its own batches."""
        given, waiting = tee(docs)
        results = self.pipeline.pipe(map(self._input, given), self._jobs, stage=self._stage)
        return (self._finish(next(waiting), result) for result in results)

    def _input(self, doc: Doc) -> "str | udlite.Document":
        if not self._keeps_tokens:
            return doc.text
        words = [token for token in doc if not token.is_space]
        if doc.has_annotation("SENT_START"):
            starts = [sentence.start_char for sentence in doc.sents]
        else:
            starts = [sentence.start for sentence in self.pipeline.tokenize(doc.text).sentences]
        places = [word.idx for word in words]
        cuts = sorted({0, len(words), *(bisect_left(places, start) for start in starts)})
        return udlite.Document.from_words([w.text for w in words[a:b]] for a, b in pairwise(cuts))

    def _finish(self, doc: Doc, result: "udlite.Document") -> Doc:
        import numpy as np

        from udlite.document.spacy_docs import GAP, annotate, to_spacy

        table = result.table
        if self._keeps_tokens:
            is_word = doc.to_array("IS_SPACE") == 0
            annotate(doc, table, np.where(is_word, is_word.cumsum() - 1, GAP), is_word.nonzero()[0])
            return doc
        assert table.offsets is not None
        retokenized = to_spacy(result.text, table, table.offsets, doc.vocab, expand=False)
        _carry_over(doc, retokenized)
        return retokenized


def _carry_over(old: Doc, new: Doc) -> None:
    """What earlier components left on the document and on stretches of its text."""

    def moved(spans: Iterable[Span]) -> list[Span]:
        found = (
            new.char_span(s.start_char, s.end_char, s.label, s.kb_id, None, "expand", s.id)
            for s in spans
        )
        return [span for span in found if span is not None]

    new.cats, new.user_data, new._context = old.cats, old.user_data, old._context
    if old.has_annotation("ENT_IOB"):
        new.set_ents(filter_spans(moved(old.ents)))
    for name, group in old.spans.items():
        new.spans[name] = SpanGroup(new, name=name, attrs=group.attrs, spans=moved(group))
