"""The values that a pattern's fields have in a table."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from udlite.document.table import Table
from udlite.formats.columns import distinct_strings, look_up, mapped
from udlite.formats.outline import comment
from udlite.formats.rows import word_field
from udlite.kernels.arrays import Bools, Ints, owners
from udlite.search.origins import Origins
from udlite.search.query import COLUMNS, META, RELATION_PARTS, Field, Filter
from udlite.text.hashing import hash_strings
from udlite.text.strings import Strings


class Fields:
    """A string for each word, which is empty where there is no value."""

    def __init__(self, table: Table, origins: Origins | None = None) -> None:
        """Only `meta` fields need the origins."""
        self.table, self.origins = table, origins
        self._values: dict[Field, Strings] = {}
        self._hashes: dict[Field, Ints] = {}

    def values(self, field: Field) -> Strings:
        field = _for_any_node(field)
        if field not in self._values:
            read = self._metadata if field.node == META else self._annotation
            self._values[field] = read(field.name)
        return self._values[field]

    def keys(self, field: Field) -> Ints:
        """Equal for equal values, and 0 for none."""
        return self._hashed(field) * (self.values(field).lengths > 0)

    def passing(self, filter: Filter) -> Bools:
        values = self.values(filter.field)
        keys, wanted = self._hashed(filter.field), _hashes_of(filter.values)
        found = keys == wanted if len(wanted) == 1 else np.isin(keys, wanted, kind="sort")
        if filter.expressions:
            texts, numbers = distinct_strings(values)
            for expression in filter.expressions:
                fits = [bool(text and expression.fullmatch(text)) for text in texts]
                found |= np.array(fits, np.bool_)[numbers]
        return ~found & (values.lengths > 0) if filter.is_negated else found

    def _hashed(self, field: Field) -> Ints:
        field = _for_any_node(field)
        if field not in self._hashes:
            self._hashes[field] = hash_strings(self.values(field))
        return self._hashes[field]

    def _annotation(self, name: str) -> Strings:
        table = self.table
        if name in COLUMNS:
            return word_field(table, name)
        if name in RELATION_PARTS:
            part = 2 * RELATION_PARTS.index(name)
            return mapped(lambda deprel: deprel.partition(":")[part], word_field(table, "deprel"))
        return _either(look_up(table.misc, f"{name}=", "|"), look_up(table.feats, f"{name}=", "|"))

    def _metadata(self, name: str) -> Strings:
        """The document's `# meta::NAME`, or else the sentence's own `# NAME`."""
        assert self.origins
        document, ids, headers, sentence_ids = self.origins
        if name in ("doc_id", "sent_id"):
            values = ids.take(document) if name == "doc_id" else sentence_ids
        else:
            found, given = look_up(headers, f"# meta::{name} = ", "\n")
            if name == "language":
                has_code, codes = look_up(headers, "# language = ", "\n")
                found, given = found | has_code, _either((found, given), (has_code, codes))
            values = _either(comment(self.table, name), (found[document], given.take(document)))
        return values.take(owners(self.table.bounds))


def last_stage(fields: Iterable[Field]) -> str:
    """How far text must be annotated for these fields to be filled."""
    stages = {field.stage for field in fields}
    return next((stage for stage in ("parse", "tag") if stage in stages), "tokenize")


def lacks(table: Table, stage: str) -> bool:
    """Whether there are words, and none has what this stage gives."""
    if stage == "tokenize" or not table.n_words:
        return False
    if stage == "parse":
        return bool(table.head.max() < 0)
    return all(tags.is_blank().all() for tags in (table.upos, table.lemma, table.xpos, table.feats))


def _for_any_node(field: Field) -> Field:
    return field if field.node == META else Field("", field.name)


def _either(fallback: tuple[Bools, Strings], preferred: tuple[Bools, Strings]) -> Strings:
    found, values = preferred
    rows = (fallback[0] & ~found).nonzero()[0]
    return values.replace(rows, fallback[1].take(rows)) if len(rows) else values


@lru_cache(256)
def _hashes_of(values: frozenset[str]) -> Ints:
    return hash_strings(Strings.of(values))
