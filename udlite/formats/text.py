"""Raw text: `text`, where sentences are yet to be found, and `lines`, with one on each line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from udlite.document.batch import Batch, Opens, Passage
from udlite.formats import Item
from udlite.formats.columns import span_of
from udlite.formats.outline import exact_sentences, openings, paragraph_breaks, plain_sentences
from udlite.formats.source import Source
from udlite.text.strings import encode, paste
from udlite.text.unicode import compose

_ONE_SPACE = re.compile(r"\S ")  # the gap that CoNLL-U implies where it records none


def read_text(source: Source, lines: bool = False) -> Iterator[Item]:
    passage = Passage("", source.id, closes=False, lines=lines, is_live=source.is_live)
    for chunk in source.chunks:
        if chunk is None:
            yield None
        elif chunk:
            yield passage._replace(text=chunk)
            passage = passage._replace(opens=Opens.SENTENCE)
    yield passage._replace(closes=True)


def read_lines(source: Source) -> Iterator[Item]:
    return read_text(source, lines=True)


def write_text(batches: Iterable[Batch]) -> Iterator[bytes]:
    """The input in NFC. Documents, and the paragraphs of a treebank, are kept from merging."""
    tail = ""  # what the next batch may still change
    for batch in batches:
        pieces = [tail]
        for opens, text in _stretches(batch):
            last = pieces[-1]
            if opens and not batch.passages and _ONE_SPACE.fullmatch(last[-2:]):
                pieces[-1] = last[:-1] + "\n\n"
            elif opens == Opens.DOCUMENT and last and not last[-1].isspace():
                pieces.append("\n")
            if text:
                pieces.append(text)
        text = compose("".join(pieces))
        cut = _settled(text)
        yield encode(text[:cut])
        tail = text[cut:]
    yield encode(tail)


def _stretches(batch: Batch) -> list[tuple[int, str]]:
    """A batch's text in pieces, each with what it opens."""
    if batch.passages or not batch.table.n_sentences:
        return [(passage.opens, passage.text) for passage in batch.passages]
    sentences, opens = exact_sentences(batch.table), openings(batch.table)
    cuts = np.union1d([0, sentences.size], opens.nonzero()[0])
    return [(opens[a], str(span_of(sentences, a, b), "utf-8")) for a, b in pairwise(cuts)]


def _settled(text: str) -> int:
    """How much of the text can gain no accent and no paragraph break from what follows."""
    cut = len(text)
    if _ONE_SPACE.fullmatch(text[-2:]):
        return cut - 2
    if text.endswith(("\n", "\r")):
        return cut
    while cut and unicodedata.combining(text[cut - 1]):
        cut -= 1
    return max(cut - 1, 0)


def write_lines(batches: Iterable[Batch], paragraphs: bool = False) -> Iterator[bytes]:
    for table, breaks in paragraph_breaks(batches, paragraphs):
        yield paste(breaks, plain_sentences(table), "\n").data.tobytes()
