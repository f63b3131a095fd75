"""What a change to a tree makes false."""

import numpy as np

from udlite.document.spacing import without_attribute
from udlite.document.table import NO_HEAD, Extras, Table
from udlite.kernels.arrays import Bools, owners
from udlite.text.hashing import hash_strings
from udlite.text.strings import Strings


def clear_stale(before: Table, after: Table) -> Table:
    """`after`, the same words with other trees, less the cells that held only for `before`.

    A word that moved loses its `Confidence`, as do all if `after` brings confidences of its own.
    """
    moved = before.head != after.head
    is_rescored = after.confidence is not None and after.confidence is not before.confidence
    if b"Confidence=" in after.misc.data.tobytes():
        rows = (moved | is_rescored).nonzero()[0]
        cleared = without_attribute(after.misc.take(rows), "Confidence")
        after = after._replace(misc=after.misc.replace(rows, cleared))
    if not is_rescored and moved.any():
        after = after._replace(confidence=None)
    if after.deps.is_blank().all():
        return after
    changed = moved & (before.head != NO_HEAD) | _is_relabelled(before.deprel, after.deprel)
    return _without_graphs(after, changed)


def _is_relabelled(before: Strings, after: Strings) -> Bools:
    """A new subtype, as from `obl` to `obl:in`, makes nothing false."""
    rows = ((hash_strings(before) != hash_strings(after)) & ~before.is_blank()).nonzero()[0]
    pairs = zip(before.take(rows).tolist(), after.take(rows).tolist(), strict=True)
    relabelled = np.zeros(before.size, np.bool_)
    relabelled[rows] = [old.partition(":")[0] != new.partition(":")[0] for old, new in pairs]
    return relabelled


def _without_graphs(table: Table, changed: Bools) -> Table:
    """An enhanced graph goes whole, with its empty nodes: a part of one is not valid CoNLL-U."""
    sentence_of = owners(table.bounds)
    stale = np.intersect1d(sentence_of[changed], sentence_of[~table.deps.is_blank()])
    words = table.words_of(stale)
    sentence, after, covers, lines = table.extras
    kept = ((covers > 0) | ~np.isin(sentence, stale)).nonzero()[0]
    return table._replace(
        deps=table.deps.replace(words, Strings.repeat("_", len(words))),
        extras=Extras(sentence[kept], after[kept], covers[kept], lines.take(kept)),
    )
