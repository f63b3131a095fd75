"""What a pattern asks for. `syntax.py` makes it from text, and `plan.py` puts it in order."""

import re
from enum import IntEnum
from typing import NamedTuple

META = "meta"  # in place of a node, for a field of the sentence or its document
UNSET = ""  # the value of a field that has none
ANYONE = "*"  # starts the name of a node that may be any word, even one that another node has

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
RELATION_PARTS = ("1", "2")  # `nsubj` and `pass` in `nsubj:pass`


class Field(NamedTuple):
    """A column, a part of the relation, or else an item of FEATS or MISC."""

    node: str
    name: str

    @property
    def column(self) -> str:
        """Where a word has it. Items of MISC count as features, as the name does not tell."""
        if self.name in COLUMNS:
            return self.name
        return "deprel" if self.name in RELATION_PARTS else "feats"

    @property
    def stage(self) -> str:
        """The stage that fills it."""
        if self.node == META or self.column in ("id", "form", "deps", "misc"):
            return "tokenize"
        return "parse" if self.column in ("head", "deprel") else "tag"

    def __str__(self) -> str:
        return f"{self.node}.{self.name}"


class Filter(NamedTuple):
    """The field has one of the values, or fits one of the expressions; if negated, has another."""

    field: Field
    values: frozenset[str] = frozenset()
    expressions: tuple[re.Pattern[str], ...] = ()
    is_negated: bool = False


class Comparison(NamedTuple):
    """Both fields have a value, and the two are equal, or else differ."""

    first: Field
    second: Field
    is_equal: bool


class Tie(IntEnum):
    """What one word is to another."""

    HEAD = 0
    ANCESTOR = 1
    JUST_BEFORE = 2
    BEFORE = 3


class Link(NamedTuple):
    first: str
    tie: Tie
    second: str


Constraint = Filter | Comparison | Link


class Block(NamedTuple):
    nodes: tuple[str, ...]  # those that it adds to the first block's
    constraints: tuple[Constraint, ...]
    is_wanted: bool = True  # false for `without`


class Query(NamedTuple):
    """A match gives a word to each node of the first block. The other blocks only sift."""

    blocks: tuple[Block, ...]
    edges: tuple[tuple[str, str], ...] = ()  # each named edge, with its dependent

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.blocks[0].nodes

    @property
    def fields(self) -> set[Field]:
        """All that the query reads."""
        fields = set()
        for constraint in (c for block in self.blocks for c in block.constraints):
            match constraint:
                case Filter(field):
                    fields.add(field)
                case Comparison(first, second):
                    fields |= {first, second}
                case Link(_, Tie.HEAD | Tie.ANCESTOR, dependent):
                    fields.add(Field(dependent, "head"))
        return fields
