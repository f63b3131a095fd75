"""Tag words of which some cells are given, so that the other cells suit those."""

import numpy as np

from udlite.document.table import Morphology, Table
from udlite.kernels.arrays import Ints
from udlite.tagger.candidates import Allowed
from udlite.tagger.model import Tagger
from udlite.text.hashing import distinct, hash_strings, mix_arrays
from udlite.text.spelling import Spelling


def predict_given(
    tagger: Tagger, table: Table, spelling: Spelling, has_feats: bool = False
) -> Morphology:
    """Each word gets a tag that is as near to its given cells as the tagset has.

    With `has_feats`, a `_` there means that the word has no features.
    """
    if not table.n_words:
        return table.morphology()
    types, firsts = distinct(
        mix_arrays(
            hash_strings(table.lemma, table.upos, table.xpos, table.feats, table.deprel),
            spelling.types,
        )
    )
    old_types = spelling.types[firsts]
    spelling = spelling._replace(
        types=types,
        keys=spelling.keys[old_types],
        spans=spelling.spans[old_types],
        marks=spelling.marks[old_types],
    )
    columns = table.upos, table.xpos, table.feats, table.deprel
    cells = zip(*(column.take(firsts).tolist() for column in columns), strict=True)

    numbers: dict[tuple[tuple[str, ...], frozenset[str]], int] = {}
    pairs = zip(cells, _uposes_by_lemma(tagger, table, spelling, firsts), strict=True)
    rows = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], np.int64)
    masks = np.array([tagger.matcher.nearest(*pair, has_feats) for pair in numbers])
    rows[np.take(masks.all(1), rows)] = -1
    return tagger.predict(spelling, table.bounds, Allowed(rows, masks))


def _uposes_by_lemma(
    tagger: Tagger, table: Table, spelling: Spelling, firsts: Ints
) -> list[frozenset[str]]:
    """For each type that has a lemma and no UPOS: those under which it would get that lemma."""
    found: list[frozenset[str]] = [frozenset()] * len(firsts)
    asked = (table.upos.is_blank() & ~table.lemma.is_blank())[firsts].nonzero()[0]
    if len(asked):
        names, tags = np.unique(tagger.tagset.upos.tolist(), return_index=True)
        words = spelling._replace(types=asked.repeat(len(tags)))
        lemmas = hash_strings(tagger.lemmas(words, np.tile(tags, len(asked)))).reshape(
            len(asked), -1
        )
        matches = lemmas == hash_strings(table.lemma.take(firsts[asked]))[:, None]
        for word_type, row in zip(asked.tolist(), matches, strict=True):
            found[word_type] = frozenset(names[row].tolist())
    return found
