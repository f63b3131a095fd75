"""The network that labels each piece with what ends there."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Ints, record
from udlite.kernels.jit import helper
from udlite.kernels.vectors import LANES, load, store
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.limits import LONGEST_RAW_SENTENCE
from udlite.nn.dense import Dense, Rows, multiply, set_row
from udlite.nn.embedding import Embedding, embed
from udlite.nn.gru import BiGRU, each_its_own, encode, schedule_of
from udlite.nn.tile import TILE_ROWS
from udlite.text.hashing import ABSENT, mix
from udlite.text.spelling import CASING, LOWER
from udlite.text.unicode import Unicode
from udlite.tokenizer.pieces import SPACE, UNFINISHED, Pieces
from udlite.tokenizer.rules import (
    ENDS_SENTENCE,
    GOES_ON,
    INSIDE,
    N_LABELS,
    SENTENCE,
    SPLIT,
    TOKEN,
    Conventions,
    Reading,
    read,
)

GAPS, NOTED, WITH_LEFT, WITH_RIGHT, WITH_BOTH = range(N_CONTEXT_KEYS := 5)
CHUNK = 4096  # pieces at a time, to stay in the cache
LARGEST_CHUNK = 8 * CHUNK  # so that even long paragraphs go several abreast

# Why the splitter is shown a token.
UNSPLIT, DOUBTED, PROPOSED = range(3)
LABEL = record(
    odds="f4",  # the log-odds of a sentence end; infinite where there is no choice
    ends="i1",  # INSIDE, TOKEN or SENTENCE
    split="i1",
)


class Network(NamedTuple):
    embedding: Embedding
    gru: BiGRU
    output: Dense

    def check(self) -> None:
        self.embedding.check()
        self.gru.check(self.embedding.width)
        self.output.check(self.gru.width, N_LABELS)


@entry
def label_pieces(
    work: Workspace,
    network: Network,
    conventions: Conventions,
    pieces: Pieces,
    unicode: Unicode,
    lines: bool,  # sentences end where paragraphs do, and nowhere else
) -> Array:
    """A LABEL for each piece."""
    rows, embedding = pieces.rows, network.embedding
    reading, labels = read(work, pieces, conventions, unicode), empty(work, len(rows), LABEL)
    types, keys, width = reading.spelling.types, reading.spelling.keys, embedding.vectors.shape[1]
    own_keys = empty(work, (len(keys), len(conventions.features)), np.int64)
    for word in range(len(keys)):
        for feature in range(own_keys.shape[1]):
            own_keys[word, feature] = keys[word, conventions.features[feature]]
    own = empty(work, (len(keys), width), np.float32)
    embed(embedding, own_keys, own)

    paragraphs, first = empty(work, len(rows) + 1, np.int64), 0
    while first < len(rows):
        used, count, stop = work.used[0], 0, first
        paragraphs[0] = first
        while stop < len(rows):
            if paragraphs[count] >= first + (CHUNK if count >= TILE_ROWS else LARGEST_CHUNK):
                break
            stop += 1
            if rows[stop - 1].gap >= UNFINISHED:
                count += 1
                paragraphs[count] = stop
        size = stop - first
        context, sums = (
            empty(work, (size, N_CONTEXT_KEYS), np.int64),
            empty(work, (size, width), np.float32),
        )
        context_keys(rows, reading, first, context)
        embed(embedding, context, sums)
        x = Rows(empty(work, (size, width), np.uint8), empty(work, size, np.float32))
        order = empty(work, size, np.int64)
        for piece in range(size):
            for unit in range(0, width, LANES):
                both = load(sums, piece, unit) + load(own, types[first + piece], unit)
                store(sums, piece, unit, both * embedding.scale)
            set_row(x, piece, sums, piece)
            order[piece] = piece
        schedule = schedule_of(work, paragraphs[: count + 1])
        states = encode(work, network.gru, each_its_own(work, x), schedule)
        scores = empty(work, (size, network.output.affine.shape[1]), np.float32)
        multiply(states, order, network.output, scores)
        _decide(scores, reading.notes[first:stop], lines, labels[first:stop])
        first, work.used[0] = stop, used
    return copied(labels)


@helper
def context_keys(rows: Array, reading: Reading, first: int, out: Ints) -> None:
    """For pieces from the start of a paragraph: their gaps, their notes, and their neighbours."""
    types, keys = reading.spelling.types, reading.spelling.keys
    left = gap_before = 0
    for row in range(len(out)):
        piece = first + row
        note, is_last = reading.notes[piece], rows[piece].gap >= UNFINISHED
        gap, own = 1 + (rows[piece].gap >= SPACE) + is_last, keys[types[piece], LOWER]
        right = mix(gap, 0 if is_last else keys[types[piece + 1], LOWER])
        noted = note.listed << 8 | note.facing
        out[row, GAPS] = mix(mix(gap, gap_before), keys[types[piece], CASING])
        out[row, NOTED] = mix(-NOTED, noted) if noted else ABSENT
        out[row, WITH_LEFT] = pair = mix(left, own)
        out[row, WITH_RIGHT] = mix(own, right)
        out[row, WITH_BOTH] = mix(pair, right)
        left, gap_before = (0, 0) if is_last else (mix(own, gap), gap)


@helper
def _decide(scores: Floats, notes: Array, lines: bool, labels: Array) -> None:
    n_tokens = 0
    for piece in range(len(notes)):
        own, label, possible = scores[piece], labels[piece], notes[piece].labels
        token, sentence = (
            max(own[TOKEN], own[TOKEN + SPLIT]),
            max(own[SENTENCE], own[SENTENCE + SPLIT]),
        )
        label.ends, label.odds, label.split = INSIDE, -np.inf, UNSPLIT
        if possible == GOES_ON or (possible & GOES_ON and own[INSIDE] > max(token, sentence)):
            continue
        n_tokens += 1
        if possible == ENDS_SENTENCE or (n_tokens == LONGEST_RAW_SENTENCE and not lines):
            label.odds = np.inf
        elif possible & ENDS_SENTENCE and not lines:
            label.odds = sentence - token
        label.ends, n_tokens = (SENTENCE, 0) if label.odds > 0 else (TOKEN, n_tokens)
        is_proposed = max(token, sentence) > max(own[TOKEN], own[SENTENCE])
        label.split = PROPOSED if is_proposed else DOUBTED * notes[piece].is_doubted
