"""What the parser reads of each word."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Morphology
from udlite.grammar.upos import upos_code
from udlite.kernels.arrays import Array, Ints, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.workspace import Workspace, empty, zeros
from udlite.text.hashing import mix, mix_strings, number_keys
from udlite.text.spelling import Spelling
from udlite.text.strings import Strings

N_TAG_KEYS = 14  # UPOS, XPOS, FEATS, and each of its first values
BAR = ord("|")
AGREEING = np.array([int.from_bytes(name) for name in (b"Case=", b"Gender=", b"Number=")])
LONGEST_NAME = 1 << 55
# The inflection has 16 bits for each of AGREEING: an odd hash of its value below 2**15, or 0.
TAG = record(inflection="i8", upos="i8")


class Features(NamedTuple):
    """Word i has word_keys[words[i]] and tag_keys[tags[i]], so each kind is summed only once."""

    word_keys: Ints  # the lemma, then some columns of the spelling
    words: Ints
    tag_keys: Ints
    tags: Ints
    facts: Array  # a TAG for each row of `tag_keys`


@kernel
def describe(work: Workspace, columns: Ints, spelling: Spelling, cells: Morphology) -> Features:
    n_words = len(spelling.types)
    lemmas, keys = zeros(work, n_words, np.int64), zeros(work, n_words, np.int64)
    for column in range(len(cells)):
        mix_strings(keys if column else lemmas, cells[column])
    tags, firsts = number_keys(work, keys)
    tag_keys, facts = (
        zeros(work, (len(firsts), N_TAG_KEYS), np.int64),
        empty(work, len(firsts), TAG),
    )
    for tag in range(len(firsts)):
        for column in range(1, len(cells)):
            tag_keys[tag, column - 1] = _hash_cell(column, cells[column], firsts[tag])
        facts[tag].inflection = _hash_values(
            cells.feats, firsts[tag], tag_keys[tag, len(cells) - 1 :]
        )
        facts[tag].upos = upos_code(cells.upos, cells.feats, firsts[tag])

    for word in range(n_words):
        keys[word] = mix(lemmas[word], spelling.types[word])
    words, firsts = number_keys(work, keys)
    word_keys = empty(work, (len(firsts), 1 + len(columns)), np.int64)
    for word in range(len(firsts)):
        word_keys[word, 0] = lemmas[firsts[word]]
        for n in range(len(columns)):
            word_keys[word, 1 + n] = spelling.keys[spelling.types[firsts[word]], columns[n]]
    return Features(word_keys, words, tag_keys, tags, facts)


@helper
def _hash_cell(key: int, column: Strings, row: int) -> int:
    for at in range(column.spans[row, 0], column.spans[row, 1]):
        key = mix(key, column.data[at])
    return key


@helper
def _hash_values(feats: Strings, row: int, keys: Ints) -> int:
    """Fill in a key for each `Name=Value`, and return the inflection."""
    count = inflection = name = 0
    key, slot, end = -1, -1, feats.spans[row, 1]
    for at in range(feats.spans[row, 0], end + 1):
        if at < end and feats.data[at] != BAR:
            key = mix(key, feats.data[at])
            name = name << 8 | feats.data[at] if name < LONGEST_NAME else name
            for feature in range(len(AGREEING)):
                slot = feature if name == AGREEING[feature] else slot
        elif count < len(keys):
            keys[count] = key
            inflection |= (key >> 32 & 0x7FFF | 1) << 16 * slot if slot >= 0 else 0
            count, key, slot, name = count + 1, -1, -1, 0
    return inflection
