import math
import random
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, product

import pytest

from benchmarks.pcfg import START, Grammar, Phrase, count_rules
from benchmarks.phrases import parseval
from udlite.formats.brackets import read_trees
from udlite.formats.constituents import Node
from udlite.formats.source import Source

PHRASES = list(map(Phrase, "ABC"))


def trees(text):
    return list(read_trees(Source(iter([text]), "test")))


def random_counts(rng):
    counts = Counter({(START, (PHRASES[0],)): 1})
    for phrase in PHRASES:
        for length in 1, 1, 2, 2, 3, 4:
            counts[phrase, tuple(rng.choices([*PHRASES, "x", "y"], k=length))] += rng.randint(1, 9)
    return counts


def every_tree(log_probs):
    """A function for the scores of all trees over some tags, but those with a unary cycle."""

    @cache
    def scores(symbol, tags, above=()):
        if isinstance(symbol, str):
            return [0.0] * (tags == (symbol,))
        found = []
        for (parent, children), log_prob in log_probs.items():
            if parent == symbol and symbol not in above:
                chain = (*above, symbol) if len(children) == 1 else ()
                for cuts in combinations(range(1, len(tags)), len(children) - 1):
                    spans = zip(children, pairwise((0, *cuts, len(tags))), strict=True)
                    parts = [scores(child, tags[a:b], chain) for child, (a, b) in spans]
                    found += (log_prob + sum(choice) for choice in product(*parts))
        return found

    return scores


def test_cky_equals_enumeration():
    outcomes = Counter()
    for seed in range(12):
        counts, totals = random_counts(random.Random(seed)), Counter()
        for (phrase, _), count in counts.items():
            totals[phrase] += count
        log_probs = {rule: math.log(count / totals[rule[0]]) for rule, count in counts.items()}
        grammar, scores = Grammar(counts), every_tree(log_probs)
        for tags in (tags for size in range(1, 6) for tags in product("xy", repeat=size)):
            tree = grammar.parse([Node(tag, form=tag) for tag in tags])
            possible = scores(START, tags)
            outcomes[min(len(possible), 2)] += 1
            assert (tree is None) == (not possible)
            if tree:
                used = count_rules([tree], False, False).elements()
                assert sum(map(log_probs.get, used)) == pytest.approx(max(possible), abs=1e-4)
    assert min(outcomes[0], outcomes[2]) > 50  # both unparsable and ambiguous strings came up


@pytest.mark.parametrize(
    ("functions", "parents", "expected"),
    [(False, False, ("B", "")), (True, False, ("A", "SBJ")), (False, True, ("A", ""))],
)
def test_annotation_changes_the_parse(functions, parents, expected):
    """A is seldom an x, except as a subject, which is under S."""
    bank = trees("(S (A-SBJ (x x)))" * 3 + "(S (B (x x)))" * 2 + "(T (A (y y)) (z z))" * 9)
    [top] = Grammar(count_rules(bank, functions, parents)).parse(bank[0].words).tops
    assert (top.children[0].category, top.children[0].function) == expected


def test_parseval():
    gold = trees("(S (NP-SBJ (DT a) (NN b)) (VP (VB c) (NP (NN d))) (. .))")
    system = trees("(S (NP (NP (DT a) (NN b))) (VP (VB c) (ADVP (NN d)) (NN .)))")
    score = parseval(gold, system)
    assert (score.correct, score.gold, score.system) == (3, 4, 5)
