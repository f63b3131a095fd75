"""A query as steps for the matcher: which node to bind next, from where, and what to check."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Ints, bounds_of, owners, record
from udlite.search.query import (
    ANYONE,
    META,
    Block,
    Comparison,
    Constraint,
    Field,
    Filter,
    Link,
    Query,
    Tie,
)

# Where a step finds its candidates, seen from an earlier step's word; the fewest come first.
ITSELF, PARENT, NEXT, PREVIOUS, CHILDREN, ANYWHERE = range(6)
# The kinds of check. The first four are the ties.
HEAD, ANCESTOR, JUST_BEFORE, BEFORE, OTHER_WORD, FILTERED, EQUAL, UNEQUAL = range(8)

_FORWARDS = {Tie.HEAD: CHILDREN, Tie.JUST_BEFORE: NEXT}
_BACKWARDS = {Tie.HEAD: PARENT, Tie.JUST_BEFORE: PREVIOUS}


class Check(NamedTuple):
    """A test of two steps' words. Its rows are among the plan's filters, or its compared fields."""

    kind: int
    first: int
    second: int
    first_row: int = 0
    second_row: int = 0


CHECK = record(**dict.fromkeys(Check._fields, "i8"))


class Steps(NamedTuple):
    """Each step binds one word. Block b has steps block_bounds[b]:block_bounds[b + 1]."""

    block_bounds: Ints
    is_wanted: Bools  # (blocks,)
    block: Ints  # (steps,)
    walk: Ints
    anchor: Ints  # the step from whose word it walks
    check_bounds: Ints
    checks: Array  # of CHECK


class Plan(NamedTuple):
    steps: Steps
    filters: list[list[Filter]]  # those of a list are on one word, and make one check
    compared: list[Field]
    order: list[int]  # the step of each of the query's nodes


@lru_cache(64)
def make_plan(query: Query) -> Plan:
    planner = _Planner()
    main = planner.add(query.blocks[0], {})
    for block in query.blocks[1:]:
        planner.add(block, main)
    block_bounds = np.array(planner.block_bounds)
    walk, anchor = np.array(planner.walks).T.copy()
    steps = Steps(
        block_bounds,
        np.array([block.is_wanted for block in query.blocks]),
        owners(block_bounds),
        walk,
        anchor,
        bounds_of(np.array([len(checks) for checks in planner.checks])),
        np.array([c for checks in planner.checks for c in checks], CHECK),
    )
    return Plan(steps, planner.filters, planner.compared, [main[node] for node in query.nodes])


class _Planner:
    def __init__(self) -> None:
        self.block_bounds = [0]
        self.walks: list[tuple[int, int]] = []
        self.checks: list[list[Check]] = []
        self.filters: list[list[Filter]] = []
        self.compared: list[Field] = []

    def add(self, block: Block, outer: dict[str, int]) -> dict[str, int]:
        """Returns the step of each node that the block can see."""
        steps, first = dict(outer), len(self.walks)
        if not block.nodes:  # its checks still need a step
            self.walks.append((ITSELF, 0))
            self.checks.append([])
        while waiting := [node for node in block.nodes if node not in steps]:
            node = min(waiting, key=lambda node: _cost(node, block.constraints, steps))
            others = [step for name, step in steps.items() if ANYONE not in name + node]
            self.walks.append(_walk(node, block.constraints, steps))
            steps[node] = len(self.checks)
            self.checks.append([Check(OTHER_WORD, steps[node], other) for other in others])
        self.block_bounds.append(len(self.walks))
        for check in self._checks(block.constraints, steps | {META: 0}):
            self.checks[max(first, check.first, check.second)].insert(0, check)
        return steps

    def _checks(self, constraints: Sequence[Constraint], steps: dict[str, int]) -> list[Check]:
        checks: list[Check] = []
        filters: dict[int, list[Filter]] = {}
        for constraint in constraints:
            match constraint:
                case Link(first, tie, second):
                    checks.append(Check(tie, steps[first], steps[second]))
                case Comparison(one, other, is_equal):
                    kind, row = EQUAL if is_equal else UNEQUAL, len(self.compared)
                    checks.append(Check(kind, steps[one.node], steps[other.node], row, row + 1))
                    self.compared += one, other
                case Filter(field):
                    filters.setdefault(steps[field.node], []).append(constraint)
        for step, group in filters.items():
            checks.append(Check(FILTERED, step, step, len(self.filters)))
            self.filters.append(group)
        return checks


def _walk(node: str, constraints: Sequence[Constraint], steps: dict[str, int]) -> tuple[int, int]:
    walks = [(ANYWHERE, 0)]
    for first, tie, second in (link for link in constraints if isinstance(link, Link)):
        if tie in _FORWARDS and second == node and first in steps:
            walks.append((_FORWARDS[tie], steps[first]))
        if tie in _BACKWARDS and first == node and second in steps:
            walks.append((_BACKWARDS[tie], steps[second]))
    return min(walks)


def _cost(node: str, constraints: Sequence[Constraint], steps: dict[str, int]) -> tuple[int, bool]:
    """Nodes with few candidates go first, so that a hopeless sentence is left early."""
    is_free = not any(isinstance(c, Filter) and c.field.node == node for c in constraints)
    return _walk(node, constraints, steps)[0], is_free
