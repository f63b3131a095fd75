"""Matches as Python objects, for `Document.search` and for rewrite rules."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from udlite.document.batch import Batch
from udlite.document.cells import Cells
from udlite.document.words import Sentence, Span, Word
from udlite.errors import UsageError
from udlite.search.fields import Fields, lacks, last_stage
from udlite.search.matcher import Matcher
from udlite.search.origins import with_origins
from udlite.search.query import META
from udlite.search.syntax import parse_pattern


class Match(Mapping[str, Word]):
    """A word for each of a pattern's nodes, by the node's name."""

    __slots__ = ("_cells", "_nodes", "_rows")

    def __init__(self, cells: Cells, nodes: Sequence[str], rows: Sequence[int]) -> None:
        self._cells, self._nodes, self._rows = cells, nodes, rows

    @staticmethod
    def find_all(pattern: str, cells: Cells, sentences: range) -> list["Match"]:
        nodes, matchers = parse_pattern(pattern).nodes, _matchers(pattern)
        matcher = matchers.get(cells) or matchers.setdefault(cells, _prepare(pattern, cells))
        found = matcher.matches(sentences)
        return [Match(cells, nodes, rows) for some in found for rows in some.tolist()]

    @property
    def sentence(self) -> Sentence:
        return Word(self._cells, self._rows[0]).sentence

    @property
    def span(self) -> Span:
        """From the first of the words to the last."""
        return Span(self._cells, range(min(self._rows), max(self._rows) + 1))

    def __getitem__(self, node: str) -> Word:
        if node not in self._nodes:
            raise KeyError(node)
        return Word(self._cells, self._rows[self._nodes.index(node)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        return f"Match({', '.join(f'{node}={word.form!r}' for node, word in self.items())})"


@lru_cache(32)
def _matchers(pattern: str) -> WeakKeyDictionary[Cells, Matcher]:
    """Short documents share a table, which is prepared once for all of them."""
    return WeakKeyDictionary()


def _prepare(pattern: str, cells: Cells) -> Matcher:
    query, table = parse_pattern(pattern), cells.table
    if lacks(table, stage := last_stage(query.fields)):
        raise UsageError(f"the pattern asks for what this text lacks; {stage} it first")
    if any(field.node == META for field in query.fields):
        return Matcher(query, Fields(*next(with_origins([Batch(table)]))))
    return Matcher(query, Fields(table))
