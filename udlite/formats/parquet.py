"""Parquet files: a text on each row in, and columns of any kind out."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from udlite.document.batch import Passage
from udlite.errors import InputError
from udlite.formats.records import Record, choose_columns, passages, record_of
from udlite.formats.source import Source, random_access
from udlite.kernels.arrays import bounds_of
from udlite.optional import import_optional
from udlite.text.strings import Strings, paste

ROWS_READ, ROWS_IN_GROUP = 1 << 10, 1 << 17
_PANDAS_INDEX = "__index_level_"


def _import() -> tuple[Any, Any]:
    arrow, parquet = (
        import_optional(module, "parquet", '"udlite[parquet]"')
        for module in ("pyarrow", "pyarrow.parquet")
    )
    return arrow, parquet


def read(source: Source) -> Iterator[Passage | None]:
    arrow, _ = _import()
    source = source._replace(unit="row")
    with random_access(source) as file:
        try:
            yield from passages(source, _records(source, file))
        except InputError:
            raise
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{source.name}: damaged, or not Parquet ({cause})") from None


def _records(source: Source, file: BinaryIO) -> Iterator[Record]:
    arrow, parquet = _import()
    size, table = file.seek(0, os.SEEK_END), parquet.ParquetFile(file)
    names = ["" if name.startswith(_PANDAS_INDEX) else name for name in table.schema_arrow.names]
    chosen, row = choose_columns(source, 1, names), 0
    for at in chosen:
        if at is not None and arrow.types.is_nested(table.schema_arrow.types[at]):
            raise source.error(1, f"the column {names[at]!r} holds no strings or numbers")
    for batch in table.iter_batches(ROWS_READ, use_threads=False):
        columns = [_values(arrow, column) for column in batch.columns]
        for at in chosen:
            if at is not None:  # some writers do not mark their strings as such
                columns[at] = [c.decode() if isinstance(c, bytes) else c for c in columns[at]]
        for values in zip(*columns, strict=True):
            row += 1
            record = record_of(row, names, values, chosen)
            source.check_size(row, len(record.text), "a text")
            yield record
        if source.advance:
            source.advance(size * batch.num_rows // table.metadata.num_rows)


def _values(arrow: Any, column: Any) -> list[Any]:
    if column.type == arrow.float32():  # or 4.3 would become 4.300000190734863
        column = column.cast(arrow.string()).cast(arrow.float64())
    return column.to_pylist()


def write_columns(
    names: Sequence[str], tables: Iterable[Mapping[str, Strings]], numbers: Mapping[str, type]
) -> Iterator[bytes]:
    """An empty cell is null."""
    arrow, parquet = _import()
    types = {int: arrow.int64(), float: arrow.float64(), str: arrow.string()}
    schema = arrow.schema([(name, types[numbers.get(name, str)]) for name in names])

    def array(column: Strings) -> Any:
        buffers = bounds_of(column.lengths), paste(column).data
        is_set = arrow.array(column.lengths > 0).buffers()[1]
        return arrow.LargeStringArray.from_buffers(
            column.size, *map(arrow.py_buffer, buffers), is_set
        )

    sink, group = io.BytesIO(), []
    with parquet.ParquetWriter(sink, schema, compression="zstd") as writer:
        for columns in tables:
            group.append(arrow.table([array(columns[name]) for name in names], names).cast(schema))
            if sum(map(len, group)) >= ROWS_IN_GROUP:
                writer.write_table(arrow.concat_tables(group))
                yield sink.getvalue()
                sink.truncate(sink.seek(0))
                group = []
        if group:
            writer.write_table(arrow.concat_tables(group))
    yield sink.getvalue()
