"""The columns of some sentences. Stages, readers and writers all work on this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Ints, bounds_of, owners, ranges
from udlite.text.strings import Strings, concatenate

TEXT_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
OPTIONAL_COLUMNS = ("offsets", "confidence", "line_numbers")
NO_HEAD = -1


class Extras(NamedTuple):
    """The CoNLL-U lines that are not words, in order: multi-word tokens and empty nodes."""

    sentence: Ints
    after: Ints  # how many of its sentence's words precede the line
    covers: Ints  # how many words a multi-word token has; 0 for an empty node
    lines: Strings  # without the newline


NO_EXTRAS = Extras(*np.zeros((3, 0), np.int64), Strings.of([]))  # type: ignore[call-arg]


class Tokens(NamedTuple):
    """Surface tokens; token i owns words bounds[i]:bounds[i + 1]."""

    bounds: Ints
    form: Strings
    misc: Strings


class Morphology(NamedTuple):
    """The columns that a tagger writes."""

    lemma: Strings
    upos: Strings
    xpos: Strings
    feats: Strings


class Table(NamedTuple):
    """Sentence i owns words bounds[i]:bounds[i + 1]. Cells hold CoNLL-U text, with `_` for unset.

    Tables share arrays, so none is changed in place: use `_replace`.
    """

    bounds: Ints
    comments: Strings  # per sentence: its comment lines, each with its newline
    form: Strings
    lemma: Strings
    upos: Strings
    xpos: Strings
    feats: Strings
    head: Ints  # the CoNLL-U number, or NO_HEAD
    deprel: Strings
    deps: Strings
    misc: Strings
    extras: Extras = NO_EXTRAS
    offsets: Ints | None = None  # (words, 2) code points in the raw text, after tokenizing
    confidence: Floats | None = None  # of each head, after parsing
    line_numbers: Ints | None = None  # of each word, after reading CoNLL-U

    @staticmethod
    def of_forms(form: Strings, bounds: Ints, **columns: Any) -> "Table":
        """Words with no comments and no annotation, apart from the given columns."""
        blank, head = Strings.repeat("_", form.size), np.empty(form.size, np.int64)
        head.fill(NO_HEAD)
        if "comments" not in columns:
            columns["comments"] = Strings.repeat("", len(bounds) - 1)
        unset: dict[str, Any] = dict.fromkeys(TEXT_COLUMNS, blank) | {"form": form, "head": head}
        return Table(bounds, **unset | columns)

    @property
    def n_sentences(self) -> int:
        return len(self.bounds) - 1

    @property
    def n_words(self) -> int:
        return len(self.head)

    @property
    def lengths(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def morphology(self) -> Morphology:
        return Morphology(self.lemma, self.upos, self.xpos, self.feats)

    def with_morphology(self, cells: Morphology) -> "Table":
        return self._replace(**cells._asdict())

    def filled(self, **columns: Strings) -> "Table":
        """With its `_` cells taken from these columns."""
        blanks = {name: getattr(self, name).is_blank().nonzero()[0] for name in columns}
        changed: dict[str, Any] = {
            name: getattr(self, name).replace(rows, columns[name].take(rows))
            for name, rows in blanks.items()
        }
        return self._replace(**changed)

    def ids(self) -> Ints:
        """Each word's CoNLL-U number."""
        return np.arange(1, self.n_words + 1) - self.bounds[:-1].repeat(self.lengths)

    def parents(self) -> Ints:
        """Each word's head as a row of this table; -1 for a root or no head."""
        return np.where(self.head > 0, self.head - 1 + self.bounds[owners(self.bounds)], -1)

    def words_of(self, sentences: Ints) -> Ints:
        starts = self.bounds[sentences]
        return ranges(starts, self.bounds[sentences + 1] - starts)

    def tokens(self) -> Tokens:
        extras = self.extras
        multiword = extras.covers.nonzero()[0]
        firsts = (self.bounds[extras.sentence] + extras.after)[multiword]
        opens = np.ones(self.n_words + 1, np.bool_)
        opens[ranges(firsts + 1, extras.covers[multiword] - 1)] = False
        bounds = opens.nonzero()[0]
        cells = [line.split("\t") for line in extras.lines.take(multiword).tolist()]
        places = bounds.searchsorted(firsts)
        form = self.form.take(bounds[:-1]).replace(places, Strings.of(row[1] for row in cells))
        misc = self.misc.take(bounds[:-1]).replace(places, Strings.of(row[9] for row in cells))
        return Tokens(bounds, form, misc)

    def select(self, sentences: Ints) -> "Table":
        """These sentences, in this order."""
        words = self.words_of(sentences)
        columns: dict[str, Any] = {name: getattr(self, name).take(words) for name in TEXT_COLUMNS}
        for name in ("head", *OPTIONAL_COLUMNS):
            column = getattr(self, name)
            columns[name] = None if column is None else column[words]
        first = self.extras.sentence.searchsorted(sentences)
        counts = self.extras.sentence.searchsorted(sentences, "right") - first
        kept = ranges(first, counts)
        extras = Extras(
            np.arange(len(sentences)).repeat(counts),
            self.extras.after[kept],
            self.extras.covers[kept],
            self.extras.lines.take(kept),
        )
        bounds = bounds_of(self.bounds[sentences + 1] - self.bounds[sentences])
        return Table(bounds, self.comments.take(sentences), extras=extras, **columns)


def join_tables(tables: Sequence[Table]) -> Table:
    """One table after another, in arrays of its own."""
    if not tables:
        return Table.of_forms(Strings.of([]), np.zeros(1, np.int64))

    def join(parts: list[Array | None]) -> Array | None:
        present = [part for part in parts if part is not None]
        return np.concatenate(present) if len(present) == len(parts) else None

    columns: dict[str, Any] = {
        name: concatenate([getattr(table, name) for table in tables])
        for name in ("comments", *TEXT_COLUMNS)
    }
    for name in ("head", *OPTIONAL_COLUMNS):
        columns[name] = join([getattr(table, name) for table in tables])
    shifts = bounds_of(np.array([table.n_sentences for table in tables]))
    extras = Extras(
        np.concatenate([table.extras.sentence + shifts[i] for i, table in enumerate(tables)]),
        np.concatenate([table.extras.after for table in tables]),
        np.concatenate([table.extras.covers for table in tables]),
        concatenate([table.extras.lines for table in tables]),
    )
    return Table(bounds_of(np.concatenate([t.lengths for t in tables])), extras=extras, **columns)
