"""Word classes for the tagger and parser: clustered from word vectors, or the user's own lists."""

import codecs
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from udlite import formats
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats.compression import decompressing
from udlite.formats.source import numbered_lines
from udlite.kernels.arrays import Floats
from udlite.optional import import_optional
from udlite.text.unicode import compose

MAX_WORDS = 100_000  # files list the commonest words first
MAX_DIMENSIONS = 4096
MAX_ROW_BYTES = 1 << 20
MAX_WORD_BYTES = 1000  # on average

CLUSTERS = (32, 128, 512)
WORDS_PER_CLUSTER = 4  # at least, on average
FITTED_WORDS = 20_000  # rarer words have noisy vectors, and only join the nearest cluster
CLUSTERED_DIMENSIONS = 64
ITERATIONS = 20

_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")
_NUMBERS = re.compile(rb"[ \t][-+.,\deE]*\d\s*$")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")


def read_vectors(path: PathLike, limit: int = MAX_WORDS) -> tuple[list[str], Floats]:
    """The first words of a word2vec (text or binary), fastText `.vec` or GloVe file."""
    load = import_optional(
        "gensim.models", "reading word vectors"
    ).KeyedVectors.load_word2vec_format
    with tempfile.TemporaryDirectory(prefix="udlite-") as folder:
        copy = Path(folder, "vectors")
        with open(path, "rb") as file, decompressing(file, path) as plain:
            is_binary = _copy_start(plain, copy, limit, str(path))
        try:
            # word2vec cuts long words short, even inside a character.
            with np.errstate(over="ignore"):
                keyed = load(
                    str(copy), binary=is_binary, no_header=not is_binary, unicode_errors="replace"
                )
        except (EOFError, ValueError) as error:
            raise InputError(f"{path}: the vectors are damaged or cut short ({error})") from None
    words = list(filter(None, keyed.index_to_key))  # gensim leaves a gap for each repeated word
    rows: dict[str, int] = {}
    for word in words:
        rows.setdefault(_as_form(word), keyed.key_to_index[word])
    vectors = keyed.vectors[list(rows.values())]
    for row in (~np.isfinite(vectors)).nonzero()[0]:
        raise InputError(f"{path}: the vector of {list(rows)[row]!r} is not finite")
    return list(rows), vectors


def _as_form(word: str) -> str:
    """A no-break space is how a word with spaces is spelt in these files."""
    return compose(word).replace("\xa0", " ")


def _copy_start(file: BinaryIO, copy: Path, limit: int, name: str) -> bool:
    """Save the first words as gensim takes them. Returns whether they are binary."""
    first = file.readline(MAX_ROW_BYTES).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.fullmatch(first)
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError(f"{name}: this is a whole fastText model; use its .vec file")
    if not header and not _is_text(first):
        raise InputError(f"{name}: this is not a word2vec, fastText .vec or GloVe file in UTF-8")
    size = int(header[2]) if header else len(first.split()) - 1
    if not 1 <= size <= MAX_DIMENSIONS:
        raise InputError(f"{name}: vectors have from 1 to {MAX_DIMENSIONS} dimensions, not {size}")
    row = file.readline(MAX_ROW_BYTES) if header else first
    if not row:
        raise InputError(f"{name}: there are no vectors")
    if header and not _is_text(row):
        count = min(int(header[1]), limit)
        rest = file.read(count * (4 * size + MAX_WORD_BYTES))
        formats.save(copy, [b"%d %d\n" % (count, size), row, rest])
        return True
    lines = chain([row], iter(lambda: file.readline(MAX_ROW_BYTES), b""))
    formats.save(copy, islice(_tidy(enumerate(lines, 1 + bool(header)), size, name), limit))
    return False


def _is_text(row: bytes) -> bool:
    return bool(_NUMBERS.search(row[-100:])) and not _CONTROL.search(row)


def _tidy(lines: Iterator[tuple[int, bytes]], size: int, name: str) -> Iterator[bytes]:
    """gensim wants single spaces, none inside a word, and no blank line."""
    for number, line in lines:
        cells = line.rsplit(None, size)
        if len(cells) > size:
            yield b" ".join([cells[0].strip().replace(b" ", "\xa0".encode()), *cells[1:]]) + b"\n"
        elif cells and not (len(cells) == size and line[:1].isspace()):  # a word may be whitespace
            raise InputError(f"{name}: line {number} is not a word and {size} numbers")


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
