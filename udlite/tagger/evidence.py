"""Collect what the lexicon, the vocabulary and a suffix guesser say for each tag of one word."""

from typing import Any, NamedTuple

from udlite.kernels.arrays import Array, Ints, record
from udlite.kernels.jit import helper
from udlite.tagger.counts import Counts, entries_of
from udlite.tagger.lexicon import N_SOURCES, NO_ENDING, SEEN, Sources
from udlite.tagger.vocabulary import Vocabulary
from udlite.text.hashing import expect, mix
from udlite.text.spelling import CASING, EXACT, LOWER, SHAPE, SMALL, SUFFIX

GUESSER_SUFFIXES = 6
SMOOTHING = 1.5  # how far each distinct tag of a suffix makes the guesser back off
LEAST_MASS = 0.01

AMOUNTS = record(
    counts=("f4", N_SOURCES),
    as_cased="f4",  # of those SEEN
    guessed="f4",
    derived="f4",
    attested="f4",  # by the vocabulary
    fit="i4",  # 0 until there is any evidence
)


class Evidence(NamedTuple):
    amounts: Array  # of AMOUNTS, for each tag
    met: Ints  # how many tags have evidence, then those tags


@helper
def note(evidence: Evidence, tag: int) -> Any:
    """The tag's amounts, to add to."""
    own, met = evidence.amounts[tag], evidence.met
    if own.fit == 0:
        own.fit, own.as_cased, own.guessed, own.derived, own.attested = 1, 0, 0, 0, 0
        for source in range(N_SOURCES):
            own.counts[source] = 0
        met[0] += 1
        met[met[0]] = tag
    return own


@helper
def recall(words: Sources, analyses: Array, keys: Ints, evidence: Evidence) -> tuple[int, int]:
    """Returns how often the word was seen, and how often in this casing."""
    frequency = as_cased = 0
    for source in range(N_SOURCES):
        counts = words[source]
        for column in range(LOWER if source == SEEN else EXACT, LOWER + 1):
            for row in entries_of(counts, keys[column]):
                analysis, count = analyses[counts.entries[row].value], counts.entries[row].count
                own = note(evidence, analysis.tag)
                own.counts[source] += count
                frequency += count * (source == SEEN)
                if source == SEEN and analysis.form_casing == keys[CASING]:
                    own.as_cased += count
                    as_cased += count
    return frequency, as_cased


@helper
def guess(guesses: Counts, keys: Ints, casing: int, mass: float, evidence: Evidence) -> None:
    """Share out `mass` from the longest suffix down to the shape and nothing (Brants, 2000)."""
    for size in range(GUESSER_SUFFIXES, -2, -1):
        key = keys[SUFFIX + size - 1] if size > 0 else keys[SHAPE] if size == 0 else NO_ENDING
        rows = entries_of(guesses, mix(key, casing))
        weight = kept = SMOOTHING * (rows.stop - rows.start)
        for row in rows:
            weight += guesses.entries[row].count
        share = mass / weight
        for row in rows:
            note(evidence, guesses.entries[row].value).guessed += share * guesses.entries[row].count
        mass = kept * share if kept else mass
        if mass < LEAST_MASS:
            break


@helper
def expect_guess(guesses: Counts, keys: Ints) -> None:
    for size in range(3, GUESSER_SUFFIXES + 1):  # shorter suffixes are few, and stay in the cache
        expect(guesses.firsts, mix(keys[SUFFIX + size - 1], SMALL))


@helper
def attest(vocabulary: Vocabulary, kind_tags: Counts, options: Array, evidence: Evidence) -> int:
    """Credit the tags that go with the word's listed readings. Returns a key for their classes."""
    classes = 1
    for n in range(len(options)):
        kind = vocabulary.kinds[vocabulary.readings[options[n].reading].kind]
        rows, classes, weight = entries_of(kind_tags, kind), mix(classes, kind), 0.5
        for row in rows:
            weight += kind_tags.entries[row].count
        for row in rows:
            entry = kind_tags.entries[row]
            note(evidence, entry.value).attested += entry.count / weight
    return classes


@helper
def derive(
    lemmas: Counts, edit_tags: Counts, codes: Array, options: Array, evidence: Evidence
) -> tuple[int, int, int]:
    """Credit the tags under which the word would be a form of a known lemma.

    Returns keys for the likeliest lemma, its tag and its edit.
    """
    best, keys = 0, (0, 1, 0)
    for n in range(len(options)):
        expect(lemmas.firsts, options[n].lemma)
        expect(edit_tags.firsts, mix(options[n].edit, 1))
    for n in range(len(options)):
        option, uposes, support = options[n], 0, 0
        known = entries_of(lemmas, option.lemma)
        for row in known:
            uposes |= 1 << codes[lemmas.entries[row].value].upos
        if not uposes:
            continue
        rows = entries_of(edit_tags, mix(option.edit, 1))
        for row in rows:
            entry = edit_tags.entries[row]
            support += entry.count * (uposes >> codes[entry.value].upos & 1)
        for row in rows:
            entry = edit_tags.entries[row]
            if uposes >> codes[entry.value].upos & 1:
                note(evidence, entry.value).derived += entry.count / (support + 1)
        if support > best:
            top_tag = lemmas.entries[known.start].value
            best, keys = support, (option.lemma, top_tag + 2, mix(option.edit, uposes))
    return keys
