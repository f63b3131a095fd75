"""What tables and JSON share: a document in each record, with its fields found by name."""

import datetime
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from udlite.catalog import bundled_names, language_code
from udlite.document.batch import Passage
from udlite.document.metadata import clean_metadata
from udlite.formats.source import Source

MAX_REPORTED = 10  # repeated ids
_NO_LANGUAGE = ("", "und", "mul", "zxx", "na", "nan", "n/a")  # ISO 639's, R's and pandas'


class Record(NamedTuple):
    line: int
    id: str
    text: str
    language: str
    others: Iterable[tuple[str, str]]  # all fields but the id and the text


def passages(source: Source, records: Iterable[Record | None]) -> Iterator[Passage | None]:
    """A record without an id of its own is known by its number, counting from 1."""
    count = repeats = 0
    bundled = bundled_names() if source.language_column else []
    # A database without a name spills into a temporary file, so memory stays flat.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, line INTEGER) WITHOUT ROWID")
        for record in records:
            if record is None:
                yield None
                continue
            count += 1
            line, id, text, language, others = record
            if not id or id.isspace():
                id = f"{source.id}:{count}" if source.id else str(count)
            if not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (id, line)).rowcount:
                repeats += 1
                if repeats <= MAX_REPORTED:
                    [(first,)] = seen.execute("SELECT line FROM ids WHERE id = ?", (id,))
                    more = "; no more repeats are listed" if repeats == MAX_REPORTED else ""
                    source.warn(line, f"the id {id[:60]!r} is also on {source.unit} {first}{more}")
            code = _language_code(source, line, language, bundled) if language else None
            yield Passage(text, id, language=code, metadata=clean_metadata(others))


def _language_code(source: Source, line: int, cell: str, bundled: list[str]) -> str | None:
    if (code := language_code(cell)) in bundled:
        return code
    if code not in _NO_LANGUAGE:
        raise source.error(
            line,
            f"there is no model for the language {cell[:60]!r}; "
            f"give one of {', '.join(bundled)}, or leave the cell empty",
        )
    return None


def as_text(value: Any) -> str:
    """A typed cell as a person would write it. `|` parts a list; what is no text is left out."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case None | bytes():
            return ""
        case float():
            return "" if value != value else repr(value).removesuffix(".0")
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case list():
            is_flat = not any(isinstance(item, list | tuple | dict) for item in value)
            return "|".join(map(as_text, value)) if is_flat else ""
    return str(value)


def flattened(fields: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
    """The fields as text. Those of an inner object, a dict or pairs, are called `outer.inner`."""
    waiting = list(fields)[::-1]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, str):
            yield name, value
        elif isinstance(value, dict | tuple):
            pairs = reversed(value.items() if isinstance(value, dict) else value)
            waiting += ((f"{name}.{inner}", item) for inner, item in pairs)
        elif (text := as_text(value)) or not isinstance(value, list | bytes):
            yield name, text


class Chosen(NamedTuple):
    """The places of the columns that have a meaning."""

    text: int
    id: int | None
    language: int | None


def choose_columns(source: Source, line: int, names: Sequence[str], kind: str = "column") -> Chosen:
    def find(given: str | None, default: str, option: str) -> int | None:
        name = given or default
        places = columns_named(name, names) if name else []
        if len(places) > 1:
            raise source.error(line, f"two {kind}s are called {name!r}; rename one")
        if not places and (given or default == "text"):
            found = f"there are {listing(names)}" if names else "the object is empty"
            cause = f"no {kind} is called {name!r}; {found}; choose one with {option}"
            raise source.error(line, cause)
        return places[0] if places else None

    text = find(source.text_column, "text", "--text-column")
    assert text is not None
    id = find(source.id_column, "id", "--id-column")
    return Chosen(text, id, find(source.language_column, "", "--language-column"))


def columns_named(name: str, names: Iterable[str]) -> list[int]:
    """Where `name` stands among `names`: as spelt, or else in any letter case."""
    names = [other.strip() for other in names]
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]


def record_of(line: int, names: Sequence[str], values: Sequence[Any], chosen: Chosen) -> Record:
    """There may be fewer values than names."""
    text, id, language = (
        "" if at is None or at >= len(values) else as_text(values[at]) for at in chosen
    )
    pairs, meant = enumerate(zip(names, values, strict=False)), chosen[:2]
    others = [pair for at, pair in pairs if at not in meant]
    return Record(line, id, text, language, list(flattened(others)) if others else ())


def listing(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) + (", …" if len(names) > 12 else "")
