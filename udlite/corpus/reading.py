"""`udlite.read`: the documents in files of any format."""

import io
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import BinaryIO

import numpy as np

from udlite import formats
from udlite.document.batch import join_passages
from udlite.document.cells import Cells
from udlite.document.table import join_tables
from udlite.document.views import Document, RawDocument
from udlite.errors import UsageError
from udlite.files import PathLike
from udlite.formats.folders import document_id, find_files
from udlite.formats.outline import Part, documents, first_sentences, unannotated
from udlite.pipeline.stages import Pipeline, load


def read(
    file: PathLike | BinaryIO,
    format: str | None = None,
    *,
    model: Pipeline | PathLike = "auto",
    encoding: str = "utf-8",
    text_column: str | None = None,
    id_column: str | None = None,
    language_column: str | None = None,
) -> Iterator[Document]:
    """The documents of a file, a folder or a binary stream, one at a time.

    Raw text is parsed by `model` if and when its words are asked for.
    """
    is_binary = hasattr(file, "read") and not isinstance(file, io.TextIOBase)
    if not is_binary and not isinstance(file, str | os.PathLike):
        raise UsageError(f"read takes one path or one binary stream, not a {type(file).__name__}")
    sources: list[tuple[PathLike | BinaryIO, str | None]] = [(file, None)]
    if isinstance(file, str | os.PathLike) and os.path.isdir(file):
        sources = [(p, document_id(p)) for p in find_files([file], prefer=format or "conllu")]
    columns = {
        "text_column": text_column,
        "id_column": id_column,
        "language_column": language_column,
    }
    parser = _Parser(model)
    for source, id in sources:
        items = formats.read(source, format, id=id, encoding=encoding, **columns)
        yield from _documents(items, parser)


class _Parser:
    def __init__(self, model: Pipeline | PathLike) -> None:
        self._model = model

    @cached_property
    def _nlp(self) -> Pipeline:
        return self._model if isinstance(self._model, Pipeline) else load(self._model)

    def __call__(self, document: Document) -> Document:
        return self._nlp(document)


def _documents(items: Iterable[formats.Item], parser: _Parser) -> Iterator[Document]:
    pieces: list[tuple[Cells, Part]] = []
    for table, parts in documents(unannotated(items, "text")):
        cells = Cells(table, first_sentences(parts))
        for part in parts:
            pieces.append((cells, part))
            if not part.closes:
                continue
            filled = [(cells, range(p.start, p.stop)) for cells, p in pieces if p.stop > p.start]
            if not filled:
                yield RawDocument(
                    join_passages([p.passage for _, p in pieces if p.passage]), parser
                )
            elif len(filled) == 1:  # short documents share their table
                yield Document(*filled[0], None)
            else:
                tables = [cells.table.select(np.array(rows)) for cells, rows in filled]
                yield Document.from_table(join_tables(tables))
            pieces = []
