"""The units of a stream: passages of raw text go in, batches of sentences come out."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import bounds_of
from udlite.text.strings import Strings
from udlite.text.unicode import compose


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


class Batch(NamedTuple):
    """Sentences, and the raw text that they came from, if any.

    Passage i gave sentences cuts[i]:cuts[i + 1], which may be none.
    """

    table: Table
    passages: Sequence[Passage] = ()
    cuts: Sequence[int] = (0,)


_OPENINGS = "", "# newpar\n", "# newdoc\n# newpar\n"


def add_headers(
    table: Table, opens: Iterable[int], ids: dict[int, str], numbers: Iterable[int]
) -> Table:
    """Put `newdoc`, `newpar` and `sent_id` before each sentence's comments.

    `opens` holds an `Opens` per sentence, and `ids` the document ids by opening sentence.
    """
    openings = [_OPENINGS[level] for level in opens]
    for sentence, name in ids.items():
        openings[sentence] = compose(f"# newdoc id = {' '.join(name.split())}\n# newpar\n")
    headers = map("{}# sent_id = {}\n".format, openings, numbers)
    return table._replace(comments=table.comments.after(Strings.of(headers)))


def table_of_words(sentences: Sequence[Sequence[str]]) -> Table:
    """Clean, given words as a table whose only comments are `# text`."""
    form = Strings.of(word for sentence in sentences for word in sentence)
    table = Table.of_forms(form, bounds_of(np.array([len(s) for s in sentences], np.int64)))
    return table._replace(comments=Strings.of(f"# text = {' '.join(s)}\n" for s in sentences))
