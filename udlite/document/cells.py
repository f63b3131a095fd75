"""A table's columns as Python lists, each made in one go when it is first read."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from udlite.document.phrases import noun_phrases
from udlite.document.spacing import character_bounds, spacing, spell_out, word_spans
from udlite.document.table import NO_HEAD, Table, Tokens
from udlite.kernels.arrays import Ints, owners
from udlite.text.strings import Strings


class Rebuilt(NamedTuple):
    """The text that the spacing marks describe."""

    text: str
    sentences: Ints  # where each starts, with the gap before it, and where the last ends
    words: Ints  # (words, 2)


def _optional(column: Strings) -> list[str | None]:
    return [None if cell == "_" else cell for cell in column.tolist()]


class Cells:
    def __init__(self, table: Table, documents: Sequence[int] = ()) -> None:
        """`documents` are the sentences at which rebuilt offsets count from 0 again."""
        self.table, self._documents = table, documents
        self.bounds: list[int] = table.bounds.tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self.table, self._documents)

    def comment(self, sentence: int, name: str) -> str | None:
        match = re.search(rf"^# *{name} *= *(.*)", self.table.comments.item(sentence), re.MULTILINE)
        return match[1].rstrip() if match else None

    def sentence_text(self, sentence: int) -> str:
        return self.comment(sentence, "text") or "".join(
            self.token_form[token] + (spacing(self.token_misc[token])[2] and " ")
            for token in range(*self.sentence_tokens[sentence : sentence + 2])
        ).removesuffix(" ")

    @cached_property
    def ids(self) -> list[int]:
        return self.table.ids().tolist()

    @cached_property
    def sentence_of(self) -> list[int]:
        return owners(self.table.bounds).tolist()

    @cached_property
    def form(self) -> list[str]:
        return self.table.form.tolist()

    @cached_property
    def lemma(self) -> list[str | None]:
        lemmas = _optional(self.table.lemma)
        if None in lemmas:  # an underscore is its own lemma
            pairs = zip(lemmas, self.form, strict=True)
            return [lemma or (form if form == "_" else None) for lemma, form in pairs]
        return lemmas

    @cached_property
    def upos(self) -> list[str | None]:
        return _optional(self.table.upos)

    @cached_property
    def xpos(self) -> list[str | None]:
        return _optional(self.table.xpos)

    @cached_property
    def feats(self) -> list[str]:
        return self.table.feats.tolist()

    @cached_property
    def head(self) -> list[int | None]:
        return [None if head == NO_HEAD else head for head in self.table.head.tolist()]

    @cached_property
    def deprel(self) -> list[str | None]:
        return _optional(self.table.deprel)

    @cached_property
    def misc(self) -> list[str]:
        return self.table.misc.tolist()

    @cached_property
    def confidence(self) -> list[float | None]:
        confidence = self.table.confidence
        return [None] * self.table.n_words if confidence is None else confidence.tolist()

    def children(self, row: int) -> list[int]:
        rows, bounds = self._families
        return rows[bounds[row] : bounds[row + 1]]

    @cached_property
    def _families(self) -> tuple[list[int], list[int]]:
        """The rows in order of their parents. A list for each would busy the garbage collector."""
        parents = self.table.parents()
        counts = np.bincount(parents + 1, minlength=len(parents) + 1)
        return parents.argsort(kind="stable").tolist(), counts.cumsum().tolist()

    @cached_property
    def starts(self) -> list[int]:
        return self.offsets[:, 0].tolist()

    @cached_property
    def ends(self) -> list[int]:
        return self.offsets[:, 1].tolist()

    @cached_property
    def token_bounds(self) -> list[int]:
        return self._tokens.bounds.tolist()

    @cached_property
    def token_form(self) -> list[str]:
        return self._tokens.form.tolist()

    @cached_property
    def token_misc(self) -> list[str]:
        return self._tokens.misc.tolist()

    @cached_property
    def sentence_tokens(self) -> list[int]:
        """Each sentence's first token, and the number of tokens."""
        return self._tokens.bounds.searchsorted(self.table.bounds).tolist()

    @cached_property
    def noun_phrases(self) -> Ints:
        table = self.table
        return noun_phrases(table.parents(), table.form, table.upos, table.deprel).T.copy()

    @cached_property
    def rebuilt(self) -> Rebuilt:
        table, tokens = self.table, self._tokens
        pasted, spans = spell_out(tokens)
        sentences = character_bounds(pasted)[tokens.bounds.searchsorted(table.bounds)]
        return Rebuilt(str(pasted.data.data, "utf-8"), sentences, word_spans(table, tokens, spans))

    @cached_property
    def offsets(self) -> Ints:
        table = self.table
        if table.offsets is not None:
            return table.offsets
        firsts = np.array([0, *self._documents])
        sizes = np.diff(table.bounds[firsts], append=table.n_words)
        return self.rebuilt.words - self.rebuilt.sentences[firsts].repeat(sizes)[:, None]

    @cached_property
    def _tokens(self) -> Tokens:
        return self.table.tokens()
