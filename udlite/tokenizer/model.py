"""The network that labels each piece with what ends there."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Bools, Floats, Int8s, Ints, chunks
from udlite.kernels.jit import kernel
from udlite.limits import LONGEST_RAW_SENTENCE
from udlite.nn.dense import Dense
from udlite.nn.embedding import Embedding
from udlite.nn.gru import BiGRU, plan
from udlite.text.hashing import mix
from udlite.text.spelling import (
    CASING,
    EXACT,
    LOWER,
    PREFIX,
    SHAPE,
    SUFFIX,
    spell,
)
from udlite.tokenizer.assemble import INSIDE, N_LABELS, SENTENCE, SPLIT, TOKEN
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.pieces import GAP, N_CUTS, NOTHING, SPACE, UNFINISHED, Pieces

OWN_KEYS = np.array([EXACT, LOWER, SHAPE, SUFFIX, SUFFIX + 1, SUFFIX + 2, SUFFIX + 3, PREFIX + 2])
N_CONTEXT_KEYS = 4
CHUNK = 8192  # pieces at a time, to stay in the cache


class Labels(NamedTuple):
    labels: Int8s
    odds: Floats  # the log-odds of a sentence end; infinite where there is no choice


class Tokenizer(NamedTuple):
    cuts: Bools
    spaced_tokens: bool  # a token may hold spaces
    embedding: Embedding
    gru: BiGRU
    output: Dense
    splitter: Splitter

    def label(self, pieces: Pieces, lines: bool = False) -> Labels:
        """With `lines`, sentences end where paragraphs do and nowhere else."""
        gaps = pieces.rows[:, GAP].copy()
        result = Labels(np.empty(len(gaps), np.int8), np.empty(len(gaps), np.float32))
        spelling = spell(pieces.strings)
        own = self.embedding.sums(spelling.keys.take(OWN_KEYS, 1))
        paragraphs = np.concatenate(((True,), gaps >= UNFINISHED)).nonzero()[0]
        for chunk, bounds in chunks(paragraphs, CHUNK):
            types = spelling.types[chunk]
            context = self.embedding.sums(context_keys(spelling.keys, types, gaps[chunk]))
            x = self.embedding.add(own, types, context, np.arange(len(types)))
            scores = self.output(self.gru(x, plan(bounds)))
            labels, odds = result.labels[chunk], result.odds[chunk]
            _decide(scores, gaps[chunk], self.spaced_tokens, lines, labels, odds)
        return result

    def check(self) -> None:
        require(self.cuts.shape == (N_CUTS,))
        self.embedding.check()
        self.gru.check(self.embedding.width)
        self.output.check(self.gru.width, N_LABELS)
        self.splitter.check()


def context_keys(keys: Ints, types: Ints, gaps: Ints) -> Ints:
    """Each piece's gaps, and its pairs and triple with its neighbours."""
    out = np.empty((len(types), N_CONTEXT_KEYS), np.int64)
    _context_keys(keys, types, gaps, out)
    return out


@kernel
def _context_keys(keys: Ints, types: Ints, gaps: Ints, out: Ints) -> None:
    left = gap_before = 0
    for piece in range(len(types)):
        is_last = gaps[piece] >= UNFINISHED
        gap = 1 + (gaps[piece] >= SPACE) + is_last
        own = keys[types[piece], LOWER]
        right = mix(gap, 0 if is_last else keys[types[piece + 1], LOWER])
        out[piece, 0] = mix(mix(gap, gap_before), keys[types[piece], CASING])
        out[piece, 1] = pair = mix(left, own)
        out[piece, 2] = mix(own, right)
        out[piece, 3] = mix(pair, right)
        left, gap_before = (0, 0) if is_last else (mix(own, gap), gap)


@kernel
def _decide(
    scores: Floats, gaps: Ints, spaced_tokens: bool, lines: bool, labels: Int8s, odds: Floats
) -> None:
    tokens = 0
    for piece in range(len(gaps)):
        gap = gaps[piece]
        token = max(scores[piece, TOKEN], scores[piece, TOKEN + SPLIT])
        sentence = max(scores[piece, SENTENCE], scores[piece, SENTENCE + SPLIT])
        may_go_on = gap == NOTHING or (gap == SPACE and spaced_tokens)
        if may_go_on and scores[piece, INSIDE] > max(token, sentence):
            labels[piece], odds[piece] = INSIDE, -np.inf
            continue
        tokens += 1
        odds[piece] = -np.inf if lines else sentence - token
        if gap >= UNFINISHED or (tokens == LONGEST_RAW_SENTENCE and not lines):
            odds[piece] = np.inf
        labels[piece] = SENTENCE if odds[piece] > 0 else TOKEN
        tokens *= odds[piece] <= 0
        whole = max(scores[piece, TOKEN], scores[piece, SENTENCE])
        labels[piece] += SPLIT * (max(token, sentence) > whole)
