"""A table as CoNLL-U."""

import numpy as np

from udlite.document.table import Extras, Table
from udlite.kernels.arrays import Bytes, Ints
from udlite.kernels.jit import kernel
from udlite.text.strings import NEWLINE, Strings, copy_bytes, paste


def write_conllu(table: Table) -> bytes:
    ids, heads = Strings.numbers(table.ids()), Strings.numbers(table.head)
    cells = table.form, table.lemma, table.upos, table.xpos, table.feats
    cells += heads, table.deprel, table.deps, table.misc  # type: ignore[assignment]
    words = paste(ids, *(part for column in cells for part in ("\t", column)), "\n")
    size = len(words.data) + (table.comments.lengths + 1).sum()
    out = np.empty(size + (table.extras.lines.lengths + 1).sum(), np.uint8)
    _interleave(table.bounds, table.comments, words, table.extras, out)
    return out.tobytes()


@kernel
def _interleave(
    bounds: Ints, comments: Strings, words: Strings, extras: Extras, out: Bytes
) -> None:
    at = extra = done = 0  # `done` counts the bytes of `words` that are written
    lines = extras.lines
    for sentence in range(len(bounds) - 1):
        start, end = comments.spans[sentence, 0], comments.spans[sentence, 1]
        at = copy_bytes(comments.data, start, end, out, at)
        while True:
            is_extra = extra < len(extras.after) and extras.sentence[extra] == sentence
            before = bounds[sentence] + extras.after[extra] if is_extra else bounds[sentence + 1]
            end = words.spans[before - 1, 1] if before else 0
            at = copy_bytes(words.data, done, end, out, at)
            done = end
            if is_extra:
                at = copy_bytes(lines.data, lines.spans[extra, 0], lines.spans[extra, 1], out, at)
                extra += 1
            out[at] = NEWLINE
            at += 1
            if not is_extra:
                break
