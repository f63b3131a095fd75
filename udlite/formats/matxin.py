"""The nested XML of the Matxin translation system, spelt as by UDPipe."""

from collections.abc import Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch
from udlite.document.table import Table
from udlite.formats.columns import escape_xml, if_set, join_rows, only, pick
from udlite.kernels.arrays import Ints
from udlite.kernels.jit import kernel
from udlite.text.strings import Strings, as_array, paste

DEEPEST_INDENT = 200  # or a chain of words would take space by the square of its length
LEAF, OPENING, CLOSING = range(3)
NONE = -1


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    count = 0
    for table, *_ in batches:
        numbers = np.arange(table.n_sentences) + count + 1
        yield paste(
            pick(numbers == 1, "", "<corpus>"),
            *('\n<SENTENCE ord="', Strings.numbers(numbers), '" alloc="0">\n'),
            *(_trees(table), "</SENTENCE>\n"),
        ).data.tobytes()
        count += table.n_sentences
    yield b"</corpus>\n"


def _trees(table: Table) -> Strings:
    tags = paste(
        Strings.repeat('<NODE ord="', table.n_words),
        Strings.numbers(table.ids()),
        *('" alloc="0" form="', escape_xml(table.form), '" lem="', escape_xml(table.lemma)),
        *('" mi="', escape_xml(if_set(table.feats)), '" si="', escape_xml(if_set(table.deprel))),
    )
    links = np.full((2, table.n_words), NONE)
    lines, line_bounds = np.empty((3, 2 * table.n_words), np.int64), np.zeros_like(table.bounds)
    _walk(table.bounds, table.head, links[0], links[1], lines, line_bounds)
    words, depths, kinds = lines[:, : line_bounds[-1]]
    indents = np.zeros((len(depths), 2), np.int64)
    indents[:, 1] = np.minimum(depths, DEEPEST_INDENT)
    pasted = paste(
        Strings(as_array(b" " * DEEPEST_INDENT), indents),
        only(kinds != CLOSING, tags.take(words)),
        pick(kinds, '"/>\n', '">\n', "</NODE>\n"),
    )
    return join_rows(pasted, line_bounds)


@kernel
def _walk(
    bounds: Ints, heads: Ints, first_child: Ints, next_sibling: Ints, lines: Ints, line_bounds: Ints
) -> None:
    """List the word, depth and kind of each line, depth first. Words under no root are left out."""
    count = 0
    for sentence in range(len(bounds) - 1):
        start, word = bounds[sentence], NONE  # `word` ends up as the first root
        for child in range(bounds[sentence + 1] - 1, start - 1, -1):
            if heads[child] == 0:
                next_sibling[child], word = word, child
            elif heads[child] > 0:
                parent = start + heads[child] - 1
                next_sibling[child], first_child[parent] = first_child[parent], child
        depth, is_returning = 1, False
        while depth and word != NONE:
            kind = CLOSING if is_returning else LEAF if first_child[word] == NONE else OPENING
            lines[0, count], lines[1, count], lines[2, count] = word, depth, kind
            count += 1
            is_returning = kind != OPENING and next_sibling[word] == NONE
            if kind == OPENING:
                word, depth = first_child[word], depth + 1
            elif is_returning:
                word, depth = start + heads[word] - 1, depth - 1
            else:
                word = next_sibling[word]
        line_bounds[sentence + 1] = count
