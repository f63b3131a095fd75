"""The features with which a new tagger is trained."""

from udlite.grammar.upos import UNIVERSAL
from udlite.tagger.candidates import (
    FREQUENCY,
    LEMMA,
    LEMMA_EDIT,
    LEMMA_TAG,
    N_CLUES,
    POSSIBLE_UPOS,
    READINGS,
    TOP_GROUP,
    TOP_TAG,
    TOP_UPOS,
)
from udlite.tagger.templates import (
    AFTER,
    AFTER_2,
    BEFORE,
    BEFORE_2,
    HERE,
    N_NEIGHBOURS,
    NOTHING,
    TAG,
    UPOS,
    Templates,
)
from udlite.text.spelling import CASING, CLASS, EXACT, LOWER, N_CLASSES, PREFIX, SHAPE, SUFFIX


def _landmark(uposes: str, is_ahead: bool) -> tuple[int, ...]:
    return sum(1 << UNIVERSAL.index(upos) + 1 for upos in uposes.split()), is_ahead


VERB_BEFORE, NOUN_BEFORE, ADPOSITION_BEFORE, VERB_AFTER, NOUN_AFTER = range(
    N_NEIGHBOURS, N_NEIGHBOURS + 5
)
LANDMARKS = [
    *(_landmark(uposes, False) for uposes in ("VERB AUX", "NOUN PROPN PRON", "ADP")),
    *(_landmark(uposes, True) for uposes in ("VERB AUX", "NOUN PROPN")),
]
OWN: list[tuple[int, ...]] = [
    *((HERE, trait) for trait in (EXACT, LOWER, SHAPE, POSSIBLE_UPOS, TOP_TAG, READINGS)),
    *((HERE, trait) for trait in (LEMMA, LEMMA_TAG, LEMMA_EDIT)),
    *((HERE, SUFFIX + n) for n in range(7)),
    *((HERE, PREFIX + n) for n in range(6)),
    *((HERE, CLASS + n) for n in range(N_CLASSES)),
    *((HERE, CASING, HERE, trait) for trait in (FREQUENCY, SUFFIX + 1, READINGS)),
]
CONTEXT: list[tuple[int, ...]] = [
    *((place, LOWER) for place in (BEFORE_2, BEFORE, AFTER, AFTER_2)),
    *((place, POSSIBLE_UPOS) for place in (BEFORE, AFTER, AFTER_2)),
    *((place, SUFFIX + 1) for place in (BEFORE, AFTER)),
    *((place, TOP_TAG) for place in (BEFORE, AFTER, VERB_BEFORE, VERB_AFTER)),
    *((place, TOP_TAG) for place in (NOUN_BEFORE, NOUN_AFTER)),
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
]
SINGLES: list[tuple[int, ...]] = [
    *((clue, trait) for clue in range(N_CLUES) for trait in (NOTHING, UPOS)),
    *((TAG, trait) for trait in (LOWER, SUFFIX + 1, NOTHING)),
]
TEMPLATES = Templates.of(OWN, CONTEXT, LANDMARKS, SINGLES)
