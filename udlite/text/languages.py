"""Which language a text is in, by naive Bayes over common words and the letters of the others."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Floats, Int8s
from udlite.kernels.jit import helper
from udlite.kernels.pinned import pinned
from udlite.kernels.vectors import LANES, fma, load, store
from udlite.kernels.workspace import Workspace, entry, zeros
from udlite.text import kinds
from udlite.text.hashing import Index, find, mix
from udlite.text.spelling import LOWER
from udlite.text.unicode import UNICODE, Unicode, about, compose, decode

ENGLISH, UNCLEAR = 0, -1  # a column of the scores, and none
STEP = 0.5  # nats, in a score
FIRST_IDEOGRAPH = 0x2E80  # from here on, each letter counts as a word
EDGE = ord(" ")  # of a word, in a trigram
TRIGRAM_WEIGHT, NAME_WEIGHT = 0.3, 0.5  # against a common word in lower case
LEAST_LEAD, DOUBT = 8.0, 1.5  # nats over English: clearly ahead of it, and hardly
LEAST_FIT = 1.0  # nats a word over the mean language; less suggests one that has no profile
GLANCE, GLANCE_EVERY, GLANCE_LEAD = 60, 600, 1.0  # bytes, bytes, and nats a word
_APART = np.isin(np.arange(128), list(b"@/_\\=0123456789"))  # these mark addresses and code


class Profiles(NamedTuple):
    """How much likelier each word and trigram is in each language than in the mean one."""

    features: Index
    scores: Int8s  # (features, languages rounded up to a multiple of LANES)
    n_languages: int


def detect(text: str) -> str | None:
    """The code of a language that clearly beats English, or `en` if none beats it, or None."""
    codes, profiles = _load()
    column = _detect(profiles, UNICODE, compose(text).encode(errors="replace"))
    return None if column == UNCLEAR else codes[column]


@cache
def _load() -> tuple[list[str], Profiles]:
    with np.load(Path(__file__).with_name("languages.npz")) as file:
        codes, keys = file["codes"].tolist(), file["steps"].cumsum() << 32
        scores = np.ascontiguousarray(file["scores"].T)
    return codes, pinned(Profiles(Index.of(keys), scores, len(codes)))


@entry
def _detect(work: Workspace, profiles: Profiles, unicode: Unicode, data: bytes) -> int:
    totals = zeros(work, (1, profiles.scores.shape[1]), np.float32)
    # Most texts are English, and a few glances show it.
    for is_glance in True, False:
        count, n_words = 1 + len(data) // GLANCE_EVERY * is_glance, 0.0
        for n in range(count):
            middle, reach = len(data) * (2 * n + 1) // (2 * count), GLANCE // 2
            start, stop = (middle - reach, middle + reach) if is_glance else (0, len(data))
            n_words += _weigh(profiles, unicode, data, max(start, 0), stop, totals)
        rival = 1
        for column in range(2, profiles.n_languages):
            rival = column if totals[0, column] > totals[0, rival] else rival
        lead, fit = totals[0, rival] - totals[0, ENGLISH], totals[0, rival]
        if -lead > (GLANCE_LEAD * n_words + DOUBT if is_glance else -DOUBT * (n_words > 0)):
            return ENGLISH
        for column in range(profiles.n_languages):
            totals[0, column] = 0
    return rival if lead > LEAST_LEAD and fit > LEAST_FIT * n_words else UNCLEAR


@helper
def _weigh(
    profiles: Profiles, unicode: Unicode, data: bytes, at: int, stop: int, totals: Floats
) -> float:
    """Add to totals[0] for the words that begin from `at` to `stop`, and return their weight."""
    while 0 < at < len(data) and data[at - 1] > EDGE:
        at += 1
    n_words, is_apart = 0.0, False
    while at < min(stop, len(data)):
        start, key, weight = at, LOWER, 1.0
        while True:
            end, code = at, EDGE
            if at < len(data):
                code, at = decode(data, at)
            character = about(unicode, code)
            if character.kind < kinds.MARK or (code >= FIRST_IDEOGRAPH and end > start):
                at = end if character.kind >= kinds.MARK else at
                break
            key = mix(key, code + character.to_folded + character.to_lower)
            weight = NAME_WEIGHT if character.kind == kinds.UPPER else weight
            if code >= FIRST_IDEOGRAPH:
                end = at
                break
        is_apart |= code < len(_APART) and _APART[code]
        if end > start and not is_apart:
            n_words += weight
            if not _add(profiles, key, weight, totals):
                _add_trigrams(profiles, unicode, data, start, end, weight, totals)
        is_apart &= code > EDGE and code < FIRST_IDEOGRAPH
    return n_words


@helper
def _add_trigrams(
    profiles: Profiles,
    unicode: Unicode,
    data: bytes,
    at: int,
    end: int,
    weight: float,
    totals: Floats,
) -> None:
    first, second = 0, EDGE
    while at <= end:
        code, at = decode(data, at) if at < end else (EDGE, end + 1)
        character = about(unicode, code)
        third = code + character.to_folded + character.to_lower
        _add(profiles, mix(mix(-first, second), third), weight * TRIGRAM_WEIGHT, totals)
        first, second = second, third


@helper
def _add(profiles: Profiles, key: int, weight: float, totals: Floats) -> bool:
    row = find(profiles.features, key & -1 << 32)
    for column in range(0, totals.shape[1] if row >= 0 else 0, LANES):
        scores = load(profiles.scores, row, column)
        store(totals, 0, column, fma(scores, weight * STEP, load(totals, 0, column)))
    return row >= 0
