"""Oracles: which move to learn in each state of a training sentence."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Codes, Floats, Ints, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.parser.scorers import N_MOVE_VECTORS, Projected, Scorers, move_rows, score_moves
from udlite.parser.transitions import (
    MOST_MOVES,
    N_MOVES,
    ROWS_PER_MOVE,
    SHIFT,
    STATE,
    SWAP,
    Focus,
    apply,
    arc_of,
    focus,
    legal_moves,
    start,
)

NONE, STATIC, DYNAMIC, SEARCH = range(4)
LONGEST_EXPLORED = 80  # words; exploring takes more than linear time
NO_MOVE = -1

# What the static oracle knows of a word of the gold tree.
NODE = record(
    missing="i8",  # its children that are not yet attached
    rank="i8",  # its place in projective order
    component="i8",  # the top of the largest subtree around it that arc-standard can build
    child="i8",  # the rest are for finding these
    sibling="i8",
    pending="i8",
)
# A state with a choice: the rows of s0, s1, s2 and b0, those of their pairs, and the moves.
EXAMPLE = record(words=("i8", 4), pairs=("i8", N_MOVE_VECTORS), legal="i8", target="i8")


class Batch(NamedTuple):
    """Sentence i has the words bounds[i]:bounds[i + 1], and in `projected` a root before them."""

    bounds: Ints
    heads: Ints
    projected: Projected


class Scratch(NamedTuple):
    states: Array
    nodes: Array
    stack: Ints
    buffer: Ints
    is_kept: Bools
    costs: Codes  # for the dynamic oracle
    scores: Floats


@helper
def new_scratch(work: Workspace, bounds: Ints) -> Scratch:
    longest = 0
    for sentence in range(len(bounds) - 1):
        longest = max(longest, bounds[sentence + 1] - bounds[sentence])
    side = min(longest, LONGEST_EXPLORED) + 2
    return Scratch(
        empty(work, (MOST_MOVES * longest + 2) * ROWS_PER_MOVE, STATE),
        empty(work, longest + 2, NODE),
        empty(work, longest + 2, np.int64),
        empty(work, longest + 2, np.int64),
        empty(work, longest + 2, np.bool_),
        empty(work, (side, side, side), np.int32),
        empty(work, (1, N_MOVES), np.float32),
    )


@helper
def static_move(gold: Ints, nodes: Array, words: Focus, legal: int) -> int:
    """A gold arc to a complete word; else a swap, if due (Nivre et al., 2009); else shift."""
    for move in range(N_MOVES):
        dependent, head = arc_of(move, words)
        is_gold = legal >> move & 1 and dependent and gold[dependent - 1] == head
        if is_gold and not nodes[dependent].missing:
            return move
    s0, s1, _, b0 = words
    is_due = b0 == 0 or nodes[s0].component != nodes[b0].component
    if legal >> SWAP & 1 and nodes[s0].rank < nodes[s1].rank and is_due:
        return SWAP
    return SHIFT if b0 else NO_MOVE


@kernel
def prepare(gold: Ints, scratch: Scratch) -> None:
    """Fill in the nodes of a sentence."""
    n_words, nodes, stack, order = len(gold), scratch.nodes, scratch.stack, scratch.buffer
    for word in range(n_words + 1):
        nodes[word].missing, nodes[word].child, nodes[word].rank = 0, 0, -1
    for word in range(n_words, 0, -1):
        parent = nodes[gold[word - 1]]
        parent.missing += 1
        nodes[word].sibling, parent.child = parent.child, word

    depth = rank = stack[0] = 0
    while depth >= 0:
        word = stack[depth]
        child = nodes[word].child
        if nodes[word].rank < 0 and (child == 0 or child > word):
            nodes[word].rank, rank = rank, rank + 1
        if child:
            nodes[word].child, stack[depth + 1] = nodes[child].sibling, child
        depth += 1 if child else -1

    done = depth = 0
    for word in range(n_words + 1):
        nodes[word].pending, nodes[word].component = nodes[word].missing, word
    for word in range(1, n_words + 1):
        depth += 1
        stack[depth] = word
        while depth > 1:
            dependent, head = stack[depth - 1], stack[depth]
            if gold[dependent - 1] != head or nodes[dependent].pending:
                dependent, head = head, dependent
            if gold[dependent - 1] != head or nodes[dependent].pending:
                break
            nodes[head].pending -= 1
            order[done], done, depth = dependent, done + 1, depth - 1
            stack[depth] = head
    for n in range(done - 1, -1, -1):
        nodes[order[n]].component = nodes[gold[order[n] - 1]].component


@entry
def count_crossing(work: Workspace, bounds: Ints, heads: Ints, sentences: Ints) -> int:
    """How many of these trees have crossing arcs."""
    scratch, count = new_scratch(work, bounds), 0
    for sentence in sentences:
        gold, is_crossing = heads[bounds[sentence] : bounds[sentence + 1]], False
        prepare(gold, scratch)
        for word in range(len(gold) + 1):
            is_crossing |= scratch.nodes[word].rank != word
        count += is_crossing
    return count


@kernel
def least_loss(gold: Ints, scratch: Scratch, state: int) -> int:
    """The fewest wrong arcs with which arc-standard can finish (Goldberg et al., 2014)."""
    (states, _, stack, buffer, is_kept, costs, _), n_words = scratch, len(gold)
    front = focus(states, state, n_words)[3] or n_words + 1
    for word in range(n_words + 1):
        is_kept[word] = False
    depth = kept = 0
    while states[state].top:
        stack[depth] = states[state].top
        is_kept[gold[stack[depth] - 1]] = True
        depth, state = depth + 1, states[state].below
    # Other words of the buffer can get their gold heads whatever happens.
    for word in range(front, n_words + 1):
        if is_kept[word] or gold[word - 1] < front:
            is_kept[gold[word - 1]], buffer[kept] = True, word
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


class Policy(NamedTuple):
    """The network as it is now."""

    scorers: Scorers
    system: int


@kernel
def rolled_out_loss(
    gold: Ints, policy: Policy, sentence: Projected, scratch: Scratch, state: int, step: int
) -> int:
    """The wrong arcs that the network makes from here, greedily (Straka et al., 2015)."""
    states, loss = scratch.states, 0
    while True:
        words = focus(states, state, len(gold))
        legal = legal_moves(policy.system, words, step, len(gold))
        if not legal:
            return loss
        move = score_moves(policy.scorers, sentence, words, legal, scratch.scores)
        apply(states, state, move, words, state + ROWS_PER_MOVE)
        state, step = state + ROWS_PER_MOVE, step + 1
        dependent = states[state].dependent
        loss += dependent > 0 and gold[dependent - 1] != states[state].head


@entry
def find_examples(work: Workspace, policy: Policy, batch: Batch, oracles: Ints) -> Array:
    """Walk through each sentence with its oracle, and return an EXAMPLE for each choice."""
    bounds, heads, (roles, inflection) = batch
    scratch = new_scratch(work, bounds)
    examples, states, count = empty(work, MOST_MOVES * len(heads), EXAMPLE), scratch.states, 0
    for number in range(len(oracles)):
        gold, oracle = heads[bounds[number] : bounds[number + 1]], oracles[number]
        if oracle == NONE:
            continue
        n_words, root = len(gold), bounds[number] + number
        sentence = Projected(roles[root:], inflection[root:])
        prepare(gold, scratch)
        start(states)
        state = step = 0
        while True:
            words = focus(states, state, n_words)
            legal = legal_moves(policy.system, words, step, n_words)
            new, step = state + ROWS_PER_MOVE, step + 1
            move = target = static_move(gold, scratch.nodes, words, legal)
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
                        loss = least_loss(gold, scratch, new)
                    else:
                        loss = rolled_out_loss(gold, policy, sentence, scratch, new, step)
                    loss = 2 * (loss + is_wrong) + (option != usual)
                    if loss < least:
                        least, target = loss, option
                # Following the network, right or wrong, leads to the states that parsing will meet.
                move = score_moves(policy.scorers, sentence, words, legal, scratch.scores)
            if target == NO_MOVE:  # the tree is complete, or the system cannot build it
                break
            if legal & (legal - 1):
                example, rows = examples[count], move_rows(sentence.inflection, words)
                for n in range(len(words)):
                    example.words[n] = root + words[n]
                for n in range(len(rows)):
                    example.pairs[n] = rows[n]
                example.legal, example.target, count = legal, target, count + 1
            apply(states, state, move, words, new)
            state = new
            if states[state].dependent:
                scratch.nodes[gold[states[state].dependent - 1]].missing -= 1
    return copied(examples[:count])
