"""Given words: `horizontal`, with a sentence on each line, and `vertical`, with a word on each."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch, Opens, add_headers
from udlite.document.metadata import write_header
from udlite.document.reader import check_limits
from udlite.document.table import Table
from udlite.formats.columns import Escaper, is_last, join_rows, pick
from udlite.formats.outline import paragraph_breaks, plain_sentences
from udlite.formats.source import CHUNK, Block, Source, whole_lines, whole_sentences
from udlite.text.strings import NEWLINE, Strings, as_array, encode, paste
from udlite.text.unicode import compose

TAB = ord("\t")
NO_BREAK_SPACE = "\xa0"  # how `horizontal` spells a space inside a word
_protect_spaces = Escaper({" ": NO_BREAK_SPACE})
_OTHER_SPACE = re.compile(r"[^\S\t\n\r \xa0]|[\0-\x08\x0e-\x1b\x7f-\x9f]")  # controls too
_TRAILING_SPACE = re.compile(r"[ \xa0](?!\S)")  # also all but the last of a run
_LEADING_SPACE = re.compile(r"[ \xa0](?<!\S.)")


def read_horizontal(source: Source) -> Iterator[Table | None]:
    def separate(text: str) -> str:
        return _OTHER_SPACE.sub("\t", text).replace(" ", "\t").replace(NO_BREAK_SPACE, " ")

    return _read(source, whole_lines(source), separate, newlines=1)


def read_vertical(source: Source) -> Iterator[Table | None]:
    def separate(text: str) -> str:
        if "\t" in text:  # only the first column is the word
            text = re.sub(r"\t.*", "", re.sub(r"(?m)^[ \t]+", "", text))
        return text

    source = source._replace(chunks=(c and _OTHER_SPACE.sub(" ", c) for c in source.chunks))
    blocks = whole_sentences(source, r"[^\S\n]*+\S.*\n[^\S\n]*+\n", CHUNK)
    return _read(source, blocks, separate, newlines=2)


def _read(
    source: Source, blocks: Iterable[Block | None], separate: Callable[[str], str], newlines: int
) -> Iterator[Table | None]:
    """`separate` leaves tabs or newlines between words; that many `newlines` end a sentence."""
    count = previous_line = 0
    for block in blocks:
        if block is None:
            yield None
            continue
        text = separate(compose(block.text))
        if " " in text or NO_BREAK_SPACE in text:
            text = _LEADING_SPACE.sub("", _TRAILING_SPACE.sub("", text))
        data = as_array(encode(text))
        in_word = (data != TAB) & (data != NEWLINE)
        spans = np.diff(in_word, prepend=False).nonzero()[0].reshape(-1, 2)
        if not len(spans):
            continue
        lines = block.line + (data == NEWLINE).nonzero()[0].searchsorted(spans[:, 0])
        steps = np.diff(lines, prepend=previous_line if count else -newlines)
        firsts = (steps >= newlines).nonzero()[0]
        table = Table.of_forms(Strings(data, spans), np.append(firsts, len(spans)))
        check_limits(table._replace(line_numbers=lines), source.name)

        opens = np.where(steps[firsts] > newlines, Opens.PARAGRAPH, Opens.SENTENCE)
        headers = {}
        if not count:
            opens[0], headers = Opens.DOCUMENT, {0: write_header(source.id)}
        texts = paste(Strings.repeat("# text = ", len(firsts)), plain_sentences(table), "\n")
        numbers = np.arange(len(firsts)) + count + 1
        table = table._replace(comments=texts, line_numbers=lines)
        yield add_headers(table, opens, headers, numbers)
        count, previous_line = count + len(firsts), lines[-1]


def write_horizontal(batches: Iterable[Batch], paragraphs: bool = False) -> Iterator[bytes]:
    for table, breaks in paragraph_breaks(batches, paragraphs):
        words = paste(_protect_spaces(table.form), pick(is_last(table.bounds), " ", "\n"))
        yield paste(breaks, join_rows(words, table.bounds)).data.tobytes()


def write_vertical(batches: Iterable[Batch], paragraphs: bool = False) -> Iterator[bytes]:
    for table, breaks in paragraph_breaks(batches, paragraphs):
        yield paste(breaks, join_rows(paste(table.form, "\n"), table.bounds), "\n").data.tobytes()
