"""The tagger's features, as data. A template pairs two traits, each of some nearby word."""

import numpy as np

from udlite.tagger.candidates import (
    FREQUENCY,
    LEMMA,
    LEMMA_EDIT,
    LEMMA_TAG,
    POSSIBLE_UPOS,
    TOP_GROUP,
    TOP_TAG,
    TOP_UPOS,
)
from udlite.tagger.tagset import UNIVERSAL
from udlite.text.spelling import CASING, CLASS, EXACT, LOWER, N_CLASSES, PREFIX, SHAPE, SUFFIX

# Nearby words. A landmark is the nearest word whose likeliest UPOS is one of some set.
BEFORE_2, BEFORE, HERE, AFTER, AFTER_2 = range(N_NEIGHBOURS := 5)
VERB_BEFORE, NOUN_BEFORE, ADPOSITION_BEFORE, VERB_AFTER, NOUN_AFTER = range(5, N_PLACES := 10)
LANDMARKS = np.array(
    [
        sum(1 << UNIVERSAL.index(upos) + 1 for upos in names.split())
        for names in ("VERB AUX", "NOUN PROPN PRON", "ADP", "VERB AUX", "NOUN PROPN")
    ]
)


def _table(*templates: tuple[int, ...]) -> np.ndarray:
    return np.array([(template * 2)[:4] for template in templates])


# These depend on the word alone, and are summed once per distinct word.
OWN = _table(
    *(
        (HERE, trait)
        for trait in (EXACT, LOWER, SHAPE, POSSIBLE_UPOS, LEMMA, LEMMA_TAG, LEMMA_EDIT)
    ),
    *((HERE, SUFFIX + n) for n in range(7)),
    *((HERE, PREFIX + n) for n in range(6)),
    *((HERE, CLASS + n) for n in range(N_CLASSES)),
    (HERE, CASING, HERE, FREQUENCY),
    (HERE, CASING, HERE, SUFFIX + 1),
    (HERE, TOP_TAG),
)

CONTEXT = _table(
    *((place, LOWER) for place in (BEFORE_2, BEFORE, AFTER, AFTER_2)),
    *((place, POSSIBLE_UPOS) for place in (BEFORE, AFTER, AFTER_2)),
    *((place, SUFFIX + 1) for place in (BEFORE, AFTER)),
    *(
        (place, TOP_TAG)
        for place in (BEFORE, AFTER, VERB_BEFORE, VERB_AFTER, NOUN_BEFORE, NOUN_AFTER)
    ),
    *((place, CLASS + 1) for place in (BEFORE, AFTER)),
    (ADPOSITION_BEFORE, LOWER),
    (VERB_BEFORE, LOWER),
    (BEFORE, LOWER, HERE, LOWER),
    (HERE, LOWER, AFTER, LOWER),
    (BEFORE, TOP_UPOS, HERE, LOWER),
    (HERE, LOWER, AFTER, TOP_GROUP),
    (BEFORE, SHAPE, HERE, CASING),
    (HERE, CASING, AFTER, SHAPE),
    (BEFORE, TOP_UPOS, AFTER, TOP_UPOS),
    (AFTER, TOP_UPOS, AFTER_2, TOP_UPOS),
    (HERE, POSSIBLE_UPOS, AFTER, POSSIBLE_UPOS),
)
