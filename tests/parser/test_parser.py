"""Oracles on random trees, the losses' gradients, and the search."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from checks import assert_trees
from gradients import assert_gradient, new_optimizer, normal
from hypothesis import given
from hypothesis import strategies as st

import udlite
from udlite.document.table import Morphology
from udlite.grammar.given import NOTHING_GIVEN
from udlite.kernels.workspace import copied, entry, zeros
from udlite.parser.scorers import N_ROLES, Projected, pair_codes, score_arc, score_moves
from udlite.parser.search import ARC_WEIGHT, BEST_ARC, Constraints, find_heads, new_beam
from udlite.parser.transitions import (
    LEFT,
    LONG_LEFT,
    LONG_RIGHT,
    RIGHT,
    ROWS_PER_MOVE,
    SHIFT,
    SWAP,
    SYSTEMS,
    apply,
    focus,
    start,
)
from udlite.text.spelling import LOWER, spell
from udlite.text.strings import Strings
from udlite.training.parser.losses import NORMALITY, Losses
from udlite.training.parser.oracles import (
    DYNAMIC,
    SEARCH,
    STATIC,
    Batch,
    Policy,
    find_examples,
    least_loss,
    new_scratch,
)
from udlite.training.parser.train import describe_words

HIDDEN = 64


@st.composite
def trees(draw, most=12):
    order = draw(st.permutations(range(1, draw(st.integers(1, most)) + 1)))
    heads = {word: order[draw(st.integers(0, n - 1))] if n else 0 for n, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


@st.composite
def projective_trees(draw, most=12):
    def grow(first, last, head):
        if first > last:
            return []
        end = last if head == 0 else draw(st.integers(first, last))
        top = draw(st.integers(first, end))
        return [
            *grow(first, top - 1, top),
            head,
            *grow(top + 1, end, top),
            *grow(end + 1, last, head),
        ]

    return grow(1, draw(st.integers(1, most)), 0)


def step(stack, buffer, move):
    """A move on plain tuples: the new stack and buffer, and the dependent and head it joins."""
    if move == SHIFT:
        return (*stack, buffer[0]), buffer[1:], None
    *rest, s1, s0 = stack
    if move in (LEFT, RIGHT):
        return (*rest, s0 if move == LEFT else s1), buffer, (s1, s0) if move == LEFT else (s0, s1)
    if move == LONG_LEFT:
        return (*rest[:-1], s1, s0), buffer, (rest[-1], s0)
    if move == LONG_RIGHT:
        return tuple(rest), (s1, *buffer), (s0, rest[-1])
    return (*rest, s0), (s1, *buffer), None


def setting(heads, seed=0):
    optimizer, n = new_optimizer(seed), len(heads)
    losses = Losses(optimizer, HIDDEN, 3, 0.0)
    losses.pairs.value[...] = normal(optimizer.rng, *losses.pairs.value.shape)
    sentence = Projected(
        normal(optimizer.rng, n + 1, N_ROLES * HIDDEN), optimizer.rng.integers(0, 3, n + 1)
    )
    losses.begin(Batch(np.array([0, n]), np.array(heads), sentence))
    return losses


def examples_of(heads, system, oracle, seed=0):
    losses = setting(heads, seed)
    return find_examples(
        Policy(losses.scorers(), SYSTEMS[system]), losses.batch, np.array([oracle])
    )


def follow(heads, system):
    """The arcs that the static oracle's examples build, and its moves."""
    moves = examples_of(heads, system, STATIC)["target"].tolist()
    stack, buffer, arcs, pending = (0,), tuple(range(1, len(heads) + 1)), {}, moves[::-1]
    while buffer or len(stack) > 1:
        if len(stack) > 2 and not pending:
            break
        move = pending.pop() if len(stack) > 2 else SHIFT if buffer else RIGHT
        stack, buffer, arc = step(stack, buffer, move)
        arcs.update([arc] if arc else [])
    return arcs, moves


@given(projective_trees(), st.sampled_from(list(SYSTEMS)))
def test_every_system_builds_projective_trees_with_plain_moves(heads, system):
    arcs, moves = follow(heads, system)
    assert arcs == dict(enumerate(heads, 1)) and set(moves) <= {SHIFT, LEFT, RIGHT}


@given(trees(9))
def test_swap_builds_any_tree(heads):
    assert follow(heads, "swap")[0] == dict(enumerate(heads, 1))


@given(trees(), st.sampled_from(["standard", "link2"]))
def test_an_oracle_that_gets_stuck_has_taught_only_gold_arcs(heads, system):
    assert all(heads[dependent - 1] == head for dependent, head in follow(heads, system)[0].items())


def test_link2_builds_a_crossing_arc():
    heads = [2, 0, 1, 2]
    arcs, moves = follow(heads, "link2")
    assert arcs == dict(enumerate(heads, 1)) and LONG_RIGHT in moves


def test_swap_is_lazy():
    # Words 4 to 6 are one phrase under word 1. An eager oracle would swap for each of them.
    assert follow([2, 0, 2, 6, 6, 1, 2], "swap")[1].count(SWAP) == 1


@entry
def loss_after(work, heads, bounds, moves):
    scratch = new_scratch(work, bounds)
    states = scratch.states
    start(states)
    for n in range(len(moves)):
        state = n * ROWS_PER_MOVE
        apply(states, state, moves[n], focus(states, state, len(heads)), state + ROWS_PER_MOVE)
    return least_loss(heads, scratch, len(moves) * ROWS_PER_MOVE)


def standard_moves(stack, buffer):
    can_finish = len(stack) == 2 and not buffer
    return (
        [SHIFT] * bool(buffer)
        + [LEFT] * (len(stack) > 2)
        + [RIGHT] * (len(stack) > 2 or can_finish)
    )


@given(projective_trees(8), st.data())
def test_the_dynamic_oracle_equals_exhaustive_search(heads, data):
    @cache
    def least(stack, buffer):
        after = [step(stack, buffer, move) for move in standard_moves(stack, buffer)]
        return min(
            (least(s, b) + bool(arc and heads[arc[0] - 1] != arc[1]) for s, b, arc in after),
            default=0,
        )

    bounds, moves = np.array([0, len(heads)]), []
    stack, buffer = (0,), tuple(range(1, len(heads) + 1))
    while options := standard_moves(stack, buffer):
        moves.append(data.draw(st.sampled_from(options)))
        stack, buffer, _ = step(stack, buffer, moves[-1])
        assert loss_after(np.array(heads), bounds, np.array(moves)) == least(stack, buffer)


@given(
    trees(), st.sampled_from(list(SYSTEMS)), st.sampled_from([DYNAMIC, SEARCH]), st.integers(0, 99)
)
def test_exploring_oracles_teach_legal_moves(heads, system, oracle, seed):
    examples = examples_of(heads, system, oracle, seed)
    assert len(examples) >= len(heads) - 1 and (examples["legal"] >> examples["target"] & 1).all()


def test_the_search_based_oracle_finds_the_arc_of_two_words():
    assert examples_of([2, 0], "swap", SEARCH)["target"][0] == LEFT
    assert examples_of([0, 1], "swap", SEARCH)["target"][0] == RIGHT


@entry
def search(work, scorers, system, sentence, constraints):
    """With a beam so wide that it drops nothing."""
    beam = new_beam(work, 2000, len(sentence.roles), 1e6)
    heads = zeros(work, len(sentence.roles) - 1, np.int64)
    find_heads(scorers, system, sentence, constraints, beam, heads)
    return copied(heads)


@given(st.integers(1, 5), st.sampled_from(list(SYSTEMS)), st.integers(0, 99))
def test_the_beam_finds_the_best_of_all_derivations(n_words, system, seed):
    losses = setting([0] * n_words, seed)
    scorers, sentence, out = losses.scorers(), losses.batch.projected, np.zeros((2, HIDDEN), "f4")

    @cache
    def best(stack, buffer):
        s2, s1, s0 = (0, 0, *stack)[-3:]
        moves = (
            standard_moves(stack, buffer)
            + [SWAP] * (0 < s1 < s0)
            + [LONG_LEFT, LONG_RIGHT] * (s2 > 0)
        )
        if not (moves := [move for move in moves if SYSTEMS[system] >> move & 1]):
            return 0, ()
        score_moves(
            scorers, sentence, (s0, s1, s2, (*buffer, 0)[0]), sum(1 << m for m in moves), out
        )
        gains = out[0, moves] - np.logaddexp.reduce(out[0, moves])
        totals = []
        for move, gain in zip(moves, gains, strict=True):
            *state, arc = step(stack, buffer, move)
            vote = ARC_WEIGHT * min(score_arc(sentence, *arc), BEST_ARC) if arc else 0
            rest, arcs = best(*state)
            totals.append((gain + vote + rest, (*arcs, *filter(None, [arc]))))
        return max(totals)

    free = Constraints(np.zeros(n_words, bool), NOTHING_GIVEN)
    arcs = sorted(best((0,), tuple(range(1, n_words + 1)))[1])
    assert search(scorers, SYSTEMS[system], sentence, free).tolist() == [head for _, head in arcs]


def test_agreement_does_not_depend_on_where_a_feature_stands():
    cells = ["_", "Number=Sing", "Case=Nom|Number=Sing", "Case=Acc|Gender=Fem|Number=Plur"]
    cells += ["Animacy=Anim|Case=Nom|Gender=Fem", "Gender[psor]=Fem|SubCase=Acc"]
    column = Strings.of(cells)
    features = describe_words(np.array([LOWER]), spell(column), Morphology(*[column] * 4))
    inflection = features.facts["inflection"].copy()
    values = [dict(item.partition("=")[::2] for item in cell.split("|")) for cell in cells]
    for (a, first), (b, second) in product(enumerate(values), repeat=2):
        digits = [
            (name in first and name in second) * (1 + (first.get(name) == second.get(name)))
            for name in ("Case", "Gender", "Number")
        ]
        assert pair_codes(inflection, a, b)[1] == 16 + np.dot(digits, [9, 3, 1])
    assert features.tag_keys[1, 3] == features.tag_keys[2, 4] != features.tag_keys[3, 5]


def test_gradient_of_the_head_loss():
    heads = [2, 0, 5, 5, 2, 2]
    losses = setting(heads)

    def loss():
        total = 0
        for word, gold in enumerate(heads, 1):
            scores = [
                score_arc(losses.batch.projected, word, head) for head in range(7) if head != word
            ]
            log_mass = np.log(np.exp(scores).sum())
            total += (
                log_mass
                + NORMALITY / 2 * log_mass**2
                - score_arc(losses.batch.projected, word, gold)
            )
        return total

    losses.learn_arcs(np.full(6, -1))
    assert_gradient(loss, losses.batch.projected.roles, losses.d_roles, np.random.default_rng(0))


def test_gradient_of_the_move_loss():
    heads = [2, 0, 2, 6, 6, 1, 2]
    losses, examples = setting(heads), examples_of(heads, "swap", STATIC)

    def loss():
        blocks, total = losses.batch.projected.roles.reshape(8, N_ROLES, HIDDEN), 0
        for words, pairs, legal, target in examples:
            hidden = blocks[words, range(4)].sum(0) + losses.pairs.value[pairs].sum(0)
            scores = hidden.clip(0) @ losses.mover.weights.value[:, :6].astype(float)
            total += np.log(np.exp(scores)[legal >> np.arange(6) & 1 == 1].sum()) - scores[target]
        return total

    losses.learn_moves(SYSTEMS["swap"], np.array([STATIC]))
    rng = np.random.default_rng(0)
    assert_gradient(loss, losses.batch.projected.roles, losses.d_roles, rng)
    assert_gradient(loss, losses.pairs.value, losses.pairs.gradient, rng)


@given(
    st.integers(0, 2**31),
    st.sampled_from(list(SYSTEMS)),
    st.sampled_from([1, 2, 5, 64]),
    st.integers(1, 30),
)
def test_any_weights_give_a_tree(toy_model, seed, system, beam, length):
    parser = toy_model.model.parser
    scorers = parser.network.scorers
    scorers = scorers._replace(moves=5 * normal(np.random.default_rng(seed), *scorers.moves.shape))
    parser = replace(
        parser, network=parser.network._replace(system=SYSTEMS[system], scorers=scorers)
    )
    nlp = udlite.Pipeline(toy_model.model._replace(parser=parser), {})
    assert_trees(
        nlp(
            udlite.Document.from_words([("The otters watched herons .".split() * 6)[:length]]),
            beam=beam,
        )
    )


def test_crossing_arcs_are_learnt(toy_model):
    assert [w.head for w in toy_model("The otter watched herons alone.").words] == [
        2,
        3,
        0,
        3,
        2,
        3,
    ]


def test_confidence_is_low_where_the_text_is_nonsense(nlp):
    sure, unsure = nlp("The dog barked."), nlp("of barked the and to very , which of dog the")
    assert (
        min(w.confidence for w in sure.words) > 0.9 > 0.6 > min(w.confidence for w in unsure.words)
    )
    twice = nlp(nlp("The dog barked.", confidence=True), confidence=True)
    assert twice.to_conllu().count("Confidence=") == 4
    assert float(twice.words[2].misc["Confidence"]) == pytest.approx(
        sure.words[2].confidence, abs=0.006
    )
