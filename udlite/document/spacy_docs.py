"""Tables as spaCy's `Doc`, and noun chunks for a `Doc` with Universal Dependencies' relations."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udlite.document.phrases import noun_phrases
from udlite.document.table import Table
from udlite.kernels.arrays import Array, Bools, Ints
from udlite.optional import import_optional
from udlite.text.hashing import distinct, hash_strings
from udlite.text.strings import Strings

GAP = -1  # in place of a word, for a token of whitespace


def to_spacy(text: str, table: Table, offsets: Ints, vocab: Any, expand: bool = True) -> Any:
    """With `expand`, words that do not spell their token take its place, and so change the text.

    Without it, such a token stays whole, and has the annotation of its highest word.
    """
    spacy = import_optional("spacy", "to_spacy")
    if vocab is None:
        vocab = spacy.vocab.create_vocab("xx", spacy.util.get_lang_class("xx").Defaults)
    starts, ends = offsets.T
    continues = np.append(False, starts[1:] < ends[:-1])[: table.n_words]  # it shares a token
    group = np.arange(table.n_words) if expand else (~continues).cumsum() - 1
    words = np.arange(table.n_words) if expand else _highest_words(table, group)
    texts = [text[start:end] for start, end in offsets[words].tolist()]
    is_inner = np.append(continues[1:], False)[: len(words)] & expand
    unspelt = (is_inner | continues[words] & expand | (starts == ends)[words]).nonzero()[0]
    for at, form in zip(unspelt.tolist(), table.form.take(words[unspelt]).tolist(), strict=True):
        texts[at] = form

    # Gap i comes before word i. One space at its start is a flag, and the rest of it a token.
    gap_starts, gap_ends = np.append(0, ends[words]), np.append(starts[words], len(text))
    codes = np.frombuffer(f"{text}\0".encode("utf-32-le"), np.uint32)
    is_spaced = (codes[gap_starts] == ord(" ")) & (gap_starts < gap_ends)
    is_spaced[0] = False
    gap_starts += is_spaced
    gaps = (gap_starts < gap_ends).nonzero()[0]
    blanks = [text[gap_starts[gap] : gap_ends[gap]] for gap in gaps]
    doc = spacy.tokens.Doc(
        vocab,
        np.insert(np.array(texts, object), gaps, np.array(blanks, object)).tolist(),
        np.insert(is_spaced[1:] | is_inner, gaps, False).tolist(),
    )
    annotate(doc, table, np.insert(words, gaps, GAP), group + gaps.searchsorted(group, "right"))
    return doc


def _highest_words(table: Table, group: Ints) -> Ints:
    """Of each group of words, the nearest to the root. Merged so, a tree stays a tree."""
    ancestors = np.append(table.parents(), -1)
    depths = (ancestors >= 0).astype(np.int64)
    for _ in range(int(table.lengths.max(initial=0)).bit_length()):  # twice as high each time
        depths, ancestors = depths + depths[ancestors], ancestors[ancestors]
    return np.lexsort((depths[:-1], group))[np.diff(group, prepend=-1) > 0]


def annotate(doc: Any, table: Table, word_of_token: Ints, token_of_word: Ints) -> None:
    """Copy the table's annotation to the tokens. Whitespace gets what spaCy's own models give."""
    from spacy.parts_of_speech import IDS

    doc.noun_chunks_iterator = noun_chunks
    if not table.n_words:
        return
    add, is_gap = doc.vocab.strings.add, word_of_token == GAP

    def keys(column: Strings, key: Callable[[str], int], gap: Array | int) -> Array:
        numbers, firsts = distinct(hash_strings(column))
        known = [key("" if cell == "_" else cell) for cell in column.take(firsts).tolist()]
        return np.where(is_gap, np.uint64(gap), np.array(known, np.uint64)[numbers[word_of_token]])

    columns: dict[str, Array] = {}
    if not table.lemma.is_blank().all():
        forms, lemmas = doc.to_array("ORTH"), keys(table.lemma, add, 0)
        columns["LEMMA"] = np.where(is_gap | (forms == add("_")) & (lemmas == 0), forms, lemmas)
    if not table.upos.is_blank().all():
        columns["POS"] = keys(table.upos, lambda tag: IDS.get(tag, 0), IDS["SPACE"])
        columns["MORPH"] = keys(table.feats, doc.vocab.morphology.add, doc.vocab.morphology.add(""))
    if not table.xpos.is_blank().all():
        columns["TAG"] = keys(table.xpos, add, add("_SP"))
    places = np.arange(len(doc))
    if table.head.min() >= 0:
        # A root is its own head, and whitespace hangs on the token before it, or else the first.
        parents = table.parents()[word_of_token]
        is_root = (parents < 0) & ~is_gap
        heads = np.where(is_gap, abs(places - 1), token_of_word[parents])
        columns["HEAD"] = np.where(is_root, 0, heads - places).astype(np.uint64)
        relations = keys(table.deprel, lambda name: add(name or "dep"), add("dep"))
        columns["DEP"] = np.where(is_root, np.uint64(add("ROOT")), relations)
    else:
        opens: Bools = np.isin(places, [0, *token_of_word[table.bounds[1:-1]]])
        columns["SENT_START"] = np.where(opens, 1, -1).astype(np.uint64)
    doc.from_array(list(columns), np.column_stack(list(columns.values())))


def noun_chunks(doclike: Any) -> Iterator[tuple[int, int, int]]:
    """spaCy's own rules for most languages expect other relations. These follow `noun_phrases`."""
    doc = doclike.doc
    if len(doc) and not doc.has_annotation("DEP"):
        raise ValueError("noun chunks need trees; parse the text first")
    rows = doc.to_array(["IS_SPACE", "HEAD", "ORTH", "POS", "DEP"]).reshape(-1, 5)
    is_word = rows[:, 0] == 0
    places = is_word.nonzero()[0]
    heads = places + rows[places, 1].astype(np.int64)
    parents = np.where(is_word[heads], places.searchsorted(heads), -1)

    def strings(keys: Array) -> Strings:
        known, numbers = np.unique(keys, return_inverse=True)
        return Strings.of(doc.vocab.strings[key] for key in known.tolist()).take(numbers)

    starts, stops, _ = noun_phrases(parents, *map(strings, rows[places, 2:].T)).T
    label = doc.vocab.strings.add("NP")
    for start, last in zip(places[starts].tolist(), places[stops - 1].tolist(), strict=True):
        yield start, last + 1, label
