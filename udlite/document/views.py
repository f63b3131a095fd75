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
from udlite.document.metadata import read_id, read_language, read_metadata
from udlite.document.pictures import to_notebook
from udlite.document.reader import check_limits, read_conllu
from udlite.document.spacy_docs import to_spacy
from udlite.document.table import Table, join_tables
from udlite.document.words import Sentence, Token, Word, Words, shorten, tokens_between
from udlite.document.writer import write_conllu
from udlite.errors import InputError
from udlite.kernels.arrays import Ints
from udlite.text.unicode import compose

_FILE_NAME = re.compile(r"[^#\s\ufeff][^\t\r\n]*")


class Document(Words):
    """An annotated text. Documents never change: each stage returns a new one."""

    def __init__(self, cells: Cells, sentences: range, text: str | None, implied: str = "") -> None:
        """`implied` holds comments that count where the first sentence has none like them."""
        # Short texts that were annotated together share one table.
        self._cells, self._sentences, self._text = cells, sentences, text
        self._implied = implied

    @classmethod
    def from_table(cls, table: Table, text: str | None = None, implied: str = "") -> "Document":
        return cls(Cells(table), range(table.n_sentences), text, implied)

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
        return read_id(self._header)

    @property
    def language(self) -> str | None:
        """A code: from `# language`, or else that of the model that annotated the document."""
        return read_language(self._header)

    @property
    def metadata(self) -> dict[str, str]:
        """The other columns of its row, or its comments `# meta::NAME = value`."""
        return read_metadata(self._header)

    @property
    def _header(self) -> str:
        own = self._cells.table.comments.item(self._sentences.start) if self._sentences else ""
        return own + self._implied

    @property
    def _rows(self) -> range:  # type: ignore[override]
        bounds = self._cells.bounds
        return range(bounds[self._sentences.start], bounds[self._sentences.stop])

    @cached_property
    def text(self) -> str:
        """The string that was annotated, or else the one that the spacing marks describe."""
        return self._rebuilt()[0] if self._text is None else self._text

    def _rebuilt(self) -> tuple[str, Ints]:
        """The text that the spacing marks describe, and the words' places in it."""
        text, starts, words = self._cells.rebuilt
        start, end = starts[self._sentences.start], starts[self._sentences.stop]
        return text[start:end], words[self._rows.start : self._rows.stop] - start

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

    def with_table(self, table: Table, implied: str = "") -> "Document":
        """The same text with other annotation."""
        return Document.from_table(table, self._text, implied + self._implied)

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
        if self._text is None:  # then `offsets` may point into a marked-up file
            text, offsets = self._rebuilt()
        else:
            text, offsets = self._text, self._cells.offsets[self._rows.start : self._rows.stop]
        return to_spacy(text, self.table, offsets, vocab)

    def __reduce__(self) -> tuple[Any, ...]:
        return Document.from_table, (join_tables([self.table]), self._text, self._implied)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        text = shorten(self.text)
        return f"Document({text!r}, sentences={len(self._sentences)}, words={len(self)})"

    def _repr_html_(self) -> str | None:
        return to_notebook(self._cells, self._sentences)


class RawDocument(Document):
    """Text from a file. `parse` gives it words when they are first asked for."""

    def __init__(self, passage: Passage, parse: Callable[[Document], Document]) -> None:
        self.passage, self._parse, self.text = passage, parse, passage.text
        self._text = None if passage.markup else passage.text

    @cached_property
    def _parsed(self) -> Document:
        return self._parse(self)

    @cached_property
    def _cells(self) -> Cells:  # type: ignore[override]
        return self._parsed._cells

    @cached_property
    def _sentences(self) -> range:  # type: ignore[override]
        return self._parsed._sentences

    @cached_property
    def _implied(self) -> str:  # type: ignore[override]
        return self._parsed._implied

    @property
    def id(self) -> str | None:
        return self.passage.id

    @property
    def language(self) -> str | None:
        return self.passage.language or super().language

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self.passage.metadata)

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
