"""Metadata on its way to an output: as a document's fields, or as columns beside the words."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from udlite.document.markup import NOTES
from udlite.document.metadata import read_language, read_metadata
from udlite.document.table import Table
from udlite.formats.columns import only
from udlite.formats.outline import Part, comment
from udlite.formats.records import columns_named, listing
from udlite.text.strings import Strings, paste


def about(table: Table, part: Part) -> tuple[str | None, dict[str, str]]:
    """The language and the metadata of the document that a part opens."""
    if part.passage:
        return part.passage.language, dict(part.passage.metadata)
    header = table.comments.item(part.start)
    return read_language(header), read_metadata(header)


def sentence_notes(table: Table) -> dict[str, Strings]:
    """The pages, speakers and times that any sentence has; empty for the other sentences."""
    notes = {name: comment(table, name)[1] for name in NOTES}
    return {name: values for name, values in notes.items() if values.lengths.any()}


def noted(table: Table, opening: str, escape: Callable[[Strings], Strings]) -> list[Strings]:
    """For `paste`: each note in quotation marks, after `opening` with its name in place of {}."""
    columns = []
    for name, values in sentence_notes(table).items():
        start = Strings.repeat(opening.format(name), values.size)
        columns.append(only(values.lengths > 0, paste(start, '"', escape(values), '"')))
    return columns


def own_names(names: Sequence[str], reserved: Collection[str]) -> list[str]:
    """A name that the format needs for itself gets `meta_` in front, and a repeat a number."""
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = f"meta_{name}" if name in reserved else name
        while name in taken:
            name = f"{name}_{number}"
        taken[name] = None
    return list(taken)


def fields_of(
    language: str | None, metadata: Mapping[str, str], reserved: Collection[str]
) -> dict[str, str]:
    names = own_names(list(metadata), (*reserved, "language"))
    fields = dict(zip(names, metadata.values(), strict=True))
    return {"language": language} | fields if language else fields


class KeptColumns:
    """For each name, the document's value, or else the sentence's own comment."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._missing = names, dict.fromkeys(names)
        self._open: dict[str, str] = {}  # the values of the document that is open
        self._offered: list[str] = []

    def of_sentences(self, table: Table, parts: Sequence[Part]) -> list[Strings]:
        if not self._names:
            return []
        documents = []
        for part in parts:
            if part.opens:
                self._open = self._choose(*about(table, part))
            documents.append(self._open)
        sizes = np.array([part.stop - part.start for part in parts], np.int64)
        document = np.arange(len(parts)).repeat(sizes)
        columns = []
        for name in self._names:
            given = Strings.of(values.get(name, "") for values in documents).take(document)
            found, own = comment(table, name)
            if found.any():
                self._missing.pop(name, None)
            rows = (found & (given.lengths == 0)).nonzero()[0]
            columns.append(given.replace(rows, own.take(rows)))
        return columns

    def _choose(self, language: str | None, metadata: dict[str, str]) -> dict[str, str]:
        if language:
            metadata["language"] = language
        self._offered, values = list(metadata), {}
        for name in self._names:
            for at in columns_named(name, self._offered)[:1]:
                values[name] = metadata[self._offered[at]]
                self._missing.pop(name, None)
        return values

    def report_missing(self) -> None:
        if self._missing:
            others = f"; there are {listing(self._offered)}" if self._offered else ""
            logging.getLogger("udlite").warning(
                "--keep-columns: no document has %s%s", listing(list(self._missing)), others
            )
