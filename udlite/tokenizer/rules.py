"""What is settled before the network is asked: each piece's possible labels, and why."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Bools, Ints, as_int, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.workspace import Workspace, empty, zeros
from udlite.text import kinds
from udlite.text.hashing import ABSENT, PROBE, ROW_BITS, Index, find, mix
from udlite.text.spelling import (
    EXACT,
    LOWER,
    N_KEYS,
    N_SUFFIXES,
    SUFFIX,
    Kinship,
    Spelling,
    spelling_of,
)
from udlite.text.strings import Strings
from udlite.text.unicode import Unicode
from udlite.tokenizer import listing
from udlite.tokenizer.pieces import N_CUTS, NOTHING, SPACE, UNFINISHED, Pieces

# A piece's label: what ends with it. SPLIT is added where that token has several words.
INSIDE, TOKEN, SENTENCE = range(3)
SPLIT = 2
N_LABELS = 5
# Sets of labels, as bits.
GOES_ON = 1 << INSIDE
ENDS_TOKEN = 1 << TOKEN | 1 << TOKEN + SPLIT
ENDS_SENTENCE = 1 << SENTENCE | 1 << SENTENCE + SPLIT

NOWHERE, IN_NUMBERS, ANYWHERE = range(3)  # where a token may hold spaces
APOSTROPHE = ord("'")
MOST_OPENERS = 4  # marks that are looked past for the next word

NOTE = record(
    labels="i1",  # those that are possible
    facing="i1",  # OPENER, CLOSER or NO_ROLE
    is_doubted="?",  # the splitter wants to see a token that ends here
    listed="i4",  # the bits of the entry that ends here, or BEGUN inside one
)


class Conventions(NamedTuple):
    """What a tokenizer knows besides its network."""

    cuts: Bools
    spaces: int
    kinship: Kinship
    listed: Index  # see `listing_of`
    endings: Index  # SUFFIX keys of the tokens that the splitter wants to see
    features: Ints  # the network reads these columns of a piece's spelling

    def check(self) -> None:
        require(self.cuts.shape == (N_CUTS,) and self.features.ndim == 1)
        require(((self.features >= 0) & (self.features < N_KEYS)).all())
        self.kinship.check()


class Reading(NamedTuple):
    spelling: Spelling
    notes: Array  # of NOTE, for each piece


@kernel
def read(work: Workspace, pieces: Pieces, conventions: Conventions, unicode: Unicode) -> Reading:
    rows = pieces.rows
    spans = empty(work, (len(rows), 2), np.int64)
    for piece in range(len(rows)):
        spans[piece, 0], spans[piece, 1] = rows[piece].start, rows[piece].end
    spelling = spelling_of(work, Strings(pieces.data, spans), conventions.kinship, unicode)
    reading, keys = Reading(spelling, zeros(work, len(rows), NOTE)), spelling.keys
    listed, is_doubted = empty(work, len(keys), np.int64), zeros(work, len(keys), np.bool_)
    for word in range(len(keys)):
        listed[word] = max(find(conventions.listed, _first_key(keys[word])), 0)
        for n in range(N_SUFFIXES if len(conventions.endings.slots) > PROBE else 0):
            is_doubted[word] |= find(conventions.endings, keys[word, SUFFIX + n]) >= 0
    for piece in range(len(rows)):
        if listed[spelling.types[piece]] & listing.INNER:
            rows[piece].role = kinds.NO_ROLE
    _face(rows, reading)
    for piece in range(len(rows)):
        reading.notes[piece].labels = _possible_labels(
            rows, reading.notes, piece, conventions.spaces
        )
        reading.notes[piece].is_doubted = is_doubted[spelling.types[piece]]
    piece = 0
    while piece < len(rows):
        if listed[spelling.types[piece]] & ~(listing.STARTER | listing.INNER):
            piece = _apply_listing(rows, reading, conventions.listed, listed, piece)
        piece += 1
    return reading


@helper
def _first_key(keys: Ints) -> int:
    return mix(keys[LOWER] >> ROW_BITS, keys[EXACT] != ABSENT)


@helper
def _face(rows: Array, reading: Reading) -> None:
    """Find which marks open and which close.

    Spaces tell for a quotation mark. Where they are alike on both sides, its shape does, or else
    whether a quotation is open.
    """
    spelling, is_open, is_free_before = reading.spelling, False, True
    for piece in range(len(rows)):
        role, gap = as_int(rows[piece].role), rows[piece].gap
        if kinds.LEFT_QUOTE <= role <= kinds.STRAIGHT_QUOTE:
            is_free_after = gap >= SPACE or rows[piece + 1].role >= kinds.CLOSER
            is_single = spelling.letters[spelling.spans[spelling.types[piece], 0]] == APOSTROPHE
            if is_free_before != is_free_after:
                opens = is_free_before
            else:
                opens = not is_open if role == kinds.STRAIGHT_QUOTE else role == kinds.LEFT_QUOTE
                opens &= gap < UNFINISHED
            role = kinds.OPENER if opens else kinds.CLOSER
            if not is_single:
                is_open = opens
            elif is_free_before == is_free_after:
                is_in_word = not is_free_before and rows[piece - 1].kind >= kinds.DIGIT
                if is_in_word or rows[piece].role == kinds.STRAIGHT_QUOTE:
                    role = kinds.NO_ROLE  # an apostrophe
        if role == kinds.OPENER or role == kinds.CLOSER:
            reading.notes[piece].facing = role
        is_open &= gap < UNFINISHED
        is_free_before = gap >= SPACE or role == kinds.OPENER


@helper
def _possible_labels(rows: Array, notes: Array, piece: int, spaces: int) -> int:
    own = rows[piece]
    if own.gap >= UNFINISHED:
        return ENDS_SENTENCE
    following, labels = rows[piece + 1], ENDS_TOKEN
    stays = notes[piece].facing == kinds.OPENER or notes[piece + 1].facing == kinds.CLOSER
    if not stays and not (own.gap < SPACE and following.role >= kinds.PAUSE):
        labels |= ENDS_SENTENCE
    if own.gap == SPACE:
        is_number = own.kind == kinds.DIGIT and following.kind == kinds.DIGIT
        return labels | GOES_ON * (spaces == ANYWHERE or (spaces == IN_NUMBERS and is_number))
    is_apart = own.gap != NOTHING or (own.role == kinds.PICTURE) != (
        following.role == kinds.PICTURE
    )
    if (own.role == kinds.EMPHASIS) != (following.role == kinds.EMPHASIS):
        is_apart |= not _links_words(rows, piece + (following.role == kinds.EMPHASIS))
    return labels | GOES_ON * (not is_apart)


@helper
def _links_words(rows: Array, mark: int) -> bool:
    """Whether the run of marks around this one has letters or digits on both sides: `a_b`."""
    first = last = mark
    while first > 0 and rows[first].role == kinds.EMPHASIS and rows[first - 1].gap == NOTHING:
        first -= 1
    while rows[last].role == kinds.EMPHASIS and rows[last].gap == NOTHING:
        last += 1
    return rows[first].kind >= kinds.DIGIT and rows[last].kind >= kinds.DIGIT


@helper
def _apply_listing(rows: Array, reading: Reading, trie: Index, listed: Ints, first: int) -> int:
    """Apply the longest entry that begins at this piece, if any, and return its last piece."""
    types, keys, notes = reading.spelling.types, reading.spelling.keys, reading.notes
    key, bits = _first_key(keys[types[first]]), listed[types[first]]
    last, piece, found = first, first, bits
    while found & listing.BEGUN and rows[piece].gap == NOTHING:
        piece += 1
        key = mix(key, keys[types[piece], LOWER])
        found = max(find(trie, key), 0)
        if found > listing.BEGUN:
            last, bits = piece, found
    bits &= ~(listing.BEGUN | listing.STARTER)
    is_attached = first > 0 and rows[first - 1].gap == NOTHING
    if is_attached and min(rows[first - 1].kind, rows[first].kind) >= kinds.DIGIT:
        return first  # it is the end of a longer word
    if rows[last].gap == NOTHING and min(rows[last].kind, rows[last + 1].kind) >= kinds.DIGIT:
        return first
    is_linked = rows[last].gap == NOTHING and rows[last + 1].gap == NOTHING
    if is_linked and types[last + 1] == types[first] and rows[first].kind < kinds.DIGIT:
        linked = mix(_first_key(keys[types[first]]), keys[types[last + 2], LOWER])
        if find(trie, linked) < 0:
            return first  # `-le` is listed, but not in `Vaux-le-Vicomte`

    if bits & listing.ABBREVIATED and rows[last].gap < UNFINISHED:
        word = last + 1
        while notes[word].facing == kinds.OPENER and rows[word].gap < UNFINISHED:
            word += 1
            if word > last + MOST_OPENERS:
                break
        kind = rows[word].kind
        goes_on = kind == kinds.DIGIT
        if bits & (listing.ABBREVIATION | listing.TRAILING):
            goes_on |= kind == kinds.LOWER or rows[word].role == kinds.PAUSE
        if bits & listing.ABBREVIATION:
            is_initial = rows[word].last - rows[word].first == 1 and rows[word].gap == NOTHING
            is_initial = is_initial and rows[word + 1].role == kinds.STOP
            is_name = is_initial or not listed[types[word]] & listing.STARTER
            goes_on |= is_name and kind >= kinds.UPPER
        if goes_on:
            notes[last].labels &= ~ENDS_SENTENCE
            bits |= listing.WHOLE if bits & listing.DOTTED else 0
        for piece in range(first, last):
            notes[piece].labels &= ~ENDS_SENTENCE
    for piece in range(first, last):
        notes[piece].listed = listing.BEGUN
        if bits & listing.WHOLE:
            notes[piece].labels = GOES_ON
    if bits & listing.APART:
        notes[last].labels &= ~GOES_ON
        if is_attached and notes[first - 1].labels != GOES_ON:
            notes[first - 1].labels &= ~GOES_ON
    notes[last].listed = bits & ~listing.WHOLE
    notes[last].is_doubted |= bits & listing.SEVERAL != 0
    return last
