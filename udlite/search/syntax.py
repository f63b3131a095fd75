"""Patterns, in the language of Grew-match (https://grew.fr/doc/request/), as queries."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from udlite.errors import UsageError
from udlite.limits import MAX_PATTERN_NODES
from udlite.search.query import (
    ANYONE,
    COLUMNS,
    META,
    RELATION_PARTS,
    UNSET,
    Block,
    Comparison,
    Constraint,
    Field,
    Filter,
    Link,
    Query,
    Tie,
)
from udlite.search.scanner import END, Scanner, Token

_TIES = {
    **{"->": Tie.HEAD, "-[": Tie.HEAD, "->>": Tie.ANCESTOR},
    **{"<": Tie.JUST_BEFORE, ">": Tie.JUST_BEFORE, "<<": Tie.BEFORE, ">>": Tie.BEFORE},
}
_ROOT = frozenset(["root"])
_WHOLE = re.compile(r"(-?\d+)(?:\.0)?")


@lru_cache(64)
def parse_pattern(text: str) -> Query:
    if not isinstance(text, str):
        raise UsageError(f"a pattern is a string, such as 'V -[obj]-> O', not {text!r:.40}")
    return _Parser(text, "the pattern").query()


def parse_fields(text: str, query: Query, option: str) -> list[Field]:
    """A list such as `V.lemma,meta.year`, over the query's nodes."""
    return _Parser(text, option).fields(query)


@dataclass
class _Draft:
    """A block while it is read."""

    is_wanted: bool = True
    nodes: dict[str, Token] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    mentions: list[Token] = field(default_factory=list)  # the nodes in `N.lemma` and the like
    edges: dict[str, str] = field(default_factory=dict)


class _Parser(Scanner):
    def __init__(self, text: str, title: str) -> None:
        super().__init__(unicodedata.normalize("NFC", text), title)
        self._main = self._block = _Draft()
        self._others: list[_Draft] = []

    def query(self) -> Query:
        while self.next.kind != END:
            self._block = self._main
            if self.next.kind == "word" and self.peek().kind == "{":
                self._braced_block()
            else:
                self._clause()
        if not self._main.nodes:
            raise self.error("expected a word to look for, as in W[upos=NOUN]")
        blocks = [self._finish(draft) for draft in (self._main, *self._others)]
        if (count := sum(len(block.nodes) for block in blocks)) > MAX_PATTERN_NODES:
            raise UsageError(f"the pattern has {count} nodes; the most is {MAX_PATTERN_NODES}")
        return Query(tuple(blocks), tuple(self._main.edges.items()))

    def fields(self, query: Query) -> list[Field]:
        self._main.edges = dict(query.edges)
        fields = [self._field()]
        while self.take(","):
            fields.append(self._field())
        self.expect(END, "a comma")
        self._check_mentions(self._main, [*query.nodes])
        return list(dict.fromkeys(fields))

    def _finish(self, draft: _Draft) -> Block:
        self._check_mentions(draft, [*self._main.nodes | draft.nodes])
        new = (name for name in draft.nodes if draft is self._main or name not in self._main.nodes)
        return Block(tuple(new), tuple(draft.constraints), draft.is_wanted)

    def _check_mentions(self, draft: _Draft, nodes: list[str]) -> None:
        for token in draft.mentions:
            if token.text not in nodes:
                raise self.error(f"{token.text} is none of the nodes {', '.join(nodes)}", token)

    def _braced_block(self) -> None:
        keyword = self.expect("word")
        if keyword.text not in ("pattern", "with", "without"):
            raise self.error("expected pattern, with or without", keyword)
        if keyword.text != "pattern":
            self._block = _Draft(keyword.text == "with")
            self._others.append(self._block)
        self.expect("{")
        while self.next.kind not in ("}", END):
            self._clause()
        self.expect("}")

    def _clause(self) -> None:
        if self.peek().kind == ".":
            self._comparison()
        else:
            self._nodes_and_links()
        is_over = self.next.opens_line or self.next.kind == "}" or self.peek().kind == "{"
        if not self.take(";") and not is_over:
            raise self.error("expected ';'")

    def _nodes_and_links(self) -> None:
        edge = self.take("word") if self.peek().kind == ":" else None
        if edge:
            self.expect(":")
        is_bare = self.peek().kind != "["
        first = self._node()
        if self.next.kind not in _TIES and (is_bare or edge):
            raise self.error("expected '[' or a link, as in W[lemma=cat] or V -[obj]-> O")
        while arrow := self.take(*_TIES):
            label = self._label() if arrow.kind == "-[" else []
            second = self._node()
            self._link(first, arrow, label, second)
            if edge:
                self._block.edges[edge.text], edge = second.text, None
            first = second

    def _node(self) -> Token:
        if anyone := self.take(ANYONE):
            return anyone._replace(text=f"{ANYONE}{anyone.start}")
        token = self.expect("word", "a node's name, such as V")
        if token.text == META or not token.text.isidentifier():
            raise self.error(f"{token.text} cannot name a node", token)
        self._block.nodes.setdefault(token.text, token)
        if self.take("[") and not self.take("]"):
            self._block.constraints += self._filters(token.text)
        return token

    def _link(self, first: Token, arrow: Token, label: list[Filter], second: Token) -> None:
        tie, block = _TIES[arrow.kind], self._block
        if ANYONE in (first.kind, second.kind) and (tie != Tie.HEAD or first.kind == second.kind):
            raise self.error("* stands only at one end of -> or -[…]->", arrow)
        if arrow.kind[0] == ">":
            first, second = second, first
        if second.kind == ANYONE:
            if block is self._main:  # or each dependent would make a match of its own
                self._others.append(block := _Draft())
            block.nodes[second.text] = second
        block.constraints += (f._replace(field=Field(second.text, f.field.name)) for f in label)
        if first.kind == ANYONE:
            block.constraints.append(Filter(Field(second.text, "head"), is_negated=True))
        elif any(f.values == _ROOT and not f.is_negated for f in label):
            raise self.error("no word stands above the root, so write * for it", first)
        else:
            block.constraints.append(Link(first.text, tie, second.text))

    def _label(self) -> list[Filter]:
        """What follows `-[`, for a dependent that is yet to be named."""
        if self.next.kind == "!" or self.peek().kind in ("=", "<>"):
            filters = self._filters("")
        else:
            filters = [self._values(Field("", "deprel"), bool(self.take("^")))]
            self.expect("]", "'|' or ']->'")
        self.expect("->")
        return filters

    def _filters(self, node: str) -> list[Filter]:
        """Up to and with the closing bracket."""
        filters: list[Filter] = []
        while not filters or self.take(","):
            is_unset, field = self.take("!"), Field(node, self._name())
            if is_unset:
                filters.append(Filter(field, frozenset([UNSET])))
            elif sign := self.take("=", "<>"):
                filters.append(self._values(field, sign.kind == "<>"))
            else:
                filters.append(Filter(field, is_negated=True))
                if self.next.kind not in ",]":
                    raise self.error("expected '=', '<>', ',' or ']'")
        self.expect("]", "',' or ']'")
        return filters

    def _values(self, field: Field, is_negated: bool) -> Filter:
        if not is_negated and self.take("*"):
            return Filter(field, is_negated=True)
        values = [self.value()]
        while self.take("|"):
            values.append(self.value())
        strings = frozenset(value for value in values if isinstance(value, str))
        if field.node == META:  # pandas writes a column of whole numbers with `.0` if it has a gap
            wholes = [number[1] for number in map(_WHOLE.fullmatch, strings) if number]
            strings |= {*wholes, *(f"{whole}.0" for whole in wholes)}
        expressions = tuple(value for value in values if isinstance(value, re.Pattern))
        return Filter(field, strings, expressions, is_negated)

    def _comparison(self) -> None:
        first = self._field()
        is_negated = (self.take("<>") or self.expect("=", "'=' or '<>'")).kind == "<>"
        if self.next.kind == "word" and self.peek().kind == ".":
            self._block.constraints.append(Comparison(first, self._field(), not is_negated))
        else:
            self._block.constraints.append(self._values(first, is_negated))

    def _field(self) -> Field:
        owner = self.expect("word", "a field, such as V.lemma")
        self.expect(".", f"a field, such as {owner.text}.lemma")
        if owner.text == META:
            return Field(META, self._name(is_free=True))
        if dependent := (self._main.edges | self._block.edges).get(owner.text):
            is_whole = self.next.text == "label" and self.take("word")
            return Field(dependent, "deprel" if is_whole else self._name())
        self._block.mentions.append(owner)
        return Field(owner.text, self._name())

    def _name(self, is_free: bool = False) -> str:
        """A name in small letters is a column's, so that a slip does not just find nothing."""
        token = self.next
        if token.kind == "string" and isinstance(name := self.value(), str):
            return name
        name = self.expect("word", "a column or a feature, such as lemma or Number").text
        if is_free or name in RELATION_PARTS:
            return name
        if name.lower() in COLUMNS:
            return name.lower()
        if not name[0].isupper():
            known = f"{', '.join(COLUMNS[1:5])}, deprel, or a feature such as Number"
            raise self.error(f"expected {known}", token)
        return re.sub(r"__(\w+)$", r"[\1]", name)  # Grew's spelling of `Number[psor]`
