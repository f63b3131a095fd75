"""Turn a lemma list into a tagger's vocabulary."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from udlite.tagger.counting import Inventory
from udlite.tagger.edits import derive
from udlite.tagger.vocabulary import KEY_MASK, READING, Vocabulary
from udlite.text.hashing import Index, distinct, hash_strings
from udlite.text.spelling import LOWER, spell
from udlite.text.strings import Strings

MOST_READINGS = 12  # of a form


def build_vocabulary(
    rows: Sequence[tuple[str, str, str]], most: int, inventory: Inventory, base: Vocabulary
) -> Vocabulary:
    """Of the first `most` forms, followed by the base's others. Edits go into the inventory."""
    if not rows:
        return base
    forms, lemmas = (spell(Strings.of(row[n] for row in rows), is_composed=True) for n in (0, 1))
    keys = forms.keys[forms.types, LOWER] & KEY_MASK
    numbers, firsts = distinct(keys)
    lower, lower_lemmas = forms.views(lower=True), lemmas.views(lower=True)

    kinds: dict[str, int] = {}
    by_form: dict[int, dict[tuple[int, int, bool], bool]] = defaultdict(dict)
    columns = numbers.tolist(), forms.types.tolist(), lemmas.types.tolist(), rows
    for number, form_type, lemma_type, (_, typed, tags) in zip(*columns, strict=True):
        if number < most:
            form, lemma, is_capitalized = (
                lower[form_type],
                lower_lemmas[lemma_type],
                typed[0].isupper(),
            )
            edit = inventory.edits.setdefault(
                derive(form, form, lemma, lemma)[0], len(inventory.edits)
            )
            # Without tags, the two endings tell most about a form's inflection.
            name = (
                tags
                if tags != "_"
                else f"_ {form[-2:]} {lemma[-2:]} {form == lemma} {is_capitalized}"
            )
            kind = len(base.kinds) + kinds.setdefault(name, len(kinds))
            by_form[number][edit, kind, is_capitalized] = tags != "_"

    runs: dict[tuple[tuple[int, int, bool], ...], int] = {}
    readings: list[tuple[int, ...]] = []
    starts = []
    for own in by_form.values():
        tagged = {reading[0] for reading, is_tagged in own.items() if is_tagged}
        kept = [
            reading for reading, is_tagged in own.items() if is_tagged or reading[0] not in tagged
        ]
        run = tuple(sorted(kept[:MOST_READINGS]))
        if run not in runs:
            runs[run] = len(base.readings) + len(readings)
            readings += [(*reading, len(run) - n) for n, reading in enumerate(run)]
        starts.append(runs[run])
    keys, (old_keys, old_starts) = keys[firsts[:most]], base.forms.items()
    is_kept = ~np.isin(old_keys, keys)
    return Vocabulary(
        Index.of(np.append(keys, old_keys[is_kept]), np.append(starts, old_starts[is_kept])),
        np.concatenate((base.readings, np.array(readings, READING))).astype(READING),
        np.append(base.kinds, hash_strings(Strings.of(kinds)) & KEY_MASK),
    )
