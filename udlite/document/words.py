"""Word, Token and Sentence: read-only views over a table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat

from udlite.document.cells import Cells
from udlite.document.spacing import attributes, spacing
from udlite.drawing.page import draw_figure
from udlite.drawing.tree import Node, Tree

NOTEBOOK_SENTENCES = 20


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
        """Where the word starts in `Document.text`."""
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
        return [Word(self._cells, row) for row in self._cells.children[self._row]]

    @property
    def subtree(self) -> list["Word"]:
        """The word and all that depends on it, in sentence order."""
        rows = [self._row]
        for row in rows:  # given CoNLL-U may hold a cycle
            rows += (child for child in self._cells.children[row] if child != self._row)
        return [Word(self._cells, row) for row in sorted(rows)]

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


@dataclass(slots=True, unsafe_hash=True, repr=False)
class Sentence:
    _cells: Cells
    _index: int

    @property
    def words(self) -> list[Word]:
        bounds = self._cells.bounds
        return words_between(self._cells, bounds[self._index], bounds[self._index + 1])

    @property
    def tokens(self) -> list[Token]:
        return tokens_between(self._cells, self._index, self._index + 1)

    @property
    def root(self) -> Word | None:
        return next((word for word in self.words if word.head == 0), None)

    @property
    def comments(self) -> list[str]:
        """The CoNLL-U comment lines."""
        return self._cells.table.comments.item(self._index).split("\n")[:-1]

    @property
    def id(self) -> str | None:
        return self._comment("sent_id")

    @property
    def text(self) -> str:
        """The sentence on one line, as in `# text`."""
        return self._comment("text") or "".join(
            token.form + (token.space_after and " ") for token in self.tokens
        ).removesuffix(" ")

    def _comment(self, name: str) -> str | None:
        comments = self._cells.table.comments.item(self._index)
        match = re.search(rf"^# *{name} *= *(.*)", comments, re.MULTILINE)
        return match[1].rstrip() if match else None

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._cells.bounds[self._index + 1] - self._cells.bounds[self._index]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Sentence({shorten(self.text)!r}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return to_notebook([self])


def words_between(cells: Cells, start: int, stop: int) -> list[Word]:
    return list(map(Word, repeat(cells), range(start, stop)))


def tokens_between(cells: Cells, first_sentence: int, stop_sentence: int) -> list[Token]:
    bounds = cells.sentence_tokens
    return list(map(Token, repeat(cells), range(bounds[first_sentence], bounds[stop_sentence])))


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def to_tree(sentence: Sentence) -> Tree:
    nodes = [
        Node(w.form, w.head, w.deprel or "", w.upos or "", w.lemma or "", features_cell(w))
        for w in sentence
    ]
    return Tree(nodes, sentence.text, sentence.id or "")


def to_notebook(sentences: list[Sentence]) -> str | None:
    """HTML for the first trees. With none, a notebook falls back on the `repr`."""
    figures = [draw_figure(to_tree(sentence)) for sentence in sentences[:NOTEBOOK_SENTENCES]]
    if len(sentences) > NOTEBOOK_SENTENCES:
        figures.append(f"<p>The first {NOTEBOOK_SENTENCES} of {len(sentences):,} sentences.</p>")
    return "".join(figures) or None


def features_cell(word: Word) -> str:
    return "|".join(map("=".join, word.feats.items()))
