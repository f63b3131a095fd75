"""JSON Lines: a document on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from udlite.document.batch import Batch, Passage
from udlite.document.spacing import attributes
from udlite.document.table import Table
from udlite.formats.columns import escape_json, is_last, join_rows, mapped, pick, span_of
from udlite.formats.outline import (
    documents,
    exact_sentences,
    first_sentences,
    plain_sentences,
    sentence_ids,
)
from udlite.formats.records import columns_named, listing, record
from udlite.formats.rows import NUMBER_FIELDS, word_fields
from udlite.formats.source import BYTE_ORDER_MARK, CHUNK, Source, numbered_lines
from udlite.text.strings import Strings, paste

# Numbers stay as they are spelt, so that a long id loses no digit.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(source: Source) -> Iterator[Passage | None]:
    count = 0
    for item in numbered_lines(source):
        if item is None:
            yield None
        elif line := item[1].removeprefix(BYTE_ORDER_MARK).strip():
            fields = _object(source, item[0], line)
            text = _field(source, item[0], fields, source.text_column or "text", "--text-column")
            option = source.id_column and "--id-column"
            id = _field(source, item[0], fields, source.id_column or "id", option)
            count += 1
            yield record(source, count, id, text)


def _object(source: Source, number: int, line: str) -> dict[str, Any]:
    expected = 'each line must be one JSON object, such as {"id": "a", "text": "Otters swim."}'
    try:
        fields = _decode(line)
    except json.JSONDecodeError as error:
        raise source.error(number, f"{error.msg}: column {error.colno}; {expected}") from None
    except RecursionError:
        raise source.error(number, "the JSON is nested too deeply") from None
    if not isinstance(fields, dict):
        raise source.error(number, expected)
    return fields


def _field(source: Source, line: int, fields: dict[str, Any], name: str, option: str | None) -> str:
    """A field's text; it must be there if `option` says how to choose another."""
    if name in fields:
        value = fields[name]
    elif places := columns_named(name, fields):
        value = list(fields.values())[places[0]]
    elif option:
        found = f"there are {listing(list(fields))}" if fields else "the object is empty"
        raise source.error(line, f"no field is called {name!r}; {found}; choose one with {option}")
    else:
        value = None
    if not isinstance(value, str | None):
        raise source.error(line, f"the field {name!r} holds no string or number")
    if value and not value.isascii() and _SURROGATE.search(value):
        raise source.error(line, f"the field {name!r} holds half of a surrogate pair")
    return value or ""


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    """A document's text comes last on its line. While a long one waits, it is kept on disk."""
    count = 0
    with SpooledTemporaryFile(16 * CHUNK) as waiting:
        for table, parts in documents(batches):
            sentences = _sentences(table, count, first_sentences(parts))
            rebuilt = exact_sentences(table) if any(p.text is None for p in parts) else None
            out = bytearray()
            for part in parts:
                if part.opens:
                    out += f'{{"id":{_encode(part.id)},"sentences":['.encode()
                out += span_of(sentences, part.start, part.stop)
                raw = part.text
                if raw is None and rebuilt is not None:
                    raw = str(span_of(rebuilt, part.start, part.stop), "utf-8")
                text = _encode(raw)[1:-1].encode()
                if not part.closes:
                    waiting.write(text)
                    continue
                out += b'],"text":"'
                if not part.opens:
                    waiting.seek(0)
                    while earlier := waiting.read(CHUNK):
                        yield bytes(out)
                        out = bytearray(earlier)
                    waiting.seek(0)
                    waiting.truncate()
                out += text + b'"}\n'
            yield bytes(out)
            count += table.n_sentences


def _sentences(table: Table, count: int, firsts: list[int]) -> Strings:
    """Each sentence as an object, after a comma unless it is among the `firsts` of a document."""
    cells: list[Strings | str] = []
    for name, column in word_fields(table).items():
        cells.append(f'{"," if cells else ""}"{name}":')
        if name == "feats":
            cells.append(mapped(lambda feats: _encode(attributes(feats)), table.feats))
        elif name in NUMBER_FIELDS:
            cells += _or_null(column, "")
        else:
            cells += _or_null(escape_json(column), '"')
    ends = pick(is_last(table.bounds), "},", "}")
    words = paste(Strings.repeat("{", table.n_words), *cells, ends)
    is_first = np.zeros(table.n_sentences, np.bool_)
    is_first[firsts] = True
    return paste(
        pick(is_first, ",", ""),
        *('{"id":"', escape_json(sentence_ids(table, count))),
        *('","text":"', escape_json(plain_sentences(table))),
        *('","words":[', join_rows(words, table.bounds), "]}"),
    )


def _or_null(column: Strings, quote: str) -> list[Strings | str]:
    is_set = column.lengths > 0
    if is_set.all():
        return [quote, column, quote]
    if not is_set.any():
        return ["null"]
    return [pick(is_set, "null", quote), column, pick(is_set, "", quote)]
