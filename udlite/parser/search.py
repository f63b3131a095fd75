"""Beam search over transitions, with the arc scorer as a second opinion."""

import math
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Floats, Int16s, Ints, aligned
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import LANES, load, maximum, store
from udlite.nn.dense import Dense, multiply
from udlite.parser.scorers import (
    AS_DEPENDENT,
    AS_HEAD,
    HEAD_DEPENDENT,
    HIDDEN,
    Scorers,
    Sentence,
    new_scratch,
    score_arc,
    score_moves,
    tie_rows,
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
    have_one_future,
    legal_moves,
    start,
)

CUTOFF = 3.0  # hypotheses this many nats behind the best are dropped
ARC_WEIGHT = 0.3
BEST_ARC = 1.0  # arc scores are only roughly log-probabilities
FEWEST_ROWS = 96
DONE = N_MOVES  # the move of a finished hypothesis
# The columns of `Workspace.moves` and `Workspace.scores`.
STATE, MOVE = 0, 1
TOTAL, GAIN = 0, 1


class Trees(NamedTuple):
    heads: Ints
    evidence: Floats  # (words, 2): the arc's score, and the log-probability of its move
    scores: Floats  # (sentences,) log-probabilities


class Workspace(NamedTuple):
    projected: Floats
    states: Ints
    gains: Floats  # per state: the log-probability of the move that led there
    moves: Ints  # (2, beam, 2): the hypotheses, and their best successors
    scores: Floats  # likewise
    scratch: Floats

    @staticmethod
    def empty(n_rows: int, longest: int, beam: int, projection: Dense) -> "Workspace":
        n_states = (MOST_MOVES * longest * beam + 1) * ROWS_PER_MOVE + 1
        return Workspace(
            aligned((max(longest + 1, min(n_rows, FEWEST_ROWS)), projection.width), np.float32),
            np.empty((n_states, N_COLUMNS), np.int64),
            np.empty(n_states, np.float32),
            np.empty((2, beam, 2), np.int64),
            np.empty((2, beam, 2), np.float32),
            new_scratch(),
        )


@helper
def _normalize(scores: Floats, legal: int, best: int) -> int:
    """Turn scores[0] into log-probabilities, and return the moves that are worth trying."""
    top, mass, kept = scores[0, best], 0.0, 0
    for move in range(N_MOVES):
        scores[0, move] -= top
        kept |= (scores[0, move] > -CUTOFF) << move
    kept = kept & legal | 1 << best
    if kept != 1 << best:
        for move in range(N_MOVES):
            if kept >> move & 1:
                mass += math.exp(scores[0, move])
        mass = math.log(mass)
        for move in range(N_MOVES):
            scores[0, move] -= mass
    return kept


@helper
def _offer(work: Workspace, count: int, state: int, move: int, total: float, gain: float) -> int:
    """Insert a successor among the best `count`, and return how many there are now."""
    moves, scores, place = work.moves[1], work.scores[1], count
    while place > 0 and scores[place - 1, TOTAL] < total:
        if place < len(moves):
            for column in range(2):
                moves[place, column] = moves[place - 1, column]
                scores[place, column] = scores[place - 1, column]
        place -= 1
    if place < len(moves):
        moves[place, STATE], moves[place, MOVE] = state, move
        scores[place, TOTAL], scores[place, GAIN] = total, gain
    return min(count + 1, len(moves))


@helper
def _best_state(scorers: Scorers, system: int, sentence: Sentence, work: Workspace) -> int:
    """Run the beam, and return the final state of the best tree."""
    states, moves, scores, scratch = work.states, work.moves, work.scores, work.scratch
    n_words = len(sentence.projected) - 1
    start(states)
    moves[0, 0, STATE] = scores[0, 0, TOTAL] = step = 0
    size = free = 1
    while True:
        count = 0
        for item in range(size):
            state = moves[0, item, STATE]
            words = focus(states, state, n_words)
            options = legal_moves(system, words, step, n_words) or 1 << DONE
            if options & (options - 1):
                best = score_moves(scorers, sentence, words, options, scratch)
                options = _normalize(scratch, options, best)
            has_choice = options & (options - 1) != 0
            while options:
                move = _LOWEST_BIT[options]
                options ^= 1 << move
                gain = scratch[0, move] if has_choice else 0.0
                total, (dependent, head) = scores[0, item, TOTAL] + gain, arc_of(move, words)
                # With no rival to compare against, the second opinion could change nothing.
                if dependent and (size > 1 or (has_choice and moves.shape[1] > 1)):
                    total += ARC_WEIGHT * min(score_arc(sentence, dependent, head), BEST_ARC)
                count = _offer(work, count, state, move, total, gain)
        if moves[1, 0, MOVE] == DONE:
            return moves[1, 0, STATE]
        size, step = 0, step + 1
        for item in range(count):
            if scores[1, item, TOTAL] < scores[1, 0, TOTAL] - CUTOFF:
                break
            state, move = moves[1, item, STATE], moves[1, item, MOVE]
            if move != DONE:
                apply(states, state, move, focus(states, state, n_words), free)
                work.gains[free], state, free = scores[1, item, GAIN], free, free + ROWS_PER_MOVE
            is_beaten = False
            for better in range(size):
                is_beaten |= have_one_future(states, state, moves[0, better, STATE])
            moves[0, size, STATE], scores[0, size, TOTAL] = state, scores[1, item, TOTAL]
            size += not is_beaten


_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(2 << DONE)])


@kernel
def search(
    scorers: Scorers,
    system: int,
    projection: Dense,
    encoded: Int16s,
    rows: Ints,  # from `with_roots`
    inflection: Ints,  # of those rows
    bounds: Ints,
    work: Workspace,
    trees: Trees,
    arcs: Int16s,  # each word's hidden layer for labelling
) -> None:
    held = ready = 0  # `work.projected` holds these rows
    for number in range(len(bounds) - 1):
        first, n_words = bounds[number], bounds[number + 1] - bounds[number]
        root, last = first + number, number + 1
        if root == ready:  # as many sentences as fit share a pass over the weights
            while last < len(bounds) - 1 and bounds[last + 1] + last + 1 <= root + len(
                work.projected
            ):
                last += 1
            held, ready = root, bounds[last] + last
            multiply(encoded, rows[held:ready], projection, work.projected)
        projected = work.projected[root - held : root - held + n_words + 1]
        sentence = Sentence(projected, inflection[root:])
        state = _best_state(scorers, system, sentence, work)
        trees.scores[number] = work.scores[1, 0, TOTAL]
        while state:
            dependent, head = work.states[state, DEPENDENT], work.states[state, HEAD]
            if dependent:
                word = first + dependent - 1
                trees.heads[word], trees.evidence[word, 1] = head, work.gains[state]
                trees.evidence[word, 0] = score_arc(sentence, dependent, head)
                distance, agreement = tie_rows(sentence.inflection, HEAD_DEPENDENT, head, dependent)
                for unit in range(0, HIDDEN, LANES):
                    x = load(projected, dependent, AS_DEPENDENT * HIDDEN + unit)
                    x += load(projected, head, AS_HEAD * HIDDEN + unit)
                    x += load(scorers.ties, distance, unit) + load(scorers.ties, agreement, unit)
                    store(arcs, word, unit, maximum(x, 0))
            state = work.states[state, PARENT]
