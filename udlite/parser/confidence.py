"""How likely each head is to be right: a logistic function of a few predictors."""

import math

import numpy as np

from udlite.kernels.arrays import Array, Floats, Ints
from udlite.kernels.jit import helper
from udlite.kernels.vectors import LANES, largest, load, maximum, splat, store, total
from udlite.parser.scorers import Projected, score_arc
from udlite.parser.transitions import state_at

# A word's predictors are a row of LANES floats. Model files depend on their order.
CONSTANT = 0
ARC_DOUBT, ARC_SCORE = 1, 3  # the arc scorer's
MOVE_DOUBT = 2  # in the move that made the arc
HESITATION, HEAD_HESITATION = 4, 5  # in all the moves that might have attached the word; its head
ARC_LEAD, RELATION_LEAD = 6, 7  # over the best nearby head, and over the best other relation
LENGTH, SENTENCE_DOUBT = 8, 9

LEAST_DOUBT, MOST_LEAD, ROOT_LENGTH = 0.003, 8.0, 3
_LOG_STEP, _ONE = np.float32(np.log(2) / 2**23), 127 << 23


@helper
def _log_doubt(log_probability: float) -> np.float32:
    """Nearly log(-log_probability), read off the float's bits."""
    doubt = np.float32(LEAST_DOUBT - min(log_probability, 0))
    return np.float32(np.float32(doubt).view(np.int32) - _ONE) * _LOG_STEP


@helper
def note_moves(states: Array, last: int, n_words: int, predictors: Floats) -> None:
    """Begin a sentence's predictors with its moves' log-probabilities, up to the last state."""
    for word in range(n_words):
        store(predictors, word, 0, splat(0))
    while last:
        state = state_at(states, last)
        before, last = state_at(states, state.parent), state.parent
        if state.gain:
            # A choice takes two words on the stack.
            for word in before.top, state_at(states, before.below).top:
                predictors[word - 1, HESITATION] += state.gain
            if state.dependent:
                predictors[state.dependent - 1, MOVE_DOUBT] = state.gain


@helper
def note_arcs(
    sentence: Projected, heads: Ints, score: float, children: Ints, predictors: Floats
) -> None:
    """A word's likeliest other heads are its head's head, its siblings and its children.

    `children` is scratch, for each word's latest.
    """
    for word in range(len(heads)):
        predictors[word, ARC_LEAD] = -MOST_LEAD  # for now, the best rival's score
        children[word + 1] = 0
        predictors[word, HESITATION] = _log_doubt(predictors[word, HESITATION] + 0.0)
    for word in range(1, len(heads) + 1):
        head = heads[word - 1]
        if head:
            sibling, children[head] = children[head], word
            rivals = (word, heads[head - 1]), (head, word), (word, sibling), (sibling, word)
            for n in range(4 if sibling else 2):
                dependent, other = rivals[n]
                rival = score_arc(sentence, dependent, other)
                own = predictors[dependent - 1]
                own[ARC_LEAD] = max(own[ARC_LEAD], rival)
    for word in range(len(heads)):
        own, head = predictors[word], heads[word]
        arc = score_arc(sentence, word + 1, head) + 0.0
        own[CONSTANT], own[ARC_SCORE], own[ARC_DOUBT] = 1, arc, _log_doubt(arc)
        own[ARC_LEAD], own[MOVE_DOUBT] = (
            min(arc - own[ARC_LEAD], MOST_LEAD),
            _log_doubt(own[MOVE_DOUBT] + 0.0),
        )
        own[HEAD_HESITATION] = predictors[head - 1 if head else word, HESITATION]
        own[LENGTH] = _log_doubt(-float(abs(head - word - 1) if head else ROOT_LENGTH))
        own[SENTENCE_DOUBT], own[RELATION_LEAD] = _log_doubt(score / len(heads)), MOST_LEAD


@helper
def note_relation(scores: Floats, word: int, relation: int, predictors: Floats) -> None:
    """This uses up the word's row of scores."""
    chosen, scores[word, relation], top = scores[word, relation], -np.inf, splat(-np.inf)
    for column in range(0, scores.shape[1], LANES):
        top = maximum(top, load(scores, word, column))
    predictors[word, RELATION_LEAD] = min(chosen - largest(top), MOST_LEAD)


@helper
def confidence(calibration: Floats, predictors: Floats, word: int) -> float:
    return 1 / (1 + math.exp(-total(load(predictors, word, 0) * load(calibration, 0, 0))))
