"""Word classes for the tagger and parser: clustered from word vectors, or the user's own lists."""

import codecs
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from udlite import formats
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats.compression import decompressing
from udlite.formats.source import numbered_lines
from udlite.kernels.arrays import Floats
from udlite.text.unicode import compose

MAX_WORDS = 100_000  # files list the commonest words first
MAX_DIMENSIONS = 4096
MAX_ROW_BYTES = 1 << 20
SNIFFED_BYTES = 1 << 17

CLUSTERS = (32, 128, 512)
WORDS_PER_CLUSTER = 4  # at least, on average
FITTED_WORDS = 20_000  # rarer words have noisy vectors, and only join the nearest cluster
CLUSTERED_DIMENSIONS = 64
ITERATIONS = 20

_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")
_NUMBERS = re.compile(rb"[ \t][-+.\deE]+[ \t]+[-+.\deE]+\s*$")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")

Row = tuple[bytes, Floats]


def read_vectors(path: PathLike, limit: int = MAX_WORDS) -> tuple[list[str], Floats]:
    """The first words of a word2vec (text or binary), fastText `.vec` or GloVe file."""
    vectors: dict[str, Floats] = {}
    with open(path, "rb") as file, decompressing(file, path) as plain:
        try:
            for word, vector in islice(_rows(plain), limit):
                # word2vec cuts long words short, even inside a character.
                vectors.setdefault(_as_form(word.decode(errors="replace")), vector)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if not vectors:
        raise InputError(f"{path}: there are no vectors")
    matrix = np.stack(list(vectors.values()))
    for row in (~np.isfinite(matrix)).nonzero()[0]:
        raise InputError(f"{path}: the vector of {list(vectors)[row]!r} is not finite")
    return list(vectors), matrix


def _as_form(word: str) -> str:
    """A no-break space is how a word with spaces is spelt in these files."""
    return compose(word).replace("\xa0", " ")


def _rows(file: BinaryIO) -> Iterator[Row]:
    first = file.readline(MAX_ROW_BYTES).removeprefix(codecs.BOM_UTF8)
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError("this is a whole fastText model; use its .vec file")
    if header := _HEADER.fullmatch(first):
        count, size = int(header[1]), int(header[2])
        start = file.read(SNIFFED_BYTES)
        is_binary = _is_binary(start, size)
    elif _NUMBERS.search(first[-100:]) and not _CONTROL.search(first):
        count, size, start, is_binary = 0, len(first.split()) - 1, first, False
    else:
        raise InputError("this is not a word2vec, fastText .vec or GloVe file in UTF-8")
    if not 1 <= size <= MAX_DIMENSIONS:
        raise InputError(f"vectors have from 1 to {MAX_DIMENSIONS} dimensions, not {size}")
    if is_binary:
        rows = _binary_rows(start, file, size)
    else:
        lines = io.BytesIO(start + (file.readline(MAX_ROW_BYTES) if header else b""))
        rest = iter(lambda: file.readline(MAX_ROW_BYTES), b"")
        rows = _text_rows(enumerate(chain(lines, rest), 2 if header else 1), size)
    found = 0
    for found, row in enumerate(rows, 1):  # noqa: B007
        yield row
    if is_binary and found < count:  # text files are often cut on purpose, with `head`
        raise InputError(f"the file ends after {found:,} of its {count:,} words")


def _is_binary(start: bytes, size: int) -> bool:
    """Whether what follows the first word, for the length of a binary vector, is not text."""
    if _NUMBERS.search(start.partition(b"\n")[0][-100:]):
        return False
    vector = start.partition(b" ")[2][: 4 * size]
    return bool(_CONTROL.search(vector)) or "\ufffd" in codecs.utf_8_decode(vector, "replace")[0]


def _text_rows(lines: Iterator[tuple[int, bytes]], size: int) -> Iterator[Row]:
    for number, line in lines:
        if not (cells := line.rsplit(None, size)):
            continue
        try:
            # A word may be whitespace, but then the line starts with it.
            if len(cells) <= size and not (len(cells) == size and line[:1].isspace()):
                raise ValueError
            with np.errstate(over="ignore"):
                vector = np.array(list(map(float, cells[-size:])), np.float32)
        except ValueError:
            raise InputError(f"line {number} is not a word and {size} numbers") from None
        if len(cells) > size:
            yield cells[0].strip(), vector


def _binary_rows(buffer: bytes, file: BinaryIO, size: int) -> Iterator[Row]:
    at = 0
    while True:
        if len(buffer) - at < MAX_ROW_BYTES // 2:
            buffer, at = buffer[at:] + file.read(MAX_ROW_BYTES), 0
        start = buffer.find(b" ", at) + 1
        if not start or start + 4 * size > len(buffer):
            return
        yield buffer[at:start].strip(), np.frombuffer(buffer, "<f4", size, start).astype(np.float32)
        at = start + 4 * size


def cluster(words: Sequence[str], vectors: Floats, seed: int = 1) -> dict[str, tuple[int, ...]]:
    """Each word's cluster at each size in CLUSTERS. The commonest words must come first."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    # Sums over several threads vary from run to run.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # some words share a vector
        points = normalize(vectors)
        points -= points[:FITTED_WORDS].mean(0)
        if points.shape[1] > CLUSTERED_DIMENSIONS:
            _, axes = np.linalg.eigh(points[:FITTED_WORDS].T @ points[:FITTED_WORDS])
            points = points @ axes[:, -CLUSTERED_DIMENSIONS:]
        points = normalize(points)
        columns = []
        for size in CLUSTERS:
            size = max(min(size, len(words) // WORDS_PER_CLUSTER), 1)
            means = KMeans(size, n_init=1, max_iter=ITERATIONS, random_state=seed % 2**32)
            columns.append(means.fit(points[:FITTED_WORDS]).predict(points).tolist())
    return dict(zip(words, zip(*columns, strict=True), strict=True))


def read_classes(path: PathLike) -> dict[str, str]:
    """Each word's class, from lines of `WORD<tab>CLASS`, or lists under `[CLASS]` headings.

    A word that is in several classes gets a class for that combination, such as `city|name`.
    """
    source = formats.open_source(path)
    classes: dict[str, set[str]] = {}
    heading = None
    for number, line in filter(None, numbered_lines(source)):
        cells = list(filter(None, map(_cell, line.split("\t"))))
        if not cells or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        if len(cells) == 1 and (match := re.fullmatch(r"\[ ?(.+?) ?\]", cells[0])):
            heading = match[1]
        elif len(cells) == 2 or (len(cells) == 1 and heading):
            classes.setdefault(_as_form(cells[0]), set()).add([*cells, heading or ""][1])
        else:
            cause = "expected a word, a tab and its class, or a word under a [class] heading"
            raise source.error(number, cause)
    if not classes:
        raise InputError(f"{path}: there are no words")
    return {word: "|".join(sorted(names)) for word, names in classes.items()}


def _cell(text: str) -> str:
    """Without spare spaces, or the quotation marks that a spreadsheet puts around it."""
    if match := re.fullmatch(r'\s*"(.*)"\s*', text):
        text = match[1].replace('""', '"')
    return " ".join(text.split())
