"""Word classes for a model, from word vectors and from a user's lists."""

import numpy as np

from udlite.errors import LimitError
from udlite.files import PathLike
from udlite.text.hashing import Index, distinct
from udlite.text.spelling import LOWER, N_CLASSES, NO_KINSHIP, Kinship, spell
from udlite.text.strings import Strings
from udlite.training.vectors import cluster, read_classes, read_vectors

MOST_CLASSES = np.iinfo(np.int16).max


def word_classes(vectors: PathLike | None, lists: PathLike | None, seed: int) -> Kinship:
    """Three columns hold clusters of the vectors, from coarse to fine, and the last the lists'."""
    clusters = {} if vectors is None else cluster(*read_vectors(vectors), seed)
    listed = {} if lists is None else read_classes(lists)
    if not clusters and not listed:
        return NO_KINSHIP
    names = {name: number for number, name in enumerate(dict.fromkeys(listed.values()), 1)}
    if len(names) > MOST_CLASSES:
        raise LimitError(f"{lists} has more than {MOST_CLASSES:,} classes")
    spelling = spell(Strings.of([*clusters, *listed]))
    keys = spelling.keys[spelling.types, LOWER]
    rows, firsts = distinct(keys)
    classes = np.zeros((len(firsts), N_CLASSES), np.int16)
    # Of words that differ only in case, the first, which is the more frequent, decides.
    own = firsts[firsts < len(clusters)]
    classes[: len(own), :-1] = np.array(list(clusters.values())).reshape(-1, N_CLASSES - 1)[own] + 1
    classes[rows[len(clusters) :], -1] = [names[name] for name in listed.values()]
    return NO_KINSHIP._replace(words=Index.of(keys[firsts]), classes=classes)
