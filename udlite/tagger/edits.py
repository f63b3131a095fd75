"""Edit rules, which turn a form into its lemma."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Codes, Ints, bounds_of
from udlite.kernels.jit import helper
from udlite.text.hashing import ABSENT
from udlite.text.spelling import LOWER, hash_letters
from udlite.text.unicode import code_points, to_text

# What is cut from the front of the lower-cased form and added there, and the same at the back.
# An absolute rule cuts the whole form and adds the whole lemma.
Edit = tuple[str, str, str, str]
CUT_FRONT, ADD_FRONT, CUT_BACK, ADD_BACK = range(4)
IDENTITY: Edit = ("", "", "", "")

# How the lemma is cased. An analysis of a word that was met without a lemma has NO_LEMMA.
IN_LOWER_CASE, CAPITALIZE, AS_TYPED = range(N_CASINGS := 3)
NO_LEMMA = N_CASINGS
SHORTEST_STEM, LONGEST_SEARCH = 3, 60
SPACE = ord(" ")


class Edits(NamedTuple):
    """String s of edit e is letters[bounds[4 * e + s]:bounds[4 * e + s + 1]]."""

    letters: Codes
    bounds: Ints

    @staticmethod
    def of(edits: Sequence[Edit]) -> "Edits":
        strings = [string for edit in edits for string in edit]
        return Edits(code_points("".join(strings)), bounds_of(np.array(list(map(len, strings)))))

    @property
    def size(self) -> int:
        return len(self.bounds) // 4

    def tolist(self) -> list[Edit]:
        text, bounds = to_text(self.letters), self.bounds.tolist()
        strings = iter(text[start:end] for start, end in pairwise(bounds))
        return list(zip(strings, strings, strings, strings, strict=True))

    def check(self) -> None:
        require(self.letters.ndim == self.bounds.ndim == 1 and len(self.bounds) % 4 == 1)
        require(self.size and self.bounds[0] == self.bounds[4] == 0)
        require(self.bounds.min() == 0 and (np.diff(self.bounds) >= 0).all())
        require(self.bounds[-1] == len(self.letters) and not {*"\t\n"} & {*to_text(self.letters)})


def derive(form: str, lower: str, lemma: str, lower_lemma: str) -> tuple[Edit, list[int]]:
    """The edit from a form to a lemma, and the casings under which it gives the lemma exactly."""
    start = lemma_start = 0
    size = len(commonprefix((lower, lower_lemma)))
    if size < min(SHORTEST_STEM, len(lower_lemma)) and len(lower) + len(lemma) < LONGEST_SEARCH:
        match = SequenceMatcher(None, lower, lower_lemma).find_longest_match()
        if match.size >= max(size + 2, SHORTEST_STEM):
            start, lemma_start, size = match
    front, back = lower_lemma[:lemma_start], lower_lemma[lemma_start + size :]
    results = {
        IN_LOWER_CASE: lower_lemma,
        CAPITALIZE: lower_lemma[0].title() + lower_lemma[1:],
        AS_TYPED: front + form[start : start + size] + back,
    }
    if casings := [casing for casing, result in results.items() if result == lemma]:
        return (lower[:start], front, lower[start + size :], back), casings
    return ("", "", lower, lemma), [IN_LOWER_CASE]


@helper
def span(edits: Edits, edit: int, string: int) -> tuple[int, int]:
    return edits.bounds[4 * edit + string], edits.bounds[4 * edit + string + 1]


@helper
def stem(edits: Edits, edit: int, start: int, end: int) -> tuple[int, int]:
    """What the edit keeps of the word at start:end."""
    bounds, at = edits.bounds, 4 * edit
    front = bounds[at + CUT_FRONT + 1] - bounds[at + CUT_FRONT]
    return start + front, end - (bounds[at + CUT_BACK + 1] - bounds[at + CUT_BACK])


@helper
def lemma_key(edits: Edits, edit: int, lower: Codes, known: tuple[int, int]) -> int:
    """The LOWER key of what the edit makes of a word, or ABSENT if it does not fit.

    `known` is a count of the word's first letters and their key, so that edits can share that work.
    """
    start, end = stem(edits, edit, 0, len(lower))
    bounds = edits.bounds[4 * edit :]
    if start > end or (start < end and (lower[start] == SPACE or lower[end - 1] == SPACE)):
        return ABSENT
    for at in range(start):
        if lower[at] != edits.letters[bounds[CUT_FRONT] + at]:
            return ABSENT
    for at in range(len(lower) - end):
        if lower[end + at] != edits.letters[bounds[CUT_BACK] + at]:
            return ABSENT
    done, key = known
    if bounds[CUT_FRONT] < bounds[CUT_BACK] or done > end:  # the edit changes those letters
        done, key = start, hash_letters(LOWER, edits.letters, bounds[ADD_FRONT], bounds[CUT_BACK])
    key = hash_letters(key, lower, done, end)
    key = hash_letters(key, edits.letters, bounds[ADD_BACK], bounds[ADD_BACK + 1])
    return ABSENT if key == LOWER else key
