"""The tokens that a tokenizer knows by heart: abbreviations, compounds, clitics, first words."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from udlite.kernels.arrays import Bools
from udlite.text.hashing import NO_KEYS, ROW_BITS, ROW_MASK, Index, mix_arrays
from udlite.text.spelling import EXACT, LOWER, Kinship, spell
from udlite.text.unicode import compose
from udlite.tokenizer.pieces import cut_pieces

# What is known of a run of pieces, as bits.
BEGUN = 1 << 0  # a longer entry begins with it
WHOLE = 1 << 1  # no token ends inside it
APART = 1 << 2  # and tokens end on both sides
SEVERAL = 1 << 3  # it has several words
ABBREVIATION = 1 << 4  # only a STARTER can begin a sentence after it
TRAILING = 1 << 5  # an abbreviation that often ends sentences, though not before a number
NUMBERING = 1 << 6  # an abbreviation only if a number follows
DOTTED = 1 << 7  # an abbreviation that is WHOLE wherever the sentence must go on
STARTER = 1 << 8  # it often begins a sentence, and is no name
INNER = 1 << 9  # a mark of Markdown that the treebank has inside tokens, as in `§_1`
ABBREVIATED = ABBREVIATION | TRAILING | NUMBERING


def listing_of(
    entries: Mapping[str, int], cuts: Bools, kinship: Kinship, base: Index = NO_KEYS
) -> Index:
    """A trie. An entry that begins with a small letter also matches with a capital.

    A first piece's key mixes the top of its LOWER with whether it has capitals. Each further
    piece's LOWER is mixed in.
    """
    pieces = cut_pieces([compose(text) for text in entries], cuts)
    spelling = spell(pieces.strings, kinship)
    lower, has_capitals = spelling.keys[spelling.types, LOWER], spelling.keys[spelling.types, EXACT]
    flags = defaultdict(int, zip(*(column.tolist() for column in base.items()), strict=True))
    for (first, stop), bits in zip(pairwise(pieces.bounds.tolist()), entries.values(), strict=True):
        if first == stop:
            continue
        keys = mix_arrays(lower[first] >> ROW_BITS, np.arange(bool(has_capitals[first]), 2))
        for piece in range(first + 1, stop + 1):
            for key in (keys & ~ROW_MASK).tolist():
                flags[key] |= BEGUN if piece < stop else bits
            keys = mix_arrays(keys, lower[piece]) if piece < stop else keys
    return Index.of(np.array(list(flags), np.int64), np.array(list(flags.values()), np.int64))
