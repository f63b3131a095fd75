"""The view of a word that the models see, and the keys made from it, once per distinct word.

The view is in NFC, with typographic punctuation and spaces folded and invisible characters gone.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Codes, Int16s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.text import kinds
from udlite.text.hashing import ABSENT, Index, distinct, find, hash_strings, mix
from udlite.text.strings import NEWLINE, Strings
from udlite.text.unicode import UNICODE, Unicode, code_points, compose, to_text

N_SUFFIXES, N_PREFIXES, N_CLASSES = 8, 6, 4
# The columns of `Spelling.keys`. EXACT is absent for a word in lower case. SUFFIX + i has the last
# i + 1 letters, in lower case.
EXACT, LOWER, SHAPE, CASING, SUFFIX = range(5)
PREFIX = SUFFIX + N_SUFFIXES
CLASS = PREFIX + N_PREFIXES
N_KEYS = CLASS + N_CLASSES

# The values of CASING.
SMALL, CAPITALIZED, CAPITALS, MIXED, NUMERIC, NO_LETTERS = range(1, 7)
LONGEST_SHAPE = 6
FIRST_NON_LATIN, SPACE = 0x250, ord(" ")


class WordClasses(NamedTuple):
    """Classes of words, from vectors or from a user's lists, that serve as features."""

    words: Index  # by LOWER key
    classes: Int16s  # (words, N_CLASSES); 0 for none

    def check(self) -> None:
        require(self.classes.ndim == 2 and self.classes.shape[1] == N_CLASSES)
        self.words.check(len(self.classes))


NO_CLASSES = WordClasses(Index(np.zeros(1, np.int64)), np.zeros((0, N_CLASSES), np.int16))


class Spelling(NamedTuple):
    """Word i is of type types[i], whose view is letters[bounds[type]:bounds[type + 1]]."""

    types: Ints
    keys: Ints  # (types, N_KEYS)
    bounds: Ints
    letters: Codes
    lower: Codes  # the same letters in lower case

    def views(self, lower: bool = False) -> list[str]:
        """Each type's view, as a string."""
        text, bounds = to_text(self.lower if lower else self.letters), self.bounds.tolist()
        return [text[start:end] for start, end in pairwise(bounds)]


def spell(forms: Strings, classes: WordClasses = NO_CLASSES) -> Spelling:
    """`forms` hold no newline."""
    types, firsts = distinct(hash_strings(forms))
    codes = code_points(compose(forms.take(firsts).lines()))
    views = np.empty((2, 3 * len(codes)), np.int32)
    keys, bounds = np.zeros((len(firsts), N_KEYS), np.int64), np.zeros(len(firsts) + 1, np.int64)
    size = _fold(codes, UNICODE, bounds, views[0], views[1])
    spelling = Spelling(types, keys, bounds, views[0, :size], views[1, :size])
    _make_keys(spelling, UNICODE, classes.words.slots, classes.classes)
    return spelling


@helper
def hash_letters(key: int, letters: Codes, start: int, end: int) -> int:
    """Extend a key by letters. Starting from LOWER gives the LOWER key of a word."""
    while start < end:
        key = mix(key, letters[start])
        start += 1
    return key


@kernel
def _fold(codes: Codes, unicode: Unicode, bounds: Ints, letters: Codes, lower: Codes) -> int:
    size = word = 0
    for at in range(len(codes)):
        code = codes[at]
        if code == NEWLINE:
            size -= size > bounds[word] + 1 and letters[size - 1] == SPACE
            word += 1
            bounds[word] = size
            continue
        row = unicode.rows[code]
        if unicode.properties[row, kinds.KIND] == kinds.INVISIBLE:
            # Joiners belong to the spelling of emoji and of many scripts, but not of Latin.
            joins = unicode.properties[row, kinds.GLUE] & kinds.JOINS_PREVIOUS
            is_empty = size == bounds[word]
            if (
                codes[at + 1] != NEWLINE
                if is_empty
                else not joins or lower[size - 1] < FIRST_NON_LATIN
            ):
                continue
        # What is invisible may have stood between spaces, or between a space and the word's edge.
        if unicode.properties[row, kinds.KIND] <= kinds.SPACE and (
            letters[size - 1] == SPACE if size > bounds[word] else codes[at + 1] != NEWLINE
        ):
            continue
        for _ in range(unicode.properties[row, kinds.REPEAT]):
            letters[size] = code + unicode.properties[row, kinds.TO_FOLDED]
            lower[size] = letters[size] + unicode.properties[row, kinds.TO_LOWER]
            size += 1
    return size


@kernel
def _make_keys(spelling: Spelling, unicode: Unicode, known: Ints, classes: Int16s) -> None:
    keys, letters, lower = spelling.keys, spelling.letters, spelling.lower
    for word in range(len(keys)):
        start, end = spelling.bounds[word], spelling.bounds[word + 1]
        exact, whole, shape, suffix = LOWER, LOWER, SHAPE, SUFFIX
        last = runs = capitals = small = digits = 0
        starts_with_capital = False
        for at in range(start, end):
            exact, whole = mix(exact, letters[at]), mix(whole, lower[at])
            if at - start < N_PREFIXES:
                keys[word, PREFIX + at - start] = mix(whole, -PREFIX)
            if at - start < N_SUFFIXES:
                suffix = mix(suffix, lower[end - 1 - at + start])
                keys[word, SUFFIX + at - start] = suffix
            row = unicode.rows[letters[at]]
            kind = unicode.properties[row, kinds.KIND]
            capitals += kind == kinds.UPPER
            small += kind == kinds.LOWER or kind == kinds.LETTER
            digits += kind == kinds.DIGIT
            starts_with_capital |= at == start and capitals > 0
            look = kind + (unicode.properties[row, kinds.SCRIPT] << 8)
            look = -letters[at] if kind < kinds.DIGIT and letters[at] < 128 else look
            # Runs count once, but the number of digits tells years from other numbers.
            if (look != last or kind == kinds.DIGIT) and runs < LONGEST_SHAPE:
                shape, last, runs = mix(shape, look), look, runs + 1
        if capitals == 0:
            casing = NUMERIC if digits else SMALL if small else NO_LETTERS
        elif capitals == 1 and starts_with_capital:
            casing = CAPITALIZED
        else:
            casing = MIXED if small else CAPITALS
        keys[word, EXACT], keys[word, LOWER] = ABSENT if exact == whole else exact, whole
        keys[word, SHAPE], keys[word, CASING] = mix(shape, end - start == 1), casing
        row = find(known, whole)
        for n in range(N_CLASSES):
            keys[word, CLASS + n] = (
                mix(CLASS + n, classes[row, n]) if row >= 0 and classes[row, n] else ABSENT
            )
