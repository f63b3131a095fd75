"""Files in every format: readers give items for `Pipeline.stream`, writers take its batches.

A reader is `read(source: Source) -> Iterator[Item]`. A writer is
`write(batches: Iterable[Batch]) -> Iterator[bytes]`, with a chunk as soon as a batch arrives.
Each is imported when first used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from udlite.errors import UsageError
from udlite.files import PathLike
from udlite.formats.compression import save
from udlite.formats.names import base_name, check_input_name, extension_of, format_of
from udlite.formats.source import Source, open_source

if TYPE_CHECKING:
    from udlite.document.batch import Batch, Passage
    from udlite.document.table import Table
    from udlite.formats.head_rules import HeadRules

__all__ = ["base_name", "extension_of", "format_of", "open_source", "read", "save", "write"]

Item: TypeAlias = "Passage | Table | None"  # None: the input is idle

READERS = {
    "text": "text.read_text",
    "lines": "text.read_lines",
    "conllu": "conllu.read",
    "horizontal": "words.read_horizontal",
    "vertical": "words.read_vertical",
    "jsonl": "objects.read",
    "csv": "delimited.read_csv",
    "tsv": "delimited.read_tsv",
    "parquet": "parquet.read",
    "xlsx": "workbook.read",
    "xml": "markup.xml.read",
    "html": "markup.html.read",
    "markdown": "markup.markdown.read",
    "srt": "markup.subtitles.read",
    "vtt": "markup.subtitles.read",
}
# These modules give phrase-structure trees. Beside each are its usual head rules.
PHRASE_FORMATS = {"brackets": "penn", "tiger": "functions"}
INPUTS = *READERS, *PHRASE_FORMATS
TABLES = "csv", "tsv", "parquet", "xlsx"
WRITERS = {
    "text": "text.write_text",
    "lines": "text.write_lines",
    "conllu": "conllu.write",
    "horizontal": "words.write_horizontal",
    "vertical": "words.write_vertical",
    "jsonl": "jsonl.write",
    **dict.fromkeys(TABLES, "rows.write_words"),
    "vrt": "vrt.write",
    "epe": "epe.write",
    "matxin": "matxin.write",
    "tree": "tree.write",
    "html": "html.write",
    "svg": "svg.write",
}
NEED_IDS = ("vrt",)  # these name every document, so even a lone input gives its path


def read(
    file: PathLike | BinaryIO,
    format: str | None = None,
    head_rules: HeadRules | PathLike | None = None,
    **options: Any,
) -> Iterator[Item]:
    """The items of a file, lazily. With no format, go by its extension and then by its start.

    The options are `open_source`'s, and `id` and those for columns (see `Source`).
    """
    source = open_source(file, **options)
    if format is None:
        check_input_name(source.name)
        format = format_of(source.name)
        if format == "text" or format not in INPUTS:
            return _function("guessing.read")(source)
    return reader(format, head_rules)(source)


def write(
    batches: Iterable[Batch], format: str = "conllu", keep_columns: Sequence[str] = ()
) -> Iterator[bytes]:
    """Chunks that join into the file. `save` puts them on disk.

    A table of words gets only the metadata that `keep_columns` names.
    """
    if format not in WRITERS:
        raise UsageError(f"the output format is one of {', '.join(WRITERS)}, not {format!r}")
    options = (format, keep_columns) if format in TABLES else ()
    return _function(WRITERS[format])(batches, *options)


def reader(
    format: str, head_rules: HeadRules | PathLike | None = None
) -> Callable[[Source], Iterator[Item]]:
    if format in PHRASE_FORMATS:
        rules = head_rules or PHRASE_FORMATS[format]
        return partial(_function("phrases.read"), _function(f"{format}.read_trees"), rules)
    if format not in READERS:
        raise UsageError(f"the input format is one of {', '.join(INPUTS)}, not {format!r}")
    return _function(READERS[format])


def _function(name: str) -> Any:
    module, function = name.rsplit(".", 1)
    return getattr(import_module(f"udlite.formats.{module}"), function)
