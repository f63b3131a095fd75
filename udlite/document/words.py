"""Word, Token, Span and Sentence: read-only views over a table."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import SupportsIndex, overload

from udlite.document.cells import Cells
from udlite.document.metadata import read_comments
from udlite.document.pictures import to_notebook
from udlite.document.spacing import attributes, spacing
from udlite.errors import UsageError


@dataclass(slots=True, unsafe_hash=True, repr=False)
class Word:
    """A syntactic word. A column that holds no value reads as None."""

    _cells: Cells
    _row: int

    @property
    def id(self) -> int:
        return self._cells.ids[self._row]

    @property
    def form(self) -> str:
        return self._cells.form[self._row]

    @property
    def lemma(self) -> str | None:
        return self._cells.lemma[self._row]

    @property
    def upos(self) -> str | None:
        return self._cells.upos[self._row]

    @property
    def xpos(self) -> str | None:
        return self._cells.xpos[self._row]

    @property
    def feats(self) -> Mapping[str, str]:
        return attributes(self._cells.feats[self._row])

    @property
    def head(self) -> int | None:
        """The parent's id, or 0 for the root."""
        return self._cells.head[self._row]

    @property
    def deprel(self) -> str | None:
        return self._cells.deprel[self._row]

    @property
    def misc(self) -> Mapping[str, str]:
        return attributes(self._cells.misc[self._row])

    @property
    def confidence(self) -> float | None:
        """The parser's probability that `head` is right."""
        return self._cells.confidence[self._row]

    @property
    def start(self) -> int:
        """Where the word starts in `Document.text`, or in the marked-up file that held it."""
        return self._cells.starts[self._row]

    @property
    def end(self) -> int:
        return self._cells.ends[self._row]

    @property
    def sentence(self) -> "Sentence":
        return Sentence(self._cells, self._cells.sentence_of[self._row])

    @property
    def parent(self) -> "Word | None":
        head = self.head
        return Word(self._cells, self._row - self.id + head) if head else None

    @property
    def children(self) -> list["Word"]:
        return [Word(self._cells, row) for row in self._cells.children(self._row)]

    @property
    def subtree(self) -> list["Word"]:
        """The word and all that depends on it, in sentence order."""
        rows = [self._row]
        for row in rows:  # given CoNLL-U may hold a cycle
            rows += (child for child in self._cells.children(row) if child != self._row)
        return [Word(self._cells, row) for row in sorted(rows)]

    @property
    def phrase(self) -> "Span":
        """The subtree, less any part that other words cut off from this one."""
        rows = {word._row for word in self.subtree}
        start, stop = self._row, self._row + 1
        while start - 1 in rows:
            start -= 1
        while stop in rows:
            stop += 1
        return Span(self._cells, range(start, stop))

    def __str__(self) -> str:
        return self.form

    def __repr__(self) -> str:
        shown = ((name, getattr(self, name)) for name in ("lemma", "upos", "head", "deprel"))
        details = "".join(f", {name}={value!r}" for name, value in shown if value is not None)
        return f"Word({self.id}, {self.form!r}{details})"


@dataclass(slots=True, unsafe_hash=True, repr=False)
class Token:
    """A piece of the text: one word, or several, as French `au` is `à` and `le`."""

    _cells: Cells
    _index: int

    @property
    def form(self) -> str:
        return self._cells.token_form[self._index]

    @property
    def misc(self) -> Mapping[str, str]:
        return attributes(self._cells.token_misc[self._index])

    @property
    def words(self) -> list[Word]:
        bounds = self._cells.token_bounds
        return words_between(self._cells, bounds[self._index], bounds[self._index + 1])

    @property
    def start(self) -> int:
        """Where the token starts in `Document.text`."""
        return self._cells.starts[self._cells.token_bounds[self._index]]

    @property
    def end(self) -> int:
        return self._cells.ends[self._cells.token_bounds[self._index + 1] - 1]

    @property
    def space_after(self) -> str:
        return spacing(self._cells.token_misc[self._index])[2]

    def __str__(self) -> str:
        return self.form

    def __repr__(self) -> str:
        return f"Token({self.form!r}, {self.start}:{self.end})"


class Words:
    """Consecutive words: what a span, a sentence and a document have in common."""

    __slots__ = ()
    _cells: Cells
    _rows: range

    @property
    def words(self) -> list[Word]:
        return words_between(self._cells, self._rows.start, self._rows.stop)

    @property
    def noun_phrases(self) -> list["Span"]:
        """Each noun or pronoun with the modifiers next to it, in order. None overlap."""
        cells, rows = self._cells, self._rows
        if rows and cells.table.head[rows.start : rows.stop].max() < 0:
            raise UsageError("noun phrases need trees; parse the text first")
        starts, stops, _ = cells.noun_phrases
        inside = slice(starts.searchsorted(rows.start), stops.searchsorted(rows.stop, "right"))
        phrases = map(range, starts[inside].tolist(), stops[inside].tolist())
        return list(map(Span, repeat(cells), phrases))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> "Span": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Word | Span":
        if isinstance(index, slice):
            if index.step not in (None, 1):
                raise UsageError("a span has no gaps; slice .words to take a step")
            rows = self._rows[index]
            return Span(self._cells, range(rows.start, rows.start + len(rows)))
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no word at {index}, among {len(self)}")
        return Word(self._cells, self._rows[index])

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._rows)


@dataclass(slots=True, unsafe_hash=True, repr=False)
class Span(Words):
    """Some consecutive words. With none, it has no root and no place."""

    _cells: Cells
    _rows: range

    @property
    def root(self) -> Word | None:
        """The word whose head lies outside; of several, the one with the most below it."""
        tops = [w for w in self if w.head == 0 or (w.parent and w.parent._row not in self._rows)]
        if len(tops) > 1:
            return max(tops, key=lambda word: len(word.subtree))
        return tops[0] if tops else None

    @property
    def start(self) -> int | None:
        """Where the span starts in `Document.text`."""
        return self._cells.starts[self._rows[0]] if self._rows else None

    @property
    def end(self) -> int | None:
        return self._cells.ends[self._rows[-1]] if self._rows else None

    @property
    def text(self) -> str:
        """With the spaces that it has in the document. Part of a contraction is spelt out."""
        (text, _, spans), rows, forms = self._cells.rebuilt, self._rows, self._cells.table.form

        def is_joined(row: int) -> bool:
            """Whether it shares its stretch of the text with the word before it."""
            return 0 < row < len(spans) and spans[row, 0] < spans[row - 1, 1]

        start, stop = rows.start, rows.stop
        while start < stop and is_joined(start):
            start += 1
        while start < stop and is_joined(stop):
            stop -= 1
        whole = [text[spans[start, 0] : spans[stop - 1, 1]]] if start < stop else []
        before, after = range(rows.start, start), range(stop, rows.stop)
        spelt = (form + " " * (form[-1] not in "'’") for form in map(forms.item, before))
        return ("".join(spelt) + " ".join([*whole, *map(forms.item, after)])).rstrip(" ")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Span({shorten(self.text)!r}, words={len(self)})"


@dataclass(slots=True, unsafe_hash=True, repr=False)
class Sentence(Words):
    _cells: Cells
    _index: int

    @property
    def _rows(self) -> range:  # type: ignore[override]
        return range(self._cells.bounds[self._index], self._cells.bounds[self._index + 1])

    @property
    def tokens(self) -> list[Token]:
        return tokens_between(self._cells, self._index, self._index + 1)

    @property
    def root(self) -> Word | None:
        return next((word for word in self.words if word.head == 0), None)

    @property
    def start(self) -> int:
        """Where the sentence starts in `Document.text`."""
        return self[0].start

    @property
    def end(self) -> int:
        return self[-1].end

    @property
    def comments(self) -> list[str]:
        """The CoNLL-U comment lines."""
        return self._cells.table.comments.item(self._index).split("\n")[:-1]

    @property
    def metadata(self) -> dict[str, str]:
        """The comments of the form `# name = value`."""
        return read_comments(self._cells.table.comments.item(self._index))

    @property
    def id(self) -> str | None:
        return self._cells.comment(self._index, "sent_id")

    @property
    def text(self) -> str:
        """The sentence on one line, as in `# text`."""
        return self._cells.sentence_text(self._index)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Sentence({shorten(self.text)!r}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return to_notebook(self._cells, range(self._index, self._index + 1))


def words_between(cells: Cells, start: int, stop: int) -> list[Word]:
    return list(map(Word, repeat(cells), range(start, stop)))


def tokens_between(cells: Cells, first_sentence: int, stop_sentence: int) -> list[Token]:
    bounds = cells.sentence_tokens
    return list(map(Token, repeat(cells), range(bounds[first_sentence], bounds[stop_sentence])))


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
