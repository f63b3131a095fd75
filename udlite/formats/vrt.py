"""Vertical text for the Corpus Workbench and Sketch Engine."""

from collections.abc import Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch
from udlite.document.table import Table
from udlite.formats.columns import escape_xml, is_last, join_rows, pick, span_of
from udlite.formats.outline import (
    documents,
    first_sentences,
    has_space_after,
    openings,
    sentence_ids,
)
from udlite.kernels.arrays import Bools, ranges
from udlite.text.strings import Strings, paste

GLUE = "<g/>\n"
_BEFORE_SENTENCE = "", GLUE, "</p>\n<p>\n", "<p>\n"
NEXT_PARAGRAPH, FIRST_PARAGRAPH = 2, 3


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    count, was_glued = 0, False
    for table, parts in documents(batches):
        glued = _is_glued(table)
        after_sentences = np.append(was_glued, glued[table.bounds[1:] - 1])
        before = np.where(openings(table), NEXT_PARAGRAPH, after_sentences[:-1])
        before[first_sentences(parts)] = FIRST_PARAGRAPH
        sentences = paste(
            pick(before, *_BEFORE_SENTENCE),
            *('<s id="', escape_xml(sentence_ids(table, count)), '">\n'),
            join_rows(_words(table, glued), table.bounds),
            "</s>\n",
        )
        out = bytearray()
        names = escape_xml(Strings.of(" ".join((part.id or "").split()) for part in parts))
        for part, name in zip(parts, names.tolist(), strict=True):
            if part.opens:
                out += f'<doc id="{name}">\n'.encode() if name else b"<doc>\n"
            out += span_of(sentences, part.start, part.stop)
            if part.closes:
                out += b"</p>\n</doc>\n" if part.before or part.stop > part.start else b"</doc>\n"
        yield bytes(out)
        count, was_glued = count + table.n_sentences, after_sentences[-1]


def _words(table: Table, glued: Bools) -> Strings:
    cells: list[Strings | str] = []
    for column in table.lemma, table.upos, table.xpos, table.feats:
        cells += "\t", escape_xml(column)
    return paste(
        escape_xml(table.form),
        *cells,
        *("\t", Strings.numbers(table.ids()), "\t", Strings.numbers(table.head)),
        *("\t", escape_xml(table.deprel)),
        pick(glued & ~is_last(table.bounds), "\n", f"\n{GLUE}"),
    )


def _is_glued(table: Table) -> Bools:
    """Which words have no space after them, as `did` in `didn't` but not `de` in French `du`."""
    tokens = table.tokens()
    sizes = np.diff(tokens.bounds)
    multiword = (sizes > 1).nonzero()[0]
    joined = join_rows(paste(table.form), tokens.bounds).take(multiword).tolist()
    forms = tokens.form.take(multiword).tolist()
    spelt = multiword[[words == form for words, form in zip(joined, forms, strict=True)]]
    glued = np.zeros(table.n_words, np.bool_)
    glued[ranges(tokens.bounds[spelt], sizes[spelt])] = True
    glued[tokens.bounds[1:] - 1] = ~has_space_after(tokens)
    return glued
