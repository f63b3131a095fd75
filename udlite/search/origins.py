"""Where the sentences of a stream come from: their documents, and their places in those."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Batch
from udlite.document.spacing import character_bounds, spell_out, word_spans
from udlite.document.table import Table
from udlite.formats.outline import Namer, documents, first_sentences, recorded_offsets, sentence_ids
from udlite.kernels.arrays import Ints
from udlite.text.strings import Strings, concatenate


class Origins(NamedTuple):
    """Document 0 is the one that was open before the table; it may have no sentence here."""

    document: Ints  # (sentences,)
    ids: Strings  # (documents,)
    headers: Strings  # (documents,): the comments of the first sentence
    sentence_ids: Strings


def with_origins(
    batches: Iterable[Batch], offsets: bool = False
) -> Iterator[tuple[Table, Origins]]:
    """A pair for each batch, and perhaps a last, empty one. With `offsets`, each table has them."""
    namer, name, header = Namer(), "", ""
    n_sentences = n_characters = 0
    for table, parts in documents(batches):
        names = [name]
        for part in parts:
            name = namer.name(part.id) if part.opens else name
            if part.stop > part.start and not part.before:
                names.append(name)
        firsts = np.array(first_sentences(parts), np.int64)
        document = firsts.searchsorted(np.arange(table.n_sentences), "right")
        headers = concatenate([Strings.of([header]), table.comments.take(firsts)])
        if offsets and table.offsets is None and table.n_words:
            table, n_characters = _with_offsets(table, firsts, document, n_characters)
        yield table, Origins(document, Strings.of(names), headers, sentence_ids(table, n_sentences))
        header, n_sentences = headers.item(len(firsts)), n_sentences + table.n_sentences


def _with_offsets(table: Table, firsts: Ints, document: Ints, before: int) -> tuple[Table, int]:
    """By `TokenRange`, or else by the spacing marks. Also the last document's length so far."""
    tokens = table.tokens()
    text, spans = spell_out(tokens)
    edges = character_bounds(text)
    starts = np.append(-before, edges[tokens.bounds.searchsorted(table.bounds[firsts])])
    rebuilt = word_spans(table, tokens, spans) - starts[document].repeat(table.lengths)[:, None]
    recorded = recorded_offsets(table)
    offsets = np.where(recorded >= 0, recorded, rebuilt)
    return table._replace(offsets=offsets), int(edges[-1] - starts[-1])
