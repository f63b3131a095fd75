"""JSON input: objects one after another, on lines of their own or not, or in an array."""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from udlite.document.batch import Passage
from udlite.formats.records import Record, choose_columns, passages, record_of
from udlite.formats.source import Source

EXPECTED = 'each text must be one JSON object, such as {"id": "a", "text": "Otters swim."}'
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN = re.compile(r"[\s,\ufeff]*")  # the mark, where files were joined end to end
_LINE_END = re.compile(r"[\r\n]")

Fields = tuple[tuple[str, Any], ...]
# Numbers stay as they are spelt, so that a long id loses no digit. Objects stay pairs, since a
# mapping would hide a name that comes twice.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=tuple
).raw_decode


def read(source: Source) -> Iterator[Passage | None]:
    return passages(source, (item and _record(source, *item) for item in _objects(source)))


def _objects(source: Source) -> Iterator[tuple[int, Fields] | None]:
    """Each object and the line on which it starts. Only one is held at a time."""
    chunks: list[str] = []
    line, array_line, missing = 1, 0, 0
    for chunk, is_last in chain(zip(source.chunks, repeat(False)), [("", True)]):
        chunks.append(chunk or "")
        missing -= len(chunks[-1])
        if chunk and missing > 0:
            continue
        text, at = "".join(chunks), 0
        while (start := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            line, at = line + text.count("\n", at, start), start
            if text[at] == ("]" if array_line else "["):
                array_line, at = 0 if array_line else line, at + 1
                continue
            if (found := _object(source, line, text, at, is_last)) is None:
                break
            fields, end = found
            yield line, fields
            line, at = line + text.count("\n", at, end), end
        line, chunks = line + text.count("\n", at, start), [text[start:]]
        source.check_size(line, len(chunks[0]), "an object")
        missing = len(chunks[0])  # an object is tried again at twice its length, for linear time
        if chunk is None:
            yield None
    if array_line:
        raise source.error(array_line, "the array is never closed; is the file cut short?")


def _object(
    source: Source, line: int, text: str, at: int, is_last: bool
) -> tuple[Fields, int] | None:
    """The object at `at` and where it ends, or None if the rest of it may be yet to come."""
    if text[at] != "{":
        raise source.error(line, EXPECTED)
    try:
        fields, end = _decode(text, at)
    except RecursionError:
        raise source.error(line, "the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        # No token spans lines, so a fault with a line end after it is more than a cut.
        if is_last or _LINE_END.search(text, error.pos):
            raise source.error(line, f"{error.msg.removesuffix(' at')}; {EXPECTED}") from None
        return None
    source.check_size(line, end - at, "an object")
    return fields, end


def _record(source: Source, line: int, fields: Fields) -> Record:
    names, values = [name for name, _ in fields], [value for _, value in fields]
    chosen = choose_columns(source, line, names, "field")
    for at in chosen:
        if at is not None and not isinstance(values[at], str | None):
            raise source.error(line, f"the field {names[at]!r} holds no string or number")
    record = record_of(line, names, values, chosen)
    for name, value in (names[chosen.text], record.text), ("id", record.id), *record.others:
        if not (value.isascii() and name.isascii()) and _SURROGATE.search(name + value):
            raise source.error(line, f"the field {name!r} holds half of a surrogate pair")
    return record
