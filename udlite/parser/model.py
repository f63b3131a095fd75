"""The parser: a network, and the grammar that its trees obey."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from udlite.document.table import Table
from udlite.grammar.given import ANY_BUT_ROOT, NOTHING_GIVEN, complete_tree
from udlite.grammar.rules import Grammar
from udlite.kernels.arrays import Array, owners
from udlite.kernels.pinned import pinned
from udlite.parser.network import CONFIDENCE, Network, Task, Trees, parse
from udlite.text.spelling import Spelling
from udlite.text.strings import Strings


@dataclass(frozen=True)
class Parser:
    network: Network
    grammar: Grammar

    @cached_property
    def relations(self) -> Strings:
        return Strings.of(self.grammar.relations)

    @cached_property
    def _has_leaves(self) -> bool:
        return self.grammar.has_leaves

    @cached_property
    def _network(self) -> Network:
        return pinned(self.network)

    def predict(
        self,
        table: Table,
        spelling: Spelling,
        beam: int,
        given: Array = NOTHING_GIVEN,
        detail: int = CONFIDENCE,
    ) -> Trees:
        """From the table's lemmas and tags. `given` is from `given_arcs`, and needs confidence."""
        task = Task(
            table.bounds, spelling, table.morphology(), given, beam, self._has_leaves, detail
        )
        trees = parse(self._network, self.grammar.rules, task)
        if not len(given):
            return trees
        # The search keeps to given heads as far as its moves reach. The rest are put right here.
        wanted, heads = given["head"], trees.heads
        is_broken = np.where(wanted >= 0, wanted != heads, (wanted == ANY_BUT_ROOT) & (heads == 0))
        if not is_broken.any():
            return trees
        mended = given.copy()
        mended["head"] = heads
        for sentence in np.unique(owners(table.bounds)[is_broken]):
            words = slice(*table.bounds[sentence : sentence + 2])
            mended["head"][words] = complete_tree(wanted[words], heads[words])
        result = parse(self._network, self.grammar.rules, task._replace(given=mended))
        is_kept = result.heads == heads
        return result._replace(confidence=np.where(is_kept, trees.confidence, result.confidence))

    def check(self) -> None:
        self.grammar.check()
        self.network.check(len(self.grammar.relations) - 1)
