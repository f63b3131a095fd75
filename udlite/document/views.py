"""Document: a read-only view over a table's sentences."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

import udlite
from udlite.document import interop
from udlite.document.batch import Opens, Passage, add_headers, table_of_words
from udlite.document.cells import Cells
from udlite.document.metadata import read_metadata
from udlite.document.pictures import to_notebook
from udlite.document.reader import check_limits, read_conllu
from udlite.document.spacy_docs import to_spacy
from udlite.document.table import Table, join_tables
from udlite.document.words import Sentence, Token, Word, Words, shorten, tokens_between
from udlite.document.writer import write_conllu
from udlite.errors import InputError
from udlite.text.unicode import compose

_FILE_NAME = re.compile(r"[^#\s\ufeff][^\t\r\n]*")
_DOCUMENT_ID = re.compile(r"^# *newdoc +id *= *(.*\S)", re.MULTILINE)


class Document(Words):
    """An annotated text. Documents never change: each stage returns a new one."""

    def __init__(self, cells: Cells, sentences: range, text: str | None) -> None:
        # Short texts that were annotated together share one table.
        self._cells, self._sentences, self._text = cells, sentences, text

    @classmethod
    def from_table(cls, table: Table, text: str | None = None) -> "Document":
        return cls(Cells(table), range(table.n_sentences), text)

    @classmethod
    def from_conllu(cls, text: str) -> "Document":
        advice = "from_conllu takes the file's text; for a file, use udlite.read"
        if not isinstance(text, str):
            raise InputError(advice)
        if _FILE_NAME.fullmatch(text):
            raise InputError(f"<conllu>, line 1: this is no CoNLL-U; {advice}")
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
    def id(self) -> str | None:
        """From `# newdoc id`, or from the row or object that held the text."""
        match = _DOCUMENT_ID.search(self._header)
        return match[1] if match else None

    @property
    def metadata(self) -> dict[str, str]:
        """From the comments `# meta::NAME = value` that open the document."""
        return read_metadata(self._header)

    @property
    def _header(self) -> str:
        return self._cells.table.comments.item(self._sentences.start) if self._sentences else ""

    @property
    def _rows(self) -> range:  # type: ignore[override]
        bounds = self._cells.bounds
        return range(bounds[self._sentences.start], bounds[self._sentences.stop])

    @property
    def text(self) -> str:
        """The string that was annotated, or else the one that the spacing marks describe."""
        if self._text is None:
            text, starts, _ = self._cells.rebuilt
            self._text = text[starts[self._sentences.start] : starts[self._sentences.stop]]
        return self._text

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(map(Sentence, repeat(self._cells), self._sentences))

    @cached_property
    def words(self) -> list[Word]:
        return super().words

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_between(self._cells, self._sentences.start, self._sentences.stop)

    def search(self, pattern: str) -> list["udlite.Match"]:
        """The matches of a pattern such as `V -[obj]-> O`, in the order of the text."""
        # The matcher lies in a higher layer, so it is reached through the package's front.
        return udlite.Match.find_all(pattern, self._cells, self._sentences)

    def with_table(self, table: Table) -> "Document":
        """The same text with other annotation."""
        return Document.from_table(table, self._text)

    def to_conllu(self) -> str:
        return write_conllu(self.table).decode()

    def to_tokenlists(self) -> Any:
        """A `conllu.SentenceList`."""
        return interop.to_tokenlists(self.to_conllu())

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each word."""
        return interop.to_pandas(self.table)

    def to_spacy(self, vocab: Any = None) -> Any:
        """A spaCy `Doc`. Pass `nlp.vocab` to use it with a spaCy pipeline or matcher."""
        offsets = self._cells.offsets[self._rows.start : self._rows.stop]
        return to_spacy(self.text, self.table, offsets, vocab)

    def __reduce__(self) -> tuple[Any, ...]:
        return Document.from_table, (join_tables([self.table]), self._text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        text = shorten(self.text)
        return f"Document({text!r}, sentences={len(self._sentences)}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return to_notebook(self._cells, self._sentences)


class RawDocument(Document):
    """Text from a file. `parse` gives it words when they are first asked for."""

    def __init__(self, passage: Passage, parse: Callable[[Passage], Table]) -> None:
        self.passage, self._parse, self._text = passage, parse, passage.text

    @cached_property
    def _cells(self) -> Cells:  # type: ignore[override]
        return Cells(self._parse(self.passage))

    @cached_property
    def _sentences(self) -> range:  # type: ignore[override]
        return range(self._cells.table.n_sentences)

    @property
    def id(self) -> str | None:
        return self.passage.id

    @property
    def metadata(self) -> dict[str, str]:
        return {}  # raw text brings none, so there is no need to parse it

    def __reduce__(self) -> tuple[Any, ...]:
        return RawDocument, (self.passage, self._parse)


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
