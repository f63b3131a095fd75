"""See each tenth of the training data through a lexicon of the other nine.

Training then meets unknown words as often as real use does.
"""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Ints, bounds_of
from udlite.kernels.workspace import Workspace, copied, entry
from udlite.tagger.candidates import ANY_TAGS, Allowed, Lattice, propose
from udlite.tagger.lexicon import Lexicon
from udlite.text.spelling import Kinship, Spelling, spell
from udlite.text.unicode import UNICODE, Unicode
from udlite.training.tagger.lexicon import Census
from udlite.training.variants import Variants

N_LEXICONS = 10
BLOCK = 20  # sentences stay together, as a rare word tends to recur within a passage


class Fold(NamedTuple):
    words: Ints  # in all variants
    lexicon: Lexicon  # of the other folds
    spelling: Spelling


def blocks_of(variants: Variants) -> Ints:
    """For each sentence of the variants' table."""
    return variants.origins // min(BLOCK, variants.n_sentences // 50 + 1)


def make_folds(variants: Variants, census: Census, kinship: Kinship) -> list[Fold]:
    table, entries, folds = variants.table, census.entries, []
    fold_of = blocks_of(variants).repeat(table.lengths) % N_LEXICONS
    for fold in np.unique(fold_of):
        words = (fold_of == fold).nonzero()[0]
        counts = entries.count((fold_of[: variants.n_words] != fold).nonzero()[0])
        # Some rare words are hidden too: other text has more new words than a treebank's own.
        is_hidden = census.is_rare(counts) & (entries.word % N_LEXICONS == fold)
        spelling = spell(table.form.take(words), kinship)
        folds.append(Fold(words, census.lexicon(counts * ~is_hidden), spelling))
    return folds


def join_lattices(folds: list[Fold], codes: Array) -> tuple[Lattice, Ints]:
    """One lattice in which each fold has word types of its own, and each word's type in it."""
    lattices = [lattice_of(f.lexicon, codes, f.spelling, ANY_TAGS, UNICODE) for f in folds]
    types, n_types = np.empty(sum(len(fold.words) for fold in folds), np.int64), 0
    for fold in folds:
        types[fold.words] = fold.spelling.types + n_types
        n_types += len(fold.spelling.keys)
    bounds = bounds_of(np.concatenate([np.diff(lattice.bounds) for lattice in lattices]))
    traits = np.vstack([*(lattice.traits[:-1] for lattice in lattices), lattices[0].traits[-1]])
    candidates = np.concatenate([lattice.candidates for lattice in lattices])
    return Lattice(
        bounds, candidates.astype(lattices[0].candidates.dtype, copy=False), traits
    ), types


@entry
def lattice_of(
    work: Workspace,
    lexicon: Lexicon,
    codes: Array,
    spelling: Spelling,
    allowed: Allowed,
    unicode: Unicode,
) -> Lattice:
    return copied(propose(work, lexicon, codes, spelling, allowed, unicode))
