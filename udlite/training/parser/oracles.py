"""Oracles: which move to learn in each state of a training sentence."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Codes, Floats, Ints
from udlite.kernels.jit import helper, kernel
from udlite.parser.scorers import Scorers, Sentence, move_ties, new_scratch, score_moves
from udlite.parser.transitions import (
    BELOW,
    DEPENDENT,
    HEAD,
    MOST_MOVES,
    N_COLUMNS,
    N_MOVES,
    ROWS_PER_MOVE,
    SHIFT,
    SWAP,
    TOP,
    apply,
    arc_of,
    focus,
    legal_moves,
    start,
)

NONE, STATIC, DYNAMIC, SEARCH = range(4)
LONGEST_EXPLORED = 80  # words; exploring takes more than linear time
NO_MOVE = -1
# The rows of `Notes.words`. MISSING counts a word's unattached children; the last four are scratch.
MISSING, RANK, COMPONENT, CHILD, STACK, BUFFER, IS_KEPT = range(N_NOTES := 7)
# A lesson is the rows of s0, s1, s2 and b0, those of their ties, the legal moves and the right one.
TIES, LEGAL, TARGET = 4, 10, 11


class Notes(NamedTuple):
    states: Ints
    words: Ints  # (N_NOTES, words + 2)
    costs: Codes  # for the dynamic oracle
    scratch: Floats

    @staticmethod
    def empty(longest: int) -> "Notes":
        side = min(longest, LONGEST_EXPLORED) + 2
        return Notes(
            np.empty(((MOST_MOVES * longest + 2) * ROWS_PER_MOVE, N_COLUMNS), np.int64),
            np.empty((N_NOTES, longest + 2), np.int64),
            np.empty((side, side, side), np.int32),
            new_scratch(),
        )


@helper
def static_move(gold: Ints, notes: Ints, words: tuple[int, int, int, int], legal: int) -> int:
    """A gold arc to a complete word; else a swap, if due (Nivre et al., 2009); else shift."""
    for move in range(N_MOVES):
        dependent, head = arc_of(move, words)
        if (
            legal >> move & 1
            and dependent
            and gold[dependent - 1] == head
            and not notes[MISSING, dependent]
        ):
            return move
    s0, s1, _, b0 = words
    is_due = b0 == 0 or notes[COMPONENT, s0] != notes[COMPONENT, b0]
    if legal >> SWAP & 1 and notes[RANK, s0] < notes[RANK, s1] and is_due:
        return SWAP
    return SHIFT if b0 else NO_MOVE


@kernel
def prepare(gold: Ints, notes: Ints) -> None:
    """Count each word's children, rank the words in projective order, and find the components."""
    n_words, size, stack = len(gold), notes[BUFFER], notes[STACK]
    first_child, sibling = notes[CHILD], notes[IS_KEPT]
    for word in range(n_words + 1):
        notes[MISSING, word] = first_child[word] = size[word] = notes[COMPONENT, word] = 0
    for word in range(n_words, 0, -1):
        notes[MISSING, gold[word - 1]] += 1
        sibling[word], first_child[gold[word - 1]] = first_child[gold[word - 1]], word

    depth = rank = stack[0] = notes[RANK, 0] = 0
    while depth >= 0:
        word = stack[depth]
        child = first_child[word]
        if not size[word] and (child == 0 or child > word):
            notes[RANK, word], size[word], rank = rank, 1, rank + 1
        if child:
            first_child[word], stack[depth + 1] = sibling[child], child
        depth += 1 if child else -1

    # Components are the subtrees that arc-standard alone can build.
    order, done, depth = sibling, 0, 0
    for word in range(n_words + 1):
        size[word], notes[COMPONENT, word] = notes[MISSING, word], word
    for word in range(1, n_words + 1):
        depth += 1
        stack[depth] = word
        while depth > 1:
            dependent, head = stack[depth - 1], stack[depth]
            if gold[dependent - 1] != head or size[dependent]:
                dependent, head = head, dependent
            if gold[dependent - 1] != head or size[dependent]:
                break
            size[head] -= 1
            order[done], done, depth = dependent, done + 1, depth - 1
            stack[depth] = head
    for n in range(done - 1, -1, -1):
        notes[COMPONENT, order[n]] = notes[COMPONENT, gold[order[n] - 1]]


@kernel
def least_loss(gold: Ints, states: Ints, state: int, notes: Ints, costs: Codes) -> int:
    """The fewest wrong arcs with which arc-standard can finish (Goldberg et al., 2014)."""
    n_words, stack, buffer, is_kept = len(gold), notes[STACK], notes[BUFFER], notes[IS_KEPT]
    front = focus(states, state, n_words)[3] or n_words + 1
    for word in range(n_words + 1):
        is_kept[word] = 0
    depth = kept = 0
    while states[state, TOP]:
        stack[depth] = states[state, TOP]
        is_kept[gold[stack[depth] - 1]] = 1
        depth, state = depth + 1, states[state, BELOW]
    # Other words of the buffer can get their gold heads whatever happens.
    for word in range(front, n_words + 1):
        if is_kept[word] or gold[word - 1] < front:
            is_kept[gold[word - 1]], buffer[kept] = 1, word
            kept += 1
    if depth == 0:
        return 0
    # costs[i, j, h] joins s0, i more stack words and j buffer words under the hth of these.
    for h in range(kept):
        stack[depth + h] = buffer[h]
    for i in range(depth):
        for j in range(kept + 1):
            for h in range(depth + j):
                costs[i, j, h] = 0 if i + j + h == 0 else 2 * n_words
            for side in range(2):
                old_i, old_j, new = (i, j - 1, depth + j - 1) if side else (i - 1, j, i)
                for h in range(depth + old_j if min(old_i, old_j) >= 0 else 0):
                    cost = costs[old_i, old_j, h]
                    costs[i, j, h] = min(costs[i, j, h], cost + (gold[stack[new] - 1] != stack[h]))
                    costs[i, j, new] = min(
                        costs[i, j, new], cost + (gold[stack[h] - 1] != stack[new])
                    )
    best = 2 * n_words
    for h in range(depth + kept):
        best = min(best, costs[depth - 1, kept, h] + (gold[stack[h] - 1] != 0))
    return best


@kernel
def rolled_out_loss(
    gold: Ints,
    scorers: Scorers,
    sentence: Sentence,
    system: int,
    notes: Notes,
    state: int,
    step: int,
) -> int:
    """The wrong arcs that the network makes from here, greedily (Straka et al., 2015)."""
    states, loss = notes.states, 0
    while True:
        words = focus(states, state, len(gold))
        legal = legal_moves(system, words, step, len(gold))
        if not legal:
            return loss
        move = score_moves(scorers, sentence, words, legal, notes.scratch)
        apply(states, state, move, words, state + ROWS_PER_MOVE)
        state, step = state + ROWS_PER_MOVE, step + 1
        dependent = states[state, DEPENDENT]
        loss += dependent and gold[dependent - 1] != states[state, HEAD]


@kernel
def teach(
    oracles: Ints,  # per sentence
    heads: Ints,
    bounds: Ints,
    system: int,
    scorers: Scorers,
    sentences: Sentence,
    notes: Notes,
    lessons: Ints,
) -> int:
    """Walk through the sentences, noting each state that has a choice. Returns how many."""
    states, count = notes.states, 0
    for number in range(len(oracles)):
        gold, oracle = heads[bounds[number] : bounds[number + 1]], oracles[number]
        if oracle == NONE:
            continue
        n_words, root = len(gold), bounds[number] + number
        sentence = Sentence(sentences.projected[root:], sentences.inflection[root:])
        prepare(gold, notes.words)
        start(states)
        state = step = 0
        while True:
            words = focus(states, state, n_words)
            legal = legal_moves(system, words, step, n_words)
            new, step = state + ROWS_PER_MOVE, step + 1
            move = target = static_move(gold, notes.words, words, legal)
            if oracle != STATIC and n_words <= LONGEST_EXPLORED:
                least, usual = 4 * n_words, target
                for option in range(N_MOVES):
                    dependent, head = arc_of(option, words)
                    is_wrong = dependent > 0 and gold[dependent - 1] != head
                    # Moves for crossing arcs are tried only where the gold tree calls for them.
                    if not legal >> option & 1 or (option >= SWAP and option != usual):
                        continue
                    apply(states, state, option, words, new)
                    if oracle == DYNAMIC:
                        loss = least_loss(gold, states, new, notes.words, notes.costs)
                    else:
                        loss = rolled_out_loss(gold, scorers, sentence, system, notes, new, step)
                    loss = 2 * (loss + is_wrong) + (option != usual)
                    if loss < least:
                        least, target = loss, option
                # Following the network, right or wrong, leads to the states that parsing will meet.
                move = score_moves(scorers, sentence, words, legal, notes.scratch)
            if target == NO_MOVE:  # the tree is complete, or the system cannot build it
                break
            if legal & (legal - 1):
                rows = move_ties(sentence.inflection, words)
                for column in range(LEGAL):
                    lessons[count, column] = (
                        root + words[column] if column < TIES else rows[column - TIES]
                    )
                lessons[count, LEGAL], lessons[count, TARGET] = legal, target
                count += 1
            apply(states, state, move, words, new)
            state = new
            if states[state, DEPENDENT]:
                notes.words[MISSING, gold[states[state, DEPENDENT] - 1]] -= 1
    return count
