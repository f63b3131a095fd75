"""A table's columns as Python lists, each made in one go when it is first read."""

from functools import cached_property
from typing import Any

from udlite.document.spacing import word_offsets
from udlite.document.table import NO_HEAD, Table, Tokens
from udlite.kernels.arrays import Ints, owners
from udlite.text.strings import Strings


def _optional(column: Strings) -> list[str | None]:
    return [None if cell == "_" else cell for cell in column.tolist()]


class Cells:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.bounds: list[int] = table.bounds.tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self.table,)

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

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(self.table.n_words)]
        for row, parent in enumerate(self.table.parents().tolist()):
            if parent >= 0:
                children[parent].append(row)
        return children

    @cached_property
    def starts(self) -> list[int]:
        return self._offsets[:, 0].tolist()

    @cached_property
    def ends(self) -> list[int]:
        return self._offsets[:, 1].tolist()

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
    def _offsets(self) -> Ints:
        return word_offsets(self.table) if self.table.offsets is None else self.table.offsets

    @cached_property
    def _tokens(self) -> Tokens:
        return self.table.tokens()
