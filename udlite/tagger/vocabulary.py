"""A lemma list in a few bytes a form: the edit to each listed lemma, and a class for its tags."""

from typing import Annotated, NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Ints, record, require_within
from udlite.kernels.jit import helper
from udlite.tagger.counts import require_runs
from udlite.text.hashing import NO_KEYS, Index, find

# Short keys make a third of the file. An edit must also fit the word, which catches a chance match.
KEY_MASK = -1 << 32
READING = record(edit="i4", kind="i4", is_capitalized="?", remaining="i2")


class Vocabulary(NamedTuple):
    """Forms that inflect alike share their run of readings."""

    forms: Index  # LOWER key & KEY_MASK: its first reading
    readings: Annotated[Array, READING]
    kinds: Ints  # the key of each class

    def check(self, n_edits: int) -> None:
        require(self.kinds.ndim == 1)
        require_runs(self.forms, self.readings)
        require_within(self.readings, edit=n_edits, kind=len(self.kinds))


NO_VOCABULARY = Vocabulary(NO_KEYS, np.zeros(0, READING), np.zeros(0, np.int64))


@helper
def readings_of(vocabulary: Vocabulary, lower_key: int) -> range:
    first = find(vocabulary.forms, lower_key & KEY_MASK)
    return range(first, first + (vocabulary.readings[first].remaining if first >= 0 else 0))
