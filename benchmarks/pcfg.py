"""A treebank PCFG over tags (Charniak 1996), perhaps with parent annotation (Johnson 1998)."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from udlite.formats.constituents import Node, Tree, top_down
from udlite.kernels.arrays import Floats, Ints
from udlite.kernels.jit import kernel


class Phrase(NamedTuple):
    category: str
    function: str = ""
    parent: str = ""


Symbol = Phrase | str  # the latter is a tag
Rule = tuple[Phrase, tuple[Symbol, ...]]
START = Phrase("")


def count_rules(trees: Iterable[Tree], functions: bool, parents: bool) -> Counter[Rule]:
    counts: Counter[Rule] = Counter()
    for tree in trees:
        top = Node("", children=tree.tops)
        symbols: dict[Node, Symbol] = {top: START}
        for node in top_down([top]):
            for child in node.children:
                phrase = Phrase(child.category, child.function * functions, node.category * parents)
                symbols[child] = phrase if child.children else child.category
            if node.children:
                counts[symbols[node], tuple(map(symbols.get, node.children))] += 1
    return counts


class Rules(NamedTuple):
    """Sorted by left child: symbol i is that of rules starts[i]:starts[i + 1]."""

    starts: Ints
    parent: Ints
    left: Ints
    right: Ints  # in a unary rule, the same as `left`
    log_prob: Floats

    @staticmethod
    def of(log_probs: Mapping[tuple[int, int, int], float], n_symbols: int) -> "Rules":
        """The keys are left child, right child and parent."""
        keys = sorted(log_probs)
        left, right, parent = np.array(keys, np.int64).reshape(-1, 3).T.copy()
        values = np.array([log_probs[key] for key in keys], np.float32)
        return Rules(left.searchsorted(np.arange(n_symbols + 1)), parent, left, right, values)


class Grammar:
    """Long rules are split without loss: each start of one is a symbol, shared between rules."""

    def __init__(self, counts: Mapping[Rule, int]) -> None:
        self._numbers: dict[Hashable, int] = {START: 0}
        totals: Counter[Phrase] = Counter()
        for (phrase, _), count in counts.items():
            totals[phrase] += count
        unary, binary = {}, {}
        for (phrase, children), count in counts.items():
            parent, log_prob = self._number(phrase), math.log(count / totals[phrase])
            left, right = self._number(children[0]), self._number(children[-1])
            for middle in map(self._number, children[1:-1]):
                start = self._number((left, middle))
                binary[left, middle, start], left = 0.0, start
            (binary if len(children) > 1 else unary)[left, right, parent] = log_prob
        self._symbols = list(self._numbers)
        self._unary, self._binary = (Rules.of(r, len(self._symbols)) for r in (unary, binary))

    def _number(self, symbol: Hashable) -> int:
        return self._numbers.setdefault(symbol, len(self._numbers))

    def parse(self, words: Sequence[Node]) -> Tree | None:
        """The likeliest tree over the words' tags, if there is any."""
        if any(word.category not in self._numbers for word in words):
            return None
        size = len(words)
        chart = np.empty((size, size + 1, len(self._symbols)), np.float32)
        tags = np.array([self._numbers[word.category] for word in words])
        fill_chart(self._unary, self._binary, tags, chart)
        if chart[0, size, 0] == -np.inf:
            return None
        [top] = self._nodes(chart, words, 0, size, 0)
        return Tree(list(words), list(top.children))

    def _nodes(
        self, chart: Floats, words: Sequence[Node], start: int, stop: int, number: int
    ) -> list[Node]:
        """Finding each best rule again costs less than keeping back-pointers for all."""
        symbol, unary, binary = self._symbols[number], self._unary, self._binary
        if isinstance(symbol, str):
            return [words[start]]
        options = [
            (unary.log_prob[rule] + chart[start, stop, child], [(start, stop, child)])
            for rule in np.flatnonzero(unary.parent == number)
            for child in [unary.left[rule]]
        ]
        if stop - start > 1 and len(rules := np.flatnonzero(binary.parent == number)):
            left, right = binary.left[rules], binary.right[rules]
            scores = chart[start, start + 1 : stop][:, left] + binary.log_prob[rules]
            scores += chart[start + 1 : stop, stop][:, right]  # (splits, rules)
            split, best = np.unravel_index(scores.argmax(), scores.shape)
            middle = start + 1 + split
            options.append(
                (scores.max(), [(start, middle, left[best]), (middle, stop, right[best])])
            )
        children = [node for part in max(options)[1] for node in self._nodes(chart, words, *part)]
        if isinstance(symbol, Phrase):
            return [Node(symbol.category, symbol.function, children)]
        return children


@kernel
def fill_chart(unary: Rules, binary: Rules, tags: Ints, chart: Floats) -> None:
    """CKY: chart[start, stop, symbol] gets the log-probability of its best tree over that span."""
    n_symbols = chart.shape[2]
    for width in range(1, len(tags) + 1):
        for start in range(len(tags) - width + 1):
            stop = start + width
            cell = chart[start, stop]
            for symbol in range(n_symbols):
                cell[symbol] = 0 if width == 1 and symbol == tags[start] else -np.inf
            for middle in range(start + 1, stop):
                lefts, rights = chart[start, middle], chart[middle, stop]
                for left in range(n_symbols):
                    if lefts[left] > -np.inf:
                        for rule in range(binary.starts[left], binary.starts[left + 1]):
                            score = lefts[left] + binary.log_prob[rule] + rights[binary.right[rule]]
                            cell[binary.parent[rule]] = max(cell[binary.parent[rule]], score)
            has_changed = True
            while has_changed:  # this ends, since a cycle of unary rules only lowers a score
                has_changed = False
                for rule in range(len(unary.parent)):
                    score = cell[unary.left[rule]] + unary.log_prob[rule]
                    if score > cell[unary.parent[rule]]:
                        cell[unary.parent[rule]], has_changed = score, True
