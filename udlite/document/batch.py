"""The units of a stream: passages of raw text go in, batches of sentences come out."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from udlite.document.markup import Markup, join_markup
from udlite.document.metadata import Metadata, write_header
from udlite.document.table import Table
from udlite.kernels.arrays import bounds_of
from udlite.text.strings import Strings


class Opens(IntEnum):
    """The largest unit that starts at some place."""

    SENTENCE = 0
    PARAGRAPH = 1
    DOCUMENT = 2


class Passage(NamedTuple):
    """A document's raw text, or the next part of it. Parts may be cut anywhere."""

    text: str
    id: str | None = None  # the document's
    opens: Opens = Opens.DOCUMENT  # anything else continues the passage before it
    closes: bool = True  # the document ends here
    lines: bool = False  # each line is one sentence
    offset: int = 0  # the document's code points before this part; the pipeline sets it
    language: str | None = None  # the document's, as a code
    metadata: Metadata = ()  # likewise
    markup: Markup | None = None  # if the text was taken from a marked-up file
    is_live: bool = False  # it comes from a pipe or a terminal

    @property
    def header(self) -> str:
        return write_header(self.id, self.language, self.metadata)

    def between(self, start: int, stop: int) -> "Passage":
        markup = self.markup and self.markup.between(start, stop)
        return self._replace(text=self.text[start:stop], markup=markup)


def join_passages(parts: Sequence[Passage]) -> Passage:
    """Consecutive parts of one document, as one."""
    text = "".join([part.text for part in parts])
    markup = parts[0].markup and join_markup([part.markup for part in parts if part.markup])
    return parts[0]._replace(text=text, closes=parts[-1].closes, markup=markup)


class Batch(NamedTuple):
    """Sentences, and the raw text that they came from, if any.

    Passage i gave sentences cuts[i]:cuts[i + 1], which may be none.
    """

    table: Table
    passages: Sequence[Passage] = ()
    cuts: Sequence[int] = (0,)


_OPENINGS = "", "# newpar\n", "# newdoc\n# newpar\n"


def add_headers(
    table: Table, opens: Iterable[int], headers: dict[int, str], numbers: Iterable[int]
) -> Table:
    """Put `newdoc`, `newpar` and `sent_id` before each sentence's comments.

    `opens` holds an `Opens` per sentence, and `headers` those of documents by opening sentence.
    """
    openings = [_OPENINGS[level] for level in opens]
    for sentence, header in headers.items():
        openings[sentence] = header + _OPENINGS[Opens.PARAGRAPH]
    lines = map("{}# sent_id = {}\n".format, openings, numbers)
    return table._replace(comments=table.comments.after(Strings.of(lines)))


def table_of_words(sentences: Sequence[Sequence[str]]) -> Table:
    """Clean, given words as a table whose only comments are `# text`."""
    form = Strings.of(word for sentence in sentences for word in sentence)
    table = Table.of_forms(form, bounds_of(np.array([len(s) for s in sentences], np.int64)))
    return table._replace(comments=Strings.of(f"# text = {' '.join(s)}\n" for s in sentences))
