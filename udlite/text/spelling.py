"""The view of a word that the models see, and the keys made from it, once per distinct word.

The view is in NFC, with typographic punctuation and spaces folded and invisible characters gone.
"""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Bytes, Codes, Int16s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.kernels.workspace import Workspace, copied, empty, entry, zeros
from udlite.text import kinds
from udlite.text.hashing import ABSENT, NO_KEYS, Index, find, mix, mix_strings, number_keys
from udlite.text.strings import UNDERSCORE, Strings
from udlite.text.unicode import UNICODE, Unicode, about, compose, decode, to_text

N_SUFFIXES, N_PREFIXES, N_CLASSES = 8, 6, 4
# The columns of `Spelling.keys`, by which a model file names its features. EXACT is absent for a
# word in lower case. SUFFIX + i has the last i + 1 letters, in lower case.
EXACT, LOWER, SHAPE, CASING, SUFFIX = range(5)
PREFIX = SUFFIX + N_SUFFIXES
CLASS = PREFIX + N_PREFIXES
N_KEYS = CLASS + N_CLASSES

# The values of CASING.
SMALL, CAPITALIZED, CAPITALS, MIXED, NUMERIC, NO_LETTERS = range(1, 7)
ACTS_LIKE, STANDS_FOR = 1, 2  # a mark's kin changes its keys, and a letter's twin its view too
LONGEST_SHAPE = 6
FIRST_NON_LATIN, FIRST_FULL_WIDTH, SPACE = 0x250, 0xFF00, ord(" ")


class Kinship(NamedTuple):
    """What a model takes to be alike."""

    characters: Index  # mix(ACTS_LIKE or STANDS_FOR, a character that its treebank lacks): another
    words: Index  # by LOWER key
    classes: Int16s  # (words, N_CLASSES), from vectors or from a user's lists; 0 for none

    def check(self) -> None:
        require(self.classes.ndim == 2 and self.classes.shape[1] == N_CLASSES)
        self.words.check(len(self.classes))
        self.characters.check(len(UNICODE.rows))


NO_KINSHIP = Kinship(NO_KEYS, NO_KEYS, np.zeros((0, N_CLASSES), np.int16))


class Spelling(NamedTuple):
    """Word i is of type types[i], whose view is letters[spans[type, 0]:spans[type, 1]]."""

    types: Ints
    keys: Ints  # (types, N_KEYS)
    spans: Ints
    letters: Codes
    lower: Codes  # the same letters in lower case
    marks: Codes  # each type's character as typed, if it has only one and that is no letter; else 0

    def views(self, lower: bool = False) -> list[str]:
        """Each type's view, as a string."""
        text = to_text(self.lower if lower else self.letters)
        return [text[start:end] for start, end in self.spans.tolist()]


def spell(forms: Strings, kinship: Kinship = NO_KINSHIP, is_composed: bool = False) -> Spelling:
    """`forms` hold no newline."""
    if not is_composed and (composed := compose(lines := forms.lines())) is not lines:
        forms = Strings.from_lines(composed)
    return _spell(forms, kinship, UNICODE)


@entry
def _spell(work: Workspace, forms: Strings, kinship: Kinship, unicode: Unicode) -> Spelling:
    return copied(spelling_of(work, forms, kinship, unicode))


@kernel
def spelling_of(work: Workspace, forms: Strings, kinship: Kinship, unicode: Unicode) -> Spelling:
    """`spell` for kernels. The forms are in NFC."""
    hashes = zeros(work, len(forms.spans), np.int64)
    mix_strings(hashes, forms)
    (types, firsts), room, size = number_keys(work, hashes), 0, 0
    for first in firsts:
        room += forms.spans[first, 1] - forms.spans[first, 0]  # folding keeps within the bytes
    letters, lower = empty(work, room, np.int32), empty(work, room, np.int32)
    keys = zeros(work, (len(firsts), N_KEYS), np.int64)
    spans, marks = empty(work, (len(firsts), 2), np.int64), zeros(work, len(firsts), np.int32)
    for word in range(len(firsts)):
        data = forms.data[forms.spans[firsts[word], 0] : forms.spans[firsts[word], 1]]
        start, size = size, size + _fold(data, kinship, unicode, letters[size:], lower[size:])
        spans[word, 0], spans[word, 1] = start, size
        _make_keys(letters[start:size], lower[start:size], kinship, unicode, keys[word])
        if len(data) and keys[word, CASING] == NO_LETTERS:
            code, end = decode(data, 0)
            marks[word] = code * (end == len(data) and about(unicode, code).kind > kinds.INVISIBLE)
    return Spelling(types, keys, spans, letters[:size], lower[:size], marks)


@helper
def hash_letters(key: int, letters: Codes, start: int, end: int) -> int:
    """Extend a key by letters. Starting from LOWER gives the LOWER key of a word."""
    while start < end:
        key = mix(key, letters[np.uint64(start)])
        start += 1
    return key


@helper
def _fold(data: Bytes, kinship: Kinship, unicode: Unicode, letters: Codes, lower: Codes) -> int:
    """Write one word's view, which is never empty unless the word is, and return its length."""
    size = at = 0
    while at < len(data):
        code, at = decode(data, at)
        twin = find(kinship.characters, mix(STANDS_FOR, code)) if code > 0xFF else -1
        code = code if twin < 0 else twin
        character = about(unicode, code)
        if character.kind <= kinds.INVISIBLE:
            if size == 0:
                is_dropped = at < len(data)
            elif character.kind == kinds.INVISIBLE:
                # Joiners belong to the spelling of emoji and of many scripts, but not of Latin.
                joins = character.glue & kinds.JOINS_PREVIOUS != 0
                is_dropped = not joins or lower[size - 1] < FIRST_NON_LATIN
            else:
                is_dropped = letters[size - 1] == SPACE
            if is_dropped:
                continue
        end = size + character.repeat
        while size < end:
            letters[size] = code + character.to_folded
            lower[size] = code + character.to_folded + character.to_lower
            size += 1
    if size == 1 and letters[0] == SPACE:  # a lemma cannot be blank
        letters[0] = lower[0] = UNDERSCORE
    return size - (size > 1 and letters[size - 1] == SPACE)


@helper
def _as_known(code: int, kinship: Kinship, unicode: Unicode) -> int:
    is_letter = about(unicode, code).kind >= kinds.DIGIT and code < FIRST_FULL_WIDTH
    kin = -1 if is_letter else find(kinship.characters, mix(ACTS_LIKE, code))
    return code if kin < 0 else kin


@helper
def _make_keys(
    letters: Codes, lower: Codes, kinship: Kinship, unicode: Unicode, keys: Ints
) -> None:
    exact, whole, shape, suffix = LOWER, LOWER, SHAPE, SUFFIX
    last = runs = capitals = small = digits = 0
    for at in range(min(len(letters), N_SUFFIXES)):
        suffix = mix(suffix, _as_known(lower[len(lower) - 1 - at], kinship, unicode))
        keys[SUFFIX + at] = suffix
    for at in range(len(letters)):
        code = _as_known(letters[at], kinship, unicode)
        character = about(unicode, code)
        kind = character.kind
        exact, whole = mix(exact, code), mix(whole, code + character.to_lower)
        if at < N_PREFIXES:
            keys[PREFIX + at] = mix(whole, -PREFIX)
        capitals += kind == kinds.UPPER
        small += kind == kinds.LOWER or kind == kinds.LETTER
        digits += kind == kinds.DIGIT
        look = -code if kind < kinds.DIGIT and code < 128 else kind + (character.script << 8)
        # Runs count once, but the number of digits tells years from other numbers.
        if (look != last or kind == kinds.DIGIT) and runs < LONGEST_SHAPE:
            shape, last, runs = mix(shape, look), look, runs + 1
    if capitals == 0:
        keys[CASING] = NUMERIC if digits else SMALL if small else NO_LETTERS
    elif capitals == 1 and about(unicode, letters[0]).kind == kinds.UPPER:
        keys[CASING] = CAPITALIZED
    else:
        keys[CASING] = MIXED if small else CAPITALS
    keys[EXACT], keys[LOWER] = ABSENT if exact == whole else exact, whole
    keys[SHAPE] = mix(shape, len(letters) == 1)
    row = find(kinship.words, whole)
    for n in range(N_CLASSES if row >= 0 else 0):
        if kinship.classes[row, n]:
            keys[CLASS + n] = mix(CLASS + n, kinship.classes[row, n])
