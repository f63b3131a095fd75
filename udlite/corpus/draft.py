"""A table's words while rules change them."""

from bisect import insort
from collections.abc import Mapping, Sequence, Set
from dataclasses import fields
from typing import Any

import numpy as np

from udlite.corpus.rules import Change
from udlite.document.cells import Cells
from udlite.document.changes import clear_stale
from udlite.document.table import NO_HEAD, Table
from udlite.document.words import Word
from udlite.text.strings import Strings

COLUMNS = tuple(column.name for column in fields(Change) if column.kw_only)

Values = dict[tuple[int, str], Any]  # by row and column


class Draft(Cells):
    """The lists that Words read, open to change: a rule sees all that was done before it."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._originals: Values = {}
        self._changed: Set[str] = frozenset()  # columns
        self._new_children: dict[int, list[int]] = {}

    def children(self, row: int) -> list[int]:
        return self._new_children[row] if row in self._new_children else super().children(row)

    def _children_to_change(self, row: int) -> list[int]:
        return self._new_children.setdefault(row, self.children(row))

    def resolve(self, seen: Word, changes: Sequence[Change]) -> Values:
        """The cells that really change, for changes made on seeing a word."""
        sentence = seen.sentence
        values = {}
        for change in changes:
            words = [change.word, *([change.head] if isinstance(change.head, Word) else [])]
            if not all(isinstance(word, Word) and word.sentence == sentence for word in words):
                raise ValueError("a Change takes Words of the sentence that the rule was shown")
            for column in COLUMNS:
                if (value := getattr(change, column)) is not None:
                    values[change.word._row, column] = _cell(column, value, len(sentence))
        return {key: value for key, value in values.items() if self.get(*key) != value}

    def get(self, row: int, column: str) -> Any:
        return getattr(self, column)[row]

    def set(self, values: Values) -> Values:
        """Returns what the cells held."""
        old = {key: self.get(*key) for key in values}
        self._changed |= {column for _, column in values}
        for (row, column), value in values.items():
            self._originals.setdefault((row, column), old[row, column])
            if column == "head":
                before_first = row - self.ids[row]
                if old[row, column]:
                    self._children_to_change(before_first + old[row, column]).remove(row)
                if value:
                    insort(self._children_to_change(before_first + value), row)
            getattr(self, column)[row] = value
        return old

    def as_table(self, columns: Set[str], sentence: int | None = None) -> Table:
        """The table as it now stands, or one sentence, with at least these columns up to date."""
        if sentence is None:
            return self._with_changes({})
        table = self.table.select(np.array([sentence]))
        rows = slice(*self.bounds[sentence : sentence + 2])
        current: dict[str, Any] = {}
        for column in self._changed & columns:
            cells = getattr(self, column)[rows]
            if column == "head":
                current[column] = np.array([NO_HEAD if head is None else head for head in cells])
            else:
                current[column] = Strings.of(cell or "_" for cell in cells)
        return table._replace(**current)

    def damage(self, old: Values) -> str | None:
        """How the tree suffered, now that these cells have new values."""
        rows = {row for row, column in old if column in ("head", "deprel")}
        former = [
            (old.get((row, "head"), self.head[row]), old.get((row, "deprel"), self.deprel[row]))
            for row in rows
        ]
        for row in rows:
            if (row, "head") in old and self._is_own_ancestor(row):
                return "make a cycle"
            if self.head[row] and self.deprel[row] == "root":
                return "leave the relation root on a word with a head"
            if old.get((row, "head"), 0) != 0 and self.head[row] == 0:
                sentence = Word(self, row).sentence
                if sum(word.head == 0 for word in sentence) > 1:
                    return "make a second root"
            # Other schemes have other names for it.
            if self.head[row] == 0 and self.deprel[row] != "root" and (0, "root") in former:
                return "leave the root without the relation root"
        return None

    def _is_own_ancestor(self, row: int) -> bool:
        before_first, above, visited = row - self.ids[row], row, set()
        while (head := self.head[above]) and above not in visited:  # the input may hold cycles
            visited.add(above)
            above = before_first + head
            if above == row:
                return True
        return False

    def finish(self, refused: Mapping[int, str]) -> Table:
        """The table with all changes, except in the refused sentences."""
        return clear_stale(self.table, self._with_changes(refused))

    def _with_changes(self, refused: Mapping[int, str]) -> Table:
        table, rows = self.table, {column: list[int]() for column in COLUMNS}
        for (row, column), original in self._originals.items():
            if self.sentence_of[row] not in refused and self.get(row, column) != original:
                rows[column].append(row)
        moved = rows.pop("head")
        head = table.head.copy()
        head[moved] = [self.get(row, "head") for row in moved]
        cells = {column: [self.get(row, column) or "_" for row in rows[column]] for column in rows}
        columns = {
            column: getattr(table, column).replace(np.array(rows[column]), Strings.of(values))
            for column, values in cells.items()
            if values
        }
        return table._replace(head=head, **columns)


def _cell(column: str, value: Any, n_words: int) -> Any:
    """A Change's value as the lists hold it."""
    if column == "head":
        head = value.id if isinstance(value, Word) else value
        if type(head) is not int or not 0 <= head <= n_words:
            raise ValueError(f"head is a Word of the sentence, its id or 0, not {value!r}")
        return head
    if column == "feats" and isinstance(value, Mapping):
        value = "|".join(f"{name}={value[name]}" for name in sorted(value, key=str.lower)) or "_"
    parts = value.split() if isinstance(value, str) else []
    if not parts or value != (" ".join(parts) if column == "lemma" else parts[0]):
        raise ValueError(f"{column} cannot be {value!r}")
    return None if value == "_" and column != "feats" else value
