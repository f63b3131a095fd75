"""See each tenth of the training data through a lexicon of the other nine.

Training then meets unknown words as often as real use does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Codes, Ints, bounds_of
from udlite.tagger.candidates import Lattice, propose
from udlite.tagger.counting import Entries
from udlite.tagger.lexicon import Lexicon
from udlite.text.spelling import Spelling, WordClasses, spell
from udlite.training.variants import N_VARIANTS, Variants

N_LEXICONS = 10
BLOCK = 20  # sentences stay together, as a rare word tends to recur within a passage


class Fold(NamedTuple):
    words: Ints  # in all variants
    lexicon: Lexicon  # of the other folds
    spelling: Spelling


def blocks_of(n_sentences: int) -> Ints:
    return np.arange(n_sentences) // min(BLOCK, n_sentences // 50 + 1)


def make_folds(
    variants: Variants,
    entries: Entries,
    classes: WordClasses,
    lexicon_of: Callable[[Ints], Lexicon],
) -> list[Fold]:
    """`lexicon_of` takes the count of each entry."""
    table, n_sentences = variants.table, variants.n_sentences
    fold_of = blocks_of(n_sentences).repeat(table.lengths[:n_sentences]) % N_LEXICONS
    folds = []
    for fold in np.unique(fold_of):
        words = np.tile(fold_of == fold, N_VARIANTS).nonzero()[0]
        counts = entries.count((fold_of != fold).nonzero()[0])
        # Some rare words are hidden too: other text has more new words than a treebank's own.
        lexicon = lexicon_of(
            counts * ~(entries.is_rare(counts) & (entries.word % N_LEXICONS == fold))
        )
        folds.append(Fold(words, lexicon, spell(table.form.take(words), classes)))
    return folds


def join_lattices(folds: list[Fold], codes: Codes) -> tuple[Lattice, Ints]:
    """One lattice in which each fold has word types of its own, and each word's type in it."""
    lattices = [propose(fold.spelling, fold.lexicon, codes) for fold in folds]
    types, n_types = np.empty(sum(len(fold.words) for fold in folds), np.int64), 0
    for fold in folds:
        types[fold.words] = fold.spelling.types + n_types
        n_types += len(fold.spelling.keys)
    bounds = bounds_of(np.concatenate([np.diff(lattice.bounds) for lattice in lattices]))
    traits = np.vstack([*(lattice.traits[:-1] for lattice in lattices), lattices[0].traits[-1]])
    return Lattice(bounds, np.vstack([lattice.candidates for lattice in lattices]), traits), types
