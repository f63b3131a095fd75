"""A search through a stream of batches, and the three things that it can write."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from udlite.document.batch import Batch
from udlite.document.metadata import read_metadata
from udlite.document.table import Table, join_tables
from udlite.document.trees import sift
from udlite.formats import rows, screen
from udlite.formats.records import listing
from udlite.kernels.arrays import Bools, Ints
from udlite.search import concordance, counts, marks
from udlite.search.fields import Fields
from udlite.search.matcher import Matcher
from udlite.search.origins import with_origins
from udlite.search.query import META, Field, Query

Result = TypeVar("Result")
Batches = Iterable[Batch | None]  # None: the input is idle
# Applies a function to a stream in order, as `map_in_order` does on threads.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

ROWS_AT_ONCE = 1 << 14
SCREEN_CONTEXT, TABLE_CONTEXT = 32, 500  # characters


class Search:
    def __init__(self, query: Query, mapper: Mapper) -> None:
        self._has_matched = False
        self._query, self._mapper = query, mapper
        self._is_found: dict[str, bool] = {}  # for each `meta` field that was looked for
        self._offered: list[str] = []

    def report(self) -> None:
        """After the last result."""
        logger = logging.getLogger("udlite")
        if missing := [name for name, is_found in self._is_found.items() if not is_found]:
            others = f"; there are {listing(self._offered)}" if self._offered else ""
            logger.warning("no sentence has the metadata %s%s", listing(missing), others)
        if not self._has_matched:
            logger.warning("nothing matches")

    def counts(self, batches: Batches, fields: Sequence[Field], format: str) -> Iterator[bytes]:
        def count(source: Fields) -> Iterator[counts.Tally]:
            for matches in self._matches(source):
                yield counts.Tally.of([*self._values(source, fields, matches).values()])

        needs_origins = any(field.node == META for field in (*fields, *self._query.fields))
        sources = (
            _with_origins(batches) if needs_origins else (b and Fields(b.table) for b in batches)
        )
        columns = counts.ranked(counts.add_up(self._each(count, sources), len(fields)), fields)
        if format == "text":
            yield screen.aligned(columns, counts.NUMBERS)
        else:
            yield from rows.write_columns(list(columns), [columns], counts.NUMBERS, format)

    def concordance(
        self, batches: Batches, fields: Sequence[Field], format: str, width: int | None = None
    ) -> Iterator[bytes]:
        def lay_out(source: Fields) -> Iterator[Any]:
            assert source.origins
            for found in self._matches(source):
                for start in range(0, len(found), ROWS_AT_ONCE):
                    matches = found[start : start + ROWS_AT_ONCE]
                    extra = self._values(source, fields, matches)
                    hits = concordance.Concordance(source.table, source.origins, matches)
                    if format == "text":
                        yield hits.lines(width or SCREEN_CONTEXT, extra)
                    else:
                        yield hits.columns(width or TABLE_CONTEXT) | extra

        parts = self._each(lay_out, _with_origins(batches, offsets=True))
        if format == "text":
            return parts
        names = [*concordance.COLUMNS, *map(str, fields)]
        return rows.write_columns(names, parts, concordance.NUMBERS, format, concordance.TEXTS)

    def sentences(self, batches: Batches, format: str) -> Iterator[Batch]:
        """For the writer of `format`."""

        def mark(source: Fields) -> Iterator[tuple[Table, Bools]]:
            yield marks.mark(source.table, self._matches(source), self._query.nodes, format)

        return map(Batch, sift(self._each(mark, _with_origins(batches))))

    def _matches(self, source: Fields) -> Iterator[Ints]:
        self._look_for(source, self._query.fields)
        for matches in Matcher(self._query, source).matches():
            self._has_matched = True
            yield matches

    def _values(self, source: Fields, fields: Sequence[Field], matches: Ints) -> rows.Columns:
        self._look_for(source, fields)
        words = dict(zip(self._query.nodes, matches.T, strict=True)) | {META: matches[:, 0]}
        return {str(field): source.values(field).take(words[field.node]) for field in fields}

    def _look_for(self, source: Fields, fields: Iterable[Field]) -> None:
        for field in fields:
            if field.node != META or self._is_found.setdefault(field.name, False):
                continue
            if source.values(field).lengths.any():
                self._is_found[field.name] = True
            elif source.origins and not self._offered:
                self._offered = list(read_metadata(source.origins.headers.lines()))

    def _each(
        self, work: Callable[[Fields], Iterator[Result]], sources: Iterable[Fields | None]
    ) -> Iterator[Result]:
        """A thread makes a table's first results, mostly all of them. The rest come lazily."""

        def begin(source: Fields) -> Iterator[Result]:
            results = work(source)
            return chain(list(islice(results, 2)), results)

        return chain.from_iterable(self._mapper(begin, sources))


def _with_origins(batches: Batches, offsets: bool = False) -> Iterator[Fields | None]:
    nothing = join_tables([])
    for table, origins in with_origins((b or Batch(nothing) for b in batches), offsets):
        yield None if table is nothing else Fields(table, origins)
