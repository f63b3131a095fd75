"""Each word's candidate tags, and the traits by which it informs its neighbours."""

from typing import Any, NamedTuple

import numpy as np

from udlite.grammar.upos import PUNCT, SYM
from udlite.kernels.arrays import Array, Bools, Ints, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.ranking import RANKED, offer
from udlite.kernels.workspace import Workspace, empty, zeros
from udlite.tagger.evidence import (
    AMOUNTS,
    Evidence,
    attest,
    derive,
    expect_guess,
    guess,
    note,
    recall,
)
from udlite.tagger.lexicon import (
    ANY_UPOS,
    FORCED,
    LISTED,
    MOST_EDITS,
    OPTION,
    SEEN,
    Lexicon,
    casing_of,
    expect_words,
    listed_lemmas,
    possible_lemmas,
)
from udlite.text import kinds
from udlite.text.spelling import CASING, N_KEYS, NO_LETTERS, SMALL, Spelling
from udlite.text.unicode import Unicode, about

# A word's traits are its spelling keys and these. The LEMMA ones describe its likeliest lemma.
# Model files name traits and clues by their numbers, so new ones go at the end.
POSSIBLE_UPOS, TOP_TAG, TOP_GROUP, TOP_UPOS, FREQUENCY, LEMMA, LEMMA_TAG, LEMMA_EDIT, READINGS = (
    range(N_KEYS, N_TRAITS := N_KEYS + 9)
)
# A candidate's clues: how each kind of evidence rates it.
BY_LEXICON, BY_GUESSER, BY_LEMMA, BY_VOCABULARY = range(N_CLUES := 4)
CANDIDATE = record(tag="i4", clues=("i2", N_CLUES))

FREQUENT = 30  # from here on, a word has shown all its tags
MOST_CANDIDATES, MOST_GUESSES, FEWEST_GUESSES = 48, 24, 3
LEAST_RANK, LEAST_SHARE = 0.002, 0.003  # the latter of the best candidate's rank
POSSIBLE_SHARE = 0.1
OWN_CASING = 0.7  # of the guess for a word with capitals or digits comes from words like it
NEVER_CASED = 15  # a level above all others

# Only the tags that fit best are candidates. These bits make up the fit, the least first.
HAS_EVIDENCE, SUITS_SPELLING, IS_FORCED, IS_ALLOWED = 1, 2, 4, 8


class Allowed(NamedTuple):
    """The tags that suit what is given: masks[rows[type]], or any if that is -1 or missing."""

    rows: Ints
    masks: Bools


ANY_TAGS = Allowed(np.zeros(0, np.int64), np.zeros((0, 0), np.bool_))


class Lattice(NamedTuple):
    """Word type t has candidates bounds[t]:bounds[t + 1], at least one."""

    bounds: Ints
    candidates: Array  # of CANDIDATE
    traits: Ints  # (types + 1, N_TRAITS); the last row stands for no word


@kernel
def propose(
    work: Workspace,
    lexicon: Lexicon,
    codes: Array,
    spelling: Spelling,
    allowed: Allowed,
    unicode: Unicode,
) -> Lattice:
    n_types, edits = len(spelling.keys), lexicon.edits
    evidence = Evidence(zeros(work, len(codes), AMOUNTS), empty(work, len(codes) + 1, np.int64))
    options, best = empty(work, MOST_EDITS, OPTION), empty(work, MOST_CANDIDATES, RANKED)
    all_traits = zeros(work, (n_types + 1, N_TRAITS), np.int64)
    bounds = zeros(work, n_types + 1, np.int64)
    candidates = empty(work, n_types * MOST_CANDIDATES, CANDIDATE)
    for trait in range(N_TRAITS):
        all_traits[n_types, trait] = -1
    for word in range(n_types):
        traits, lower = (
            all_traits[word],
            spelling.lower[spelling.spans[word, 0] : spelling.spans[word, 1]],
        )
        if word + 2 < n_types:
            expect_words(lexicon, spelling.keys[word + 1], spelling.keys[word + 2])
            expect_guess(lexicon.guesses, spelling.keys[word + 1])
        for key in range(N_KEYS):
            traits[key] = spelling.keys[word, key]
        casing = traits[CASING] = casing_of(lexicon.words.seen, lexicon.analyses, traits)
        mask, evidence.met[0] = allowed.rows[word] if len(allowed.rows) else -1, 0

        frequency, as_cased = recall(lexicon.words, lexicon.analyses, traits, evidence)
        is_open, traits[LEMMA_TAG] = frequency < FREQUENT or mask >= 0, 1
        # The guesses for SMALL are those of all words together.
        for is_own in range(2 if casing != SMALL else is_open):
            mass = OWN_CASING if is_own else 1 - OWN_CASING * (casing != SMALL)
            guess(lexicon.guesses, traits, casing if is_own else SMALL, mass, evidence)
        n_listed = n_options = listed_lemmas(lexicon.vocabulary, edits, traits, lower, options)
        if is_open:
            traits[READINGS] = attest(
                lexicon.vocabulary, lexicon.kind_tags, options[:n_listed], evidence
            )
            if not n_listed:
                n_options = possible_lemmas(
                    lexicon.endings, edits, traits, lower, ANY_UPOS, options
                )
            found = derive(lexicon.lemmas, lexicon.edit_tags, codes, options[:n_options], evidence)
            traits[LEMMA], traits[LEMMA_TAG], traits[LEMMA_EDIT] = found
        # Only if nothing speaks for any allowed tag are they all candidates.
        n_suited = 0
        for at in range(1, evidence.met[0] + 1):
            if mask < 0 or allowed.masks[mask, evidence.met[at]]:
                evidence.amounts[evidence.met[at]].guessed += LEAST_RANK * (mask >= 0)
                n_suited += 1
        for tag in range(0 if n_suited else len(codes) if mask >= 0 else 1):
            if mask < 0 or allowed.masks[mask, tag]:
                note(evidence, tag).guessed += LEAST_RANK

        is_mark = casing == NO_LETTERS and about(unicode, lower[0]).kind == kinds.PUNCTUATION
        best_fit = 0
        for at in range(1, evidence.met[0] + 1):
            own = evidence.amounts[evidence.met[at]]
            own.fit = _fit(own, codes[evidence.met[at]].upos, is_mark, casing)
            own.fit |= IS_ALLOWED * (mask >= 0 and allowed.masks[mask, evidence.met[at]])
            best_fit = max(best_fit, own.fit)
        n_guesses = max(MOST_GUESSES // (1 + min(frequency, as_cased + 3)), FEWEST_GUESSES)
        count = _select(evidence, best_fit, n_guesses * (as_cased < FREQUENT or mask >= 0), best)

        for n in range(count):
            candidate, tag = candidates[bounds[word] + n], best[n].item
            candidate.tag, has_lemma = tag, traits[LEMMA] != 0
            _rate(
                evidence.amounts[tag],
                (frequency, as_cased),
                has_lemma,
                n_listed > 0,
                candidate.clues,
            )
            if best[n].score > POSSIBLE_SHARE * best[0].score:
                traits[POSSIBLE_UPOS] |= 1 << codes[tag].upos
        top = codes[best[0].item]
        traits[TOP_TAG], traits[TOP_GROUP], traits[TOP_UPOS] = (
            best[0].item + 1,
            top.group + 1,
            top.upos + 1,
        )
        traits[FREQUENCY], bounds[word + 1] = _familiarity(frequency) + 1, bounds[word] + count
    return Lattice(bounds, candidates[: bounds[n_types]], all_traits)


@helper
def _fit(own: Any, upos: int, is_mark: bool, casing: int) -> int:
    """Unless data says otherwise, punctuation is tagged as such, and words are not."""
    suits = upos == PUNCT or upos == SYM if is_mark else upos != PUNCT or casing == NO_LETTERS
    suits |= own.counts[SEEN] + own.counts[LISTED] + own.counts[FORCED] > 0
    return HAS_EVIDENCE | SUITS_SPELLING * suits | IS_FORCED * (own.counts[FORCED] > 0)


@helper
def _select(evidence: Evidence, best_fit: int, n_guesses: int, best: Array) -> int:
    """Rank the tags that fit best, and return how many to keep. This uses the evidence up."""
    count, room = 0, n_guesses
    for at in range(1, evidence.met[0] + 1):
        counts = evidence.amounts[evidence.met[at]].counts
        room += counts[SEEN] + counts[LISTED] + counts[FORCED] > 0
    best = best[: max(room, 1)]
    for at in range(1, evidence.met[0] + 1):
        own = evidence.amounts[evidence.met[at]]
        known = own.counts[SEEN] + own.counts[LISTED] + own.counts[FORCED] + 2 * own.as_cased
        rank = known + own.guessed + own.attested + 0.5 * own.derived
        if own.fit == best_fit and (rank >= LEAST_RANK or not count):
            count = offer(best, count, evidence.met[at], rank)
        own.fit = 0
    while best[count - 1].score < LEAST_SHARE * best[0].score:
        count -= 1
    return count


@helper
def _level(x: float) -> int:
    """A coarse logarithm, of four bits for shares; 0 only for 0."""
    exponent = (int(np.float64(x).view(np.int64)) >> 52) - 1022
    return max(exponent + 10, 1) if x > 0 else 0


@helper
def _familiarity(frequency: int) -> int:
    return min(_level(frequency + 0.0), 15)


@helper
def _rate(own: Any, seen: tuple[int, int], has_lemma: bool, is_listed: bool, clues: Array) -> None:
    """Each clue packs a few small numbers. `seen` is what `recall` returned."""
    frequency, as_cased = seen
    share = _level(own.counts[SEEN] / (frequency + 0.1))
    cased_share = _level(own.as_cased / (as_cased + 0.1)) if as_cased else NEVER_CASED
    clues[BY_LEXICON] = _familiarity(frequency) << 8 | share << 4 | (cased_share + 1) // 2

    rarity = min(frequency, 2)
    clues[BY_GUESSER] = rarity << 4 | _level(own.guessed + 0.0)
    clues[BY_VOCABULARY] = rarity << 5 | is_listed << 4 | _level(own.attested + 0.0)

    derived = (_level(own.derived + 0.0) + 1) // 2
    is_in_dictionary = own.counts[LISTED] + own.counts[FORCED] > 0
    clues[BY_LEMMA] = (frequency > 0) << 6 | has_lemma << 5 | derived << 1 | is_in_dictionary
