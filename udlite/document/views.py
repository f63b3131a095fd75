"""Document, Sentence, Token and Word: read-only views over a table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from udlite.document import interop
from udlite.document.batch import Opens, add_headers, table_of_words
from udlite.document.cells import Cells
from udlite.document.reader import check_limits, read_conllu
from udlite.document.spacing import attributes, rebuild_text, spacing
from udlite.document.table import Table, join_tables
from udlite.document.writer import write_conllu
from udlite.errors import InputError
from udlite.text.unicode import compose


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
        return _words(self._cells, bounds[self._index], bounds[self._index + 1])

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
        return _words(self._cells, bounds[self._index], bounds[self._index + 1])

    @property
    def tokens(self) -> list[Token]:
        return _tokens(self._cells, self._index, self._index + 1)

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
        return f"Sentence({_shorten(self.text)!r}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return interop.to_notebook([self])


class Document:
    """An annotated text. Documents never change: each stage returns a new one."""

    def __init__(self, cells: Cells, sentences: range, text: str | None) -> None:
        # Short texts that were annotated together share one table.
        self._cells, self._sentences, self._text = cells, sentences, text

    @classmethod
    def from_table(cls, table: Table, text: str | None = None) -> "Document":
        return cls(Cells(table), range(table.n_sentences), text)

    @classmethod
    def from_conllu(cls, text: str) -> "Document":
        if not isinstance(text, str):
            raise InputError(f"from_conllu takes the file's text, not {type(text).__name__}")
        return cls.from_table(read_conllu(text))

    @classmethod
    def from_words(cls, sentences: Iterable[Iterable[str]]) -> "Document":
        """Sentences that are already split into words."""
        table = table_of_words([_clean_words(sentence) for sentence in _listed(sentences)])
        check_limits(table, "from_words")
        count = table.n_sentences
        opens = np.where(np.arange(count), Opens.SENTENCE, Opens.DOCUMENT)
        return cls.from_table(add_headers(table, opens, {}, np.arange(1, count + 1)))

    @classmethod
    def from_tokenlists(cls, sentences: Iterable[Any]) -> "Document":
        """Sentences as the `conllu` package holds them."""
        return cls.from_table(interop.read_tokenlists(sentences))

    @cached_property
    def table(self) -> Table:
        """The document's columns, for work on whole arrays."""
        table, sentences = self._cells.table, self._sentences
        if len(sentences) == table.n_sentences:
            return table
        return table.select(np.arange(sentences.start, sentences.stop))

    @property
    def text(self) -> str:
        """The string that was annotated, or else the one that the spacing marks describe."""
        if self._text is None:
            self._text = rebuild_text(self.table)[0]
        return self._text

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(map(Sentence, repeat(self._cells), self._sentences))

    @cached_property
    def words(self) -> list[Word]:
        bounds = self._cells.bounds
        return _words(self._cells, bounds[self._sentences.start], bounds[self._sentences.stop])

    @cached_property
    def tokens(self) -> list[Token]:
        return _tokens(self._cells, self._sentences.start, self._sentences.stop)

    def with_table(self, table: Table) -> "Document":
        """The same text with other annotation."""
        return Document.from_table(table, self._text)

    def to_conllu(self) -> str:
        return write_conllu(self.table).decode()

    def to_tokenlists(self) -> Any:
        """A `conllu.SentenceList`."""
        return interop.to_tokenlists(self)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each word."""
        return interop.to_pandas(self.table)

    def to_spacy(self, vocab: Any = None) -> Any:
        """A spaCy `Doc`. Pass `nlp.vocab` to use it with a spaCy pipeline or matcher."""
        return interop.to_spacy(self, vocab)

    def __reduce__(self) -> tuple[Any, ...]:
        return Document.from_table, (join_tables([self.table]), self._text)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        bounds = self._cells.bounds
        return bounds[self._sentences.stop] - bounds[self._sentences.start]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        text = _shorten(self.text)
        return f"Document({text!r}, sentences={len(self._sentences)}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return interop.to_notebook(self.sentences)


def _words(cells: Cells, start: int, stop: int) -> list[Word]:
    return list(map(Word, repeat(cells), range(start, stop)))


def _tokens(cells: Cells, first_sentence: int, stop_sentence: int) -> list[Token]:
    bounds = cells.sentence_tokens
    return list(map(Token, repeat(cells), range(bounds[first_sentence], bounds[stop_sentence])))


def _shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


_WORDS_USAGE = (
    "from_words takes a list of sentences, each a list of strings: "
    'Document.from_words([["Otters", "swim", "."]])'
)


def _listed(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(_WORDS_USAGE)
    return list(items)


def _clean_words(sentence: Iterable[str]) -> list[str]:
    words = _listed(sentence)
    if not all(isinstance(word, str) for word in words):
        raise InputError(_WORDS_USAGE)
    words = [compose(" ".join(word.split())) for word in words]
    if not words or not all(words):
        raise InputError("from_words got an empty sentence or an empty word")
    return words
