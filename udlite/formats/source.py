"""Input as chunks of text, in flat memory. A None among them says that a pipe has gone idle."""

import codecs
import io
import logging
import os
import re
import select
import stat
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, cast

from udlite.errors import InputError, LimitError, UsageError
from udlite.files import PathLike
from udlite.formats.compression import decompressing, uncompressed_name
from udlite.limits import MAX_RECORD_CHARACTERS

CHUNK = 160_000  # bytes: about 30,000 words of prose
PATIENCE = 0.02  # seconds spent waiting for a chunk to fill before the input counts as idle
BYTE_ORDER_MARK = "\ufeff"

Line = tuple[int, str]  # with its number

# How files start that are not text. Some of them would decode without an error.
_SIGNATURES = {
    rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|.{257}ustar(?:\0|  \0)": "an archive; unpack it first, "
    "or add --from xlsx if it is a workbook",
    rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY&SY|\(\xb5/\xfd": "compressed, which its name does not say; "
    "decompress it, or end its name with .gz, .bz2, .xz or .zst",
    rb"%PDF-\d|\{\\rtf1|\xd0\xcf\x11\xe0|SQLite format 3\0": "a document or a database; "
    "save it as CSV or text",
    rb"PAR1\x15": "Parquet; add --from parquet",
}
# UTF-16 without its mark, which decodes as UTF-8 too.
_WIDE = re.compile(r"(?:[^\0][\0-\6]){3}|(?:[\0-\6][^\0]){3}")


class Source(NamedTuple):
    chunks: Iterator[str | None]
    name: str  # for messages
    id: str | None = None  # of the document; an input needs one to share its output with others
    text_column: str | None = None  # in a table or JSON, if not `text`
    id_column: str | None = None  # likewise, if not `id`
    language_column: str | None = None
    file: PathLike | BinaryIO | None = None  # for the formats that are not text
    advance: Callable[[int], object] | None = None  # to be told each number of its bytes read
    unit: str = "line"  # what the numbers in messages count

    @property
    def is_live(self) -> bool:
        """Whether it may pause."""
        if isinstance(self.file, str | os.PathLike):
            return not os.path.isfile(self.file)
        return _is_pipe(self.file)

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}")

    def warn(self, line: int, cause: str) -> None:
        logging.getLogger("udlite").warning("%s", self.error(line, cause))

    def check_size(self, line: int, size: int, unit: str) -> None:
        if size > MAX_RECORD_CHARACTERS:
            cause = f"{unit} has more than {MAX_RECORD_CHARACTERS:,} characters"
            raise LimitError(str(self.error(line, cause)))


def open_source(
    file: PathLike | BinaryIO,
    encoding: str = "utf-8",
    advance: Callable[[int], object] | None = None,
    **fields: Any,
) -> Source:
    """A path or stream as text. `advance` is told each number of bytes taken from a path."""
    if isinstance(file, str | os.PathLike):
        name, chunks = os.fspath(file), file_chunks(file, advance)
    else:
        name, chunks = str(getattr(file, "name", "<input>")), stream_chunks(file)
    return Source(decode(chunks, encoding, name), name, file=file, advance=advance, **fields)


class Block(NamedTuple):
    text: str  # whole lines, each ending in LF
    line: int  # the number of the first
    end_line: int  # and of the one after the last


def _block(text: str, line: int) -> Block:
    return Block(text, line, line + _count_lines(text))


def _count_lines(text: str | bytes) -> int:
    """Several times as fast as `text.count`."""
    import numpy as np  # late, since --help imports this module

    from udlite.text.scanning import count_lines

    data = text.encode(errors="replace") if isinstance(text, str) else text
    return count_lines(np.frombuffer(data, np.uint8))


def file_chunks(path: PathLike, advance: Callable[[int], object] | None) -> Iterator[bytes | None]:
    with open(path, "rb") as file, decompressing(file, path) as plain:
        position = 0
        for chunk in stream_chunks(plain):
            if advance and file.seekable():
                advance(file.tell() - position)
                position = file.tell()
            yield chunk


@contextmanager
def random_access(source: Source) -> Iterator[BinaryIO]:
    """The source's bytes. A pipe or a compressed file is first copied to a temporary file."""
    given = source.file
    if not isinstance(given, str | os.PathLike):
        chunks = stream_chunks(cast(BinaryIO, given))
    elif os.path.isfile(given) and uncompressed_name(given) == os.path.basename(given):
        with open(given, "rb") as file:
            yield file
        return
    else:
        chunks = file_chunks(given, None)
    with tempfile.TemporaryFile() as copy:
        copy.writelines(filter(None, chunks))
        yield copy


def stream_chunks(stream: BinaryIO) -> Iterator[bytes | None]:
    if _is_pipe(stream):
        return _pipe_chunks(cast(io.BufferedReader, stream))
    return iter(lambda: stream.read(CHUNK), b"")


def _is_pipe(stream: object) -> bool:
    is_file = isinstance(stream, io.BufferedReader) and isinstance(stream.raw, io.FileIO)
    return is_file and not stat.S_ISREG(os.fstat(cast(BinaryIO, stream).fileno()).st_mode)


def _pipe_chunks(pipe: io.BufferedReader) -> Iterator[bytes | None]:
    chunk, deadline = bytearray(), 0.0
    while data := pipe.read1(CHUNK):
        if not chunk:
            deadline = time.monotonic() + PATIENCE
        chunk += data
        is_idle = not _has_more(pipe, deadline - time.monotonic())
        if is_idle or len(chunk) >= CHUNK:
            yield bytes(chunk)
            chunk.clear()
        if is_idle:
            yield None
    yield bytes(chunk)


def _has_more(pipe: io.BufferedReader, seconds: float) -> bool:
    # Windows can wait only on sockets.
    return os.name != "nt" and bool(select.select([pipe], [], [], max(seconds, 0))[0])


def decode(chunks: Iterable[bytes | None], encoding: str, name: str) -> Iterator[str | None]:
    """The text, without a byte-order mark."""
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as hex
    except (LookupError, UnicodeError):
        raise UsageError(f"there is no text encoding called {encoding!r}") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    line, mark = 1, BYTE_ORDER_MARK
    chunks = _if_text(iter(chunks), name)
    try:
        for chunk in chunks:
            if chunk is None:
                yield None
            elif text := decoder.decode(chunk):
                if mark and "\0" in text and _WIDE.match(text):
                    raise UnicodeError
                yield text.removeprefix(mark)
                line, mark = line + _count_lines(chunk if encoding == "utf-8" else text), ""
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: this is not {encoding.upper()} text; "
            "name its encoding with --encoding, such as cp1252, latin-1 or utf-16"
        ) from None


def _if_text(chunks: Iterator[bytes | None], name: str) -> Iterator[bytes | None]:
    start = next(chunks, None) or b""
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name}: this is {kind}")
    return chain([start], chunks)


def string_chunks(text: str) -> Iterator[str | None]:
    text = text.removeprefix(BYTE_ORDER_MARK)
    return (text[start : start + CHUNK] for start in range(0, len(text), CHUNK))


def whole_lines(source: Source) -> Iterator[Block | None]:
    """Cut the text at line ends of any kind, and make them all LF."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest: list[str] = []
    line, size = 1, 0
    for chunk in source.chunks:
        if chunk is None:
            yield None
            continue
        lines, newline, tail = newlines.decode(chunk).rpartition("\n")
        if newline:
            text = "".join([*rest, lines, newline])
            yield (block := _block(text, line))
            rest, line, size = [], block.end_line, 0
        rest.append(tail)
        size += len(tail)
        source.check_size(line, size, "a line")
    if text := "".join(rest) + newlines.decode("", final=True):
        yield _block(text.removesuffix("\n") + "\n", line)


def numbered_lines(source: Source) -> Iterator[Line | None]:
    """Each line, without its end."""
    for block in whole_lines(source):
        if block is None:
            yield None
        else:
            yield from enumerate(block.text[:-1].split("\n"), block.line)


def exact_lines(source: Source) -> Iterator[Line | None]:
    """Each line, with its own end."""
    newlines = io.IncrementalNewlineDecoder(None, translate=False)
    parts: list[str] = []
    number, size = 1, 0
    for chunk in source.chunks:
        if chunk is None:
            yield None
            continue
        for part in io.StringIO(newlines.decode(chunk), newline=""):
            parts.append(part)
            size += len(part)
            source.check_size(number, size, "a line")
            if part[-1] in "\r\n":
                yield number, "".join(parts)
                parts, number, size = [], number + 1, 0
    if last := "".join(parts) + newlines.decode("", final=True):
        yield number, last


def whole_sentences(source: Source, ending: str, size: int) -> Iterator[Block | None]:
    """Cut the text after `ending`, a pattern of two lines, into blocks of about `size`."""
    up_to_last_ending = re.compile(rf"(?s:.*)^{ending}", re.MULTILINE)
    complete: list[str] = []
    rest: list[str] = []
    line, previous = 1, ""
    n_complete = n_rest = 0
    rest_line = 1
    for block in whole_lines(source):
        if block:
            text = block.text
            if match := up_to_last_ending.match(previous + text):
                cut = match.end() - len(previous)
                complete += *rest, text[:cut]
                n_complete += n_rest + cut
                rest, n_rest = [], 0
                rest_line, text = block.end_line - text.count("\n", cut), text[cut:]
            rest.append(text)
            n_rest += len(text)
            source.check_size(rest_line, n_rest, "a sentence (is a blank line missing?)")
            previous = text[text.rfind("\n", 0, -1) + 1 :]
        if complete and (block is None or n_complete >= size):
            yield Block("".join(complete), line, rest_line)
            complete, n_complete, line = [], 0, rest_line
        if block is None:
            yield None
    if text := "".join(complete + rest):
        yield _block(text, line)
