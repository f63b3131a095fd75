"""Collect what the lexicon, a dictionary and a suffix guesser say for each tag of one word."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Codes, Floats, Ints
from udlite.kernels.jit import helper
from udlite.tagger.lexicon import (
    COUNT,
    FORM_CASING,
    NO_ENDING,
    TAG,
    VALUE,
    Counts,
    Lexicon,
    entries_of,
)
from udlite.tagger.tagset import UPOS
from udlite.text.hashing import mix
from udlite.text.spelling import CASING, EXACT, LOWER, SHAPE, SUFFIX

# The kinds of evidence. RANK sums them up, and is never 0 for a tag that has any.
SEEN, SEEN_AS_CASED, LISTED, FORCED, GUESSED, DERIVED, RANK = range(N_KINDS := 7)
GUESSER_SUFFIXES = 6
SMOOTHING = 1.5  # how far each distinct tag of a suffix makes the guesser back off
LEAST_MASS = 0.01


class Evidence(NamedTuple):
    amounts: Floats  # (tags, N_KINDS)
    met: Ints  # how many tags have evidence, then those tags

    @staticmethod
    def empty(n_tags: int) -> "Evidence":
        return Evidence(np.zeros((n_tags, N_KINDS), np.float32), np.zeros(n_tags + 1, np.int64))


@helper
def note(evidence: Evidence, tag: int, kind: int, amount: float) -> None:
    amounts, met = evidence
    if amounts[tag, RANK] == 0:
        amounts[tag, RANK] = 1
        met[0] += 1
        met[met[0]] = tag
    amounts[tag, kind] += amount


@helper
def clear(evidence: Evidence) -> None:
    for at in range(1, evidence.met[0] + 1):
        for kind in range(N_KINDS):
            evidence.amounts[evidence.met[at], kind] = 0
    evidence.met[0] = 0


@helper
def recall(lexicon: Lexicon, keys: Ints, evidence: Evidence) -> tuple[int, int, bool]:
    """Returns how often the word was seen, how often in this casing, and if its tags are forced."""
    analyses, frequency, as_cased, is_forced = lexicon.analyses, 0, 0, False
    for source in range(5):
        counts = lexicon.words if source == 0 else lexicon.listed if source < 3 else lexicon.forced
        kind = SEEN if source == 0 else LISTED if source < 3 else FORCED
        first, last = entries_of(counts, keys[EXACT if source % 2 else LOWER])
        for entry in range(first, last):
            analysis, count = counts.entries[entry, VALUE], counts.entries[entry, COUNT]
            note(evidence, analyses[analysis, TAG], kind, count)
            is_forced |= kind == FORCED
            frequency += count * (kind == SEEN)
            if kind == SEEN and analyses[analysis, FORM_CASING] == keys[CASING]:
                evidence.amounts[analyses[analysis, TAG], SEEN_AS_CASED] += count
                as_cased += count
    return frequency, as_cased, is_forced


@helper
def guess(guesses: Counts, keys: Ints, casing: int, mass: float, evidence: Evidence) -> None:
    """Share out `mass` from the longest suffix down to the shape and nothing (Brants, 2000)."""
    for size in range(GUESSER_SUFFIXES, -2, -1):
        key = keys[SUFFIX + size - 1] if size > 0 else keys[SHAPE] if size == 0 else NO_ENDING
        first, last = entries_of(guesses, mix(key, casing))
        weight = kept = SMOOTHING * (last - first)
        for entry in range(first, last):
            weight += guesses.entries[entry, COUNT]
        for entry in range(first, last):
            share = mass / weight * guesses.entries[entry, COUNT]
            note(evidence, guesses.entries[entry, VALUE], GUESSED, share)
        mass *= kept / weight if last > first else 1.0
        if mass < LEAST_MASS:
            break


@helper
def derive(
    lexicon: Lexicon, codes: Codes, options: Ints, evidence: Evidence
) -> tuple[int, int, int]:
    """Credit the tags under which the word would be a form of a known lemma.

    `options` come from `possible_lemmas`. Returns keys for the likeliest lemma, its tag, its edit.
    """
    known, edit_tags = lexicon.lemmas, lexicon.edit_tags
    best, keys = 0, (0, 1, 0)
    for option in range(len(options)):
        edit, lemma = options[option, 0], options[option, 1]
        first, last = entries_of(known, lemma)
        if first == last:
            continue
        uposes = support = 0
        for entry in range(first, last):
            uposes |= 1 << codes[known.entries[entry, VALUE], UPOS]
        start, stop = entries_of(edit_tags, mix(edit, 1))
        for entry in range(start, stop):
            fits = uposes >> codes[edit_tags.entries[entry, VALUE], UPOS] & 1
            support += fits * edit_tags.entries[entry, COUNT]
        for entry in range(start, stop):
            tag = edit_tags.entries[entry, VALUE]
            if uposes >> codes[tag, UPOS] & 1:
                note(evidence, tag, DERIVED, edit_tags.entries[entry, COUNT] / (support + 1))
        if support > best:
            best, keys = support, (lemma, known.entries[first, VALUE] + 2, mix(edit, uposes))
    return keys
