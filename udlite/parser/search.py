"""Beam search over transitions, with the arc scorer as a second opinion."""

import math
from typing import NamedTuple

import numpy as np

from udlite.arrays import Floats, Int16s, Ints, aligned
from udlite.jit import kernel
from udlite.nn.dense import Dense, multiply
from udlite.nn.simd import LANES, load, maximum, store
from udlite.parser.scorers import (
    AS_DEPENDENT,
    AS_HEAD,
    HEADS_ROOM,
    Scorers,
    distance_row,
    score_arc,
    score_moves,
    weigh_heads,
)
from udlite.parser.transitions import (
    DEPENDENT,
    HEAD,
    MOST_MOVES,
    N_COLUMNS,
    N_MOVES,
    PARENT,
    ROWS_PER_MOVE,
    apply,
    arc_of,
    focus,
    legal_moves,
    start,
)

CUTOFF = 5.0  # hypotheses this many nats behind the best are dropped
DONE = -1


class Trees(NamedTuple):
    heads: Ints
    evidence: Floats  # (words, 2): the arc's log-probability, and that of the move that made it
    scores: Floats  # (sentences,)


class Workspace(NamedTuple):
    projected: Floats
    normalizers: Floats  # per word, of the arc scorer
    states: Ints
    gains: Floats  # per state: the log-probability of the move that led there
    beam: Ints  # (2, width, 2): the hypotheses' states; their successors' parents and moves
    scores: Floats  # (3, width): of hypotheses, of successors, and of successors' last moves
    scratch: Floats

    @staticmethod
    def empty(longest: int, width: int, projection: Dense) -> "Workspace":
        n_states = (MOST_MOVES * longest * width + 1) * ROWS_PER_MOVE + 1
        return Workspace(
            aligned((longest + 1, projection.width), np.float32),
            np.empty(longest + 1, np.float32),
            np.empty((n_states, N_COLUMNS), np.int64),
            np.empty(n_states, np.float32),
            np.empty((2, width, 2), np.int64),
            np.empty((3, width), np.float32),
            np.empty((2, max(projection.width, HEADS_ROOM)), np.float32),
        )


@kernel
def search(
    scorers: Scorers,
    system: int,
    arc_weight: float,
    projection: Dense,
    encoded: Int16s,
    rows: Ints,  # from `with_roots`
    bounds: Ints,
    work: Workspace,
    trees: Trees,
    arcs: Int16s,  # each word's hidden layer for labelling
) -> None:
    states, beam, scores, scratch = work.states, work.beam, work.scores, work.scratch
    width = beam.shape[1]
    for sentence in range(len(bounds) - 1):
        first, n_words = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        projected = work.projected[: n_words + 1]
        multiply(
            encoded, rows[first + sentence : first + sentence + n_words + 1], projection, projected
        )
        for word in range(1, n_words + 1):
            work.normalizers[word] = weigh_heads(scorers, projected, word, scratch)

        start(states)
        beam[0, 0, 0] = scores[0, 0] = step = 0
        size = free = 1
        while True:
            count = 0
            for item in range(size):
                words = focus(states, beam[0, item, 0], n_words)
                legal, normalizer = legal_moves(system, words, step, n_words), np.float32(0)
                has_choice = legal & (legal - 1) != 0
                if has_choice:
                    top = scratch[0, score_moves(scorers, projected, words, legal, scratch)]
                    mass = np.float32(1)
                    for move in range(N_MOVES):
                        if legal >> move & 1 and scratch[0, move] < top:
                            if scratch[0, move] < top - CUTOFF - 1:
                                legal ^= 1 << move
                            else:
                                mass += math.exp(scratch[0, move] - top)
                    normalizer = top + math.log(mass) if mass > 1 else top
                for move in range(N_MOVES if legal else 1):
                    if legal and not legal >> move & 1:
                        continue
                    gain = scratch[0, move] - normalizer if has_choice else np.float32(0)
                    score = scores[0, item] + gain
                    dependent, head = arc_of(move, words)
                    if dependent:
                        arc = score_arc(scorers, projected, dependent, head)
                        score += np.float32(arc_weight) * min(
                            arc - work.normalizers[dependent], np.float32(0)
                        )
                    place, count = count, min(count + 1, width)
                    while place > 0 and scores[1, place - 1] < score:
                        if place < width:
                            beam[1, place, 0], beam[1, place, 1] = (
                                beam[1, place - 1, 0],
                                beam[1, place - 1, 1],
                            )
                            scores[1, place], scores[2, place] = (
                                scores[1, place - 1],
                                scores[2, place - 1],
                            )
                        place -= 1
                    if place < width:
                        beam[1, place, 0], beam[1, place, 1] = (
                            beam[0, item, 0],
                            move if legal else DONE,
                        )
                        scores[1, place], scores[2, place] = score, gain
            if beam[1, 0, 1] == DONE:  # scores only fall, so nothing can overtake it
                break
            size, step = 0, step + 1
            while size < count and not scores[1, size] < scores[1, 0] - CUTOFF:
                state, move = beam[1, size, 0], beam[1, size, 1]
                if move != DONE:
                    apply(states, state, move, focus(states, state, n_words), free)
                    work.gains[free], state, free = scores[2, size], free, free + ROWS_PER_MOVE
                beam[0, size, 0], scores[0, size] = state, scores[1, size]
                size += 1

        state, trees.scores[sentence] = beam[1, 0, 0], scores[1, 0]
        hidden = arcs.shape[1]
        while state:
            dependent, head = states[state, DEPENDENT], states[state, HEAD]
            if dependent:
                word, distance = first + dependent - 1, distance_row(2, head, dependent)
                trees.heads[word], trees.evidence[word, 1] = head, work.gains[state]
                arc = score_arc(scorers, projected, dependent, head)
                trees.evidence[word, 0] = arc - work.normalizers[dependent]
                for unit in range(0, hidden, LANES):
                    x = load(projected, dependent, AS_DEPENDENT * hidden + unit)
                    x += load(projected, head, AS_HEAD * hidden + unit)
                    store(arcs, word, unit, maximum(x + load(scorers.distances, distance, unit), 0))
            state = states[state, PARENT]
