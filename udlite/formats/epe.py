"""The JSON of the Extrinsic Parser Evaluation task, a sentence on each line, spelt as by UDPipe."""

import json
import string
from collections.abc import Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch
from udlite.document.table import Table
from udlite.formats.columns import (
    Escaper,
    escape_json,
    if_set,
    is_last,
    join_rows,
    look_up,
    mapped,
    only,
    pick,
)
from udlite.kernels.arrays import bounds_of
from udlite.text.strings import Strings, paste

_without_digits = Escaper(dict.fromkeys(string.digits, ""))
_name_end = Escaper({":": ', "end":'})


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    count = 0
    for table, *_ in batches:
        numbers = Strings.numbers(np.arange(table.n_sentences) + count + 1)
        nodes = join_rows(_nodes(table), table.bounds)
        opening = Strings.repeat('{"id":', table.n_sentences)
        yield paste(opening, numbers, ', "nodes":[', nodes, "]}\n").data.tobytes()
        count += table.n_sentences


def _nodes(table: Table) -> Strings:
    ids = Strings.numbers(table.ids())
    return paste(
        Strings.repeat('{"id":', table.n_words),
        *(ids, ', "form":"', escape_json(table.form), '"'),
        *_ranges(table),
        pick(table.head == 0, "", ', "top":true'),
        *(', "properties":{"lemma":"', escape_json(table.lemma)),
        *('", "upos":"', escape_json(if_set(table.upos))),
        *('", "xpos":"', escape_json(if_set(table.xpos)), '"'),
        *(mapped(_properties, table.feats), "}"),
        _edges(table, ids),
        pick(is_last(table.bounds), "}, ", "}"),
    )


def _ranges(table: Table) -> list[Strings]:
    found, spans = look_up(table.misc, "TokenRange=", "|")
    if not found.any():
        return []
    found &= (_without_digits(spans).lengths == 1) & _name_end.finds(spans) & (spans.lengths > 2)
    return [pick(found, "", ', "start":'), only(found, _name_end(spans))]


def _properties(feats: str) -> str:
    pairs = (feature.partition("=") for feature in feats.split("|"))
    return "".join(f", {_quote(name)}:{_quote(value)}" for name, sign, value in pairs if sign)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _edges(table: Table, ids: Strings) -> Strings:
    """For each word, the list of its dependents, if it has any."""
    parents = table.parents()
    children = np.argsort(parents, kind="stable")[np.count_nonzero(parents < 0) :]
    heads = parents[children]
    edges = paste(
        pick(np.diff(heads, prepend=-1) > 0, ', {"label":"', ', "edges":[{"label":"'),
        escape_json(if_set(table.deprel)).take(children),
        '", "target":',
        ids.take(children),
        pick(np.diff(heads, append=table.n_words) > 0, "}", "}]"),
    )
    return join_rows(edges, bounds_of(np.bincount(heads, minlength=table.n_words)))
