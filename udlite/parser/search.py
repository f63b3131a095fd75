"""Beam search over transitions, with the arc scorer as a second opinion."""

import math
from typing import NamedTuple

import numpy as np

from udlite.grammar.given import ANY_BUT_ROOT
from udlite.kernels.arrays import Array, Bools, Floats, Ints, as_int
from udlite.kernels.jit import helper
from udlite.kernels.ranking import RANKED, offer
from udlite.kernels.workspace import Workspace, empty
from udlite.parser.scorers import Projected, Scorers, score_arc, score_moves
from udlite.parser.transitions import (
    LEFT,
    MOST_MOVES,
    N_MOVES,
    ROWS_PER_MOVE,
    STATE,
    Focus,
    apply,
    arc_of,
    first_move,
    focus,
    have_one_future,
    legal_moves,
    start,
    state_at,
)

CUTOFF = 3.0  # hypotheses this many nats behind the best are dropped
ARC_WEIGHT = 0.3
BEST_ARC = 1.0  # arc scores are only roughly log-probabilities
BREACH = 30.0  # nats, for an arc against the constraints where no move keeps to them
DONE = N_MOVES  # the move of a finished hypothesis
MOVE_BITS = 3


class Beam(NamedTuple):
    states: Array  # of STATE
    hypotheses: Array  # of RANKED states
    successors: Array  # of RANKED: a hypothesis's place << MOVE_BITS | a move
    gains: Floats  # by those same numbers: each move's log-probability
    scores: Floats  # (1, N_MOVES), of the hypothesis at hand
    cutoff: float


class Constraints(NamedTuple):
    """For a sentence's words, counted from 0."""

    is_leaf: Bools  # only another such word may depend on it
    given: Array  # of GIVEN, or empty


@helper
def new_beam(work: Workspace, width: int, longest: int, cutoff: float) -> Beam:
    return Beam(
        empty(work, (MOST_MOVES * longest * width + 1) * ROWS_PER_MOVE + 1, STATE),
        empty(work, width, RANKED),
        empty(work, width, RANKED),
        empty(work, width << MOVE_BITS, np.float32),
        empty(work, (1, N_MOVES), np.float32),
        cutoff,
    )


@helper
def _breaches(constraints: Constraints, move: int, words: Focus) -> bool:
    (dependent, head), (is_leaf, given) = arc_of(move, words), constraints
    if not dependent or move == DONE:
        return False
    if len(given):
        own, (s0, s1, s2, b0) = given[dependent - 1], words
        # Its given children must have come to it by now.
        left, right = (s2, s0) if move == LEFT else (s1, b0)
        if 0 < own.first_child <= left < dependent or dependent < right <= own.last_child:
            return True
        if own.head >= 0 or (own.head == ANY_BUT_ROOT and head == 0):
            return own.head != head
    return head != 0 and is_leaf[np.uint64(head - 1)] and not is_leaf[np.uint64(dependent - 1)]


@helper
def _normalize(scores: Floats, legal: int, best: int, cutoff: float) -> int:
    """Turn scores[0] into log-probabilities, and return the moves that are worth trying."""
    top, mass, kept = scores[0, best], 0.0, 0
    for move in range(N_MOVES):
        scores[0, move] -= top
        kept |= (scores[0, move] > -cutoff) << move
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
def find_heads(
    scorers: Scorers,
    system: int,
    sentence: Projected,
    constraints: Constraints,
    beam: Beam,
    heads: Ints,
) -> tuple[int, float]:
    """Fill in the heads. Returns the last state and its score, or zeros if all heads are given."""
    given, n_given = constraints.given, 0
    for word in range(len(given)):
        heads[word] = given[word].head
        n_given += heads[word] >= 0
    if n_given == len(heads):
        return 0, 0.0
    last, score = _best_state(scorers, system, sentence, constraints, beam)
    row = last
    while row:
        state = state_at(beam.states, row)
        if state.dependent:
            heads[state.dependent - 1] = state.head
        row = state.parent
    return last, score


@helper
def _best_state(
    scorers: Scorers, system: int, sentence: Projected, constraints: Constraints, beam: Beam
) -> tuple[int, float]:
    """Run the beam. Returns the final state of the best tree, and its score."""
    states, hypotheses, successors, gains, scores, cutoff = beam
    n_words = len(sentence.roles) - 1
    start(states)
    hypotheses[0].item = hypotheses[0].score = step = 0
    size = free = 1
    while True:
        count = 0
        for place in range(size):
            words = focus(states, hypotheses[place].item, n_words)
            options = legal_moves(system, words, step, n_words) or 1 << DONE
            total, proper = hypotheses[place].score + 0.0, options
            s0, s1, s2, _ = words
            if len(constraints.given) or _has_leaf(constraints.is_leaf, s0, s1, s2):
                for move in range(N_MOVES):
                    if options >> move & 1 and _breaches(constraints, move, words):
                        proper ^= 1 << move
                options, total = (proper, total) if proper else (options, total - BREACH)
            if options & (options - 1):
                best = score_moves(scorers, sentence, words, options, scores)
                options = _normalize(scores, options, best, cutoff)
            has_choice = options & (options - 1) != 0
            while options:
                move = first_move(options)
                options ^= 1 << move
                item, (dependent, head) = place << MOVE_BITS | move, arc_of(move, words)
                gain = gains[np.uint64(item)] = scores[0, np.uint64(move)] if has_choice else 0.0
                # With no rival to compare against, the second opinion could change nothing.
                if dependent and (size > 1 or (has_choice and len(hypotheses) > 1)):
                    gain += ARC_WEIGHT * min(score_arc(sentence, dependent, head), BEST_ARC)
                count = offer(successors, count, item, total + gain)
        if successors[0].item & (1 << MOVE_BITS) - 1 == DONE:
            return hypotheses[successors[0].item >> MOVE_BITS].item, successors[0].score

        size, step, least = 0, step + 1, successors[0].score - cutoff
        for place in range(count):
            item = as_int(successors[place].item)
            if successors[place].score < least:
                break
            state, move = (
                as_int(hypotheses[np.uint64(item >> MOVE_BITS)].item),
                item & (1 << MOVE_BITS) - 1,
            )
            if move != DONE:
                apply(states, state, move, focus(states, state, n_words), free)
                state_at(states, free).gain = gains[np.uint64(item)]
                state, free = free, free + ROWS_PER_MOVE
            is_beaten = False
            for better in range(size):
                is_beaten |= have_one_future(states, state, successors[better].item)
            successors[size].item, successors[size].score = state, successors[place].score
            size += not is_beaten
        for place in range(size):
            hypotheses[place].item, hypotheses[place].score = (
                successors[place].item,
                successors[place].score,
            )


@helper
def _has_leaf(is_leaf: Bools, s0: int, s1: int, s2: int) -> bool:
    return s1 > 0 and (
        is_leaf[np.uint64(s0 - 1)] | is_leaf[np.uint64(s1 - 1)] | is_leaf[np.uint64(max(s2, 1) - 1)]
    )
