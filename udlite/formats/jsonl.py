"""JSON Lines output: a document on each line."""

import json
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from udlite.document.batch import Batch
from udlite.document.spacing import attributes
from udlite.document.table import Table
from udlite.formats.carried import about, fields_of, noted
from udlite.formats.columns import escape_json, is_last, join_rows, mapped, pick, span_of
from udlite.formats.outline import (
    documents,
    exact_sentences,
    first_sentences,
    plain_sentences,
    sentence_ids,
)
from udlite.formats.rows import NUMBER_FIELDS, json_members, word_fields
from udlite.formats.source import CHUNK
from udlite.text.strings import Strings, paste

OWN_FIELDS = "id", "sentences", "text"
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    """A document's text comes last on its line. While a long one waits, it is kept on disk."""
    count = 0
    with SpooledTemporaryFile(16 * CHUNK) as waiting:
        for table, parts in documents(batches):
            sentences = _sentences(table, count, first_sentences(parts))
            rebuilt = exact_sentences(table) if any(not p.passage for p in parts) else None
            out = bytearray()
            for part in parts:
                if part.opens:
                    fields = {"id": part.id} | fields_of(*about(table, part), OWN_FIELDS)
                    out += f'{_encode(fields)[:-1]},"sentences":['.encode()
                out += span_of(sentences, part.start, part.stop)
                raw = part.passage and part.passage.text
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
    feats = mapped(lambda feats: _encode(attributes(feats)), table.feats)
    cells = json_members(word_fields(table) | {"feats": feats}, (*NUMBER_FIELDS, "feats"))
    ends = pick(is_last(table.bounds), "},", "}")
    words = paste(Strings.repeat("{", table.n_words), *cells, ends)
    is_first = np.zeros(table.n_sentences, np.bool_)
    is_first[firsts] = True
    return paste(
        pick(is_first, ",", ""),
        *('{"id":"', escape_json(sentence_ids(table, count)), '"'),
        *noted(table, ',"{}":', escape_json),
        *(',"text":"', escape_json(plain_sentences(table))),
        *('","words":[', join_rows(words, table.bounds), "]}"),
    )
