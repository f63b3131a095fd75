"""What the parser reads of each word."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Bytes, Ints
from udlite.kernels.jit import kernel
from udlite.text.hashing import distinct, hash_strings, mix, mix_arrays
from udlite.text.spelling import CLASS, LOWER, N_CLASSES, PREFIX, SHAPE, SUFFIX, Spelling

SPELLING_KEYS = np.array(
    [LOWER, LOWER, SHAPE, *range(SUFFIX, SUFFIX + 4), PREFIX + 3, *range(CLASS, CLASS + N_CLASSES)]
)
LEMMA = 0  # this column is overwritten
N_TAG_KEYS = 14
BAR = ord("|")
AGREEING = np.array([int.from_bytes(name) for name in (b"Case=", b"Gender=", b"Number=")])


class Features(NamedTuple):
    """Word i has word_keys[words[i]] and tag_keys[tags[i]], so each kind is summed only once."""

    word_keys: Ints
    words: Ints
    tag_keys: Ints
    tags: Ints
    inflection: Ints  # 16 bits for each of AGREEING: an odd hash of its value below 2**15, or 0


def describe(table: Table, spelling: Spelling) -> Features:
    lemmas = hash_strings(table.lemma)
    words, firsts = distinct(mix_arrays(lemmas, spelling.types))
    word_keys = spelling.keys.take(spelling.types[firsts], 0).take(SPELLING_KEYS, 1)
    word_keys[:, LEMMA] = lemmas[firsts]

    tags, firsts = distinct(hash_strings(table.upos, table.xpos, table.feats))
    tag_keys = np.zeros((len(firsts), N_TAG_KEYS), np.int64)
    inflection = np.zeros(len(firsts), np.int64)
    for place, column in enumerate((table.upos, table.xpos, table.feats)):
        _hash_tags(column.data, column.spans, firsts, place, tag_keys, inflection)
    return Features(word_keys, words, tag_keys, tags, inflection[tags])


@kernel
def _hash_tags(
    data: Bytes, spans: Ints, rows: Ints, place: int, keys: Ints, inflection: Ints
) -> None:
    """A key for the whole cell at `place`, and for FEATS one for each value after that."""
    for item in range(len(rows)):
        whole, value, free, name, slot = place + 1, -1, 3, 0, -1
        start, end = spans[rows[item], 0], spans[rows[item], 1]
        for at in range(start, end):
            whole, value = mix(whole, data[at]), -1 if data[at] == BAR else mix(value, data[at])
            name = 0 if data[at] == BAR else name << 8 | data[at]
            for feature in range(len(AGREEING)):
                slot = feature if name == AGREEING[feature] else slot
            if place == 2 and (at + 1 == end or data[at + 1] == BAR) and free < N_TAG_KEYS:
                keys[item, free] = value
                free += 1
                if slot >= 0:
                    inflection[item] |= (value >> 32 & 0x7FFF | 1) << 16 * slot
                slot = -1
        keys[item, place] = whole
