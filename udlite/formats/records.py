"""What tables and JSON share: a document in each record, with its fields found by name."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from udlite.document.batch import Passage
from udlite.formats.source import Source

MAX_REPORTED = 10  # repeated ids


class Record(NamedTuple):
    line: int
    id: str
    text: str


def passages(source: Source, records: Iterable[Record | None]) -> Iterator[Passage | None]:
    """A record without an id of its own is known by its number, counting from 1."""
    count = repeats = 0
    # A database without a name spills into a temporary file, so memory stays flat.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, line INTEGER) WITHOUT ROWID")
        for record in records:
            if record is None:
                yield None
                continue
            count += 1
            line, id, text = record
            if not id or id.isspace():
                id = f"{source.id}:{count}" if source.id else str(count)
            if not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (id, line)).rowcount:
                repeats += 1
                if repeats <= MAX_REPORTED:
                    [(first,)] = seen.execute("SELECT line FROM ids WHERE id = ?", (id,))
                    more = "; no more repeats are listed" if repeats == MAX_REPORTED else ""
                    source.warn(line, f"the id {id[:60]!r} is also on line {first}{more}")
            yield Passage(text, id)


def columns_named(name: str, names: Iterable[str]) -> list[int]:
    """Where `name` stands among `names`: as spelt, or else in any letter case."""
    names = [other.strip() for other in names]
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]


def listing(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) + (", …" if len(names) > 12 else "")
