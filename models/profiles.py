"""Rebuild the profiles by which udlite tells languages apart: python -m models.profiles

The frequencies are those of the `wordfreq` package. It has more languages than are bundled, and
those keep their texts from being taken for a bundled neighbour's.
"""

import gzip
import re
from collections import Counter
from pathlib import Path

import msgpack
import numpy as np
import wordfreq

from udlite.kernels.vectors import LANES
from udlite.text import languages
from udlite.text.hashing import mix_arrays
from udlite.text.languages import EDGE, FIRST_IDEOGRAPH, STEP
from udlite.text.spelling import LOWER, spell
from udlite.text.strings import Strings

CODES = {"nb": "no", "sh": "hr"}
MOST_WORDS, MOST_TRIGRAMS = 1000, 500  # of each language
FLOOR, LOWEST = 2e-6, -5  # a frequency; nats
_WORD = re.compile(rf"(?=\w)[{chr(FIRST_IDEOGRAPH)}-\uffff]|[^\W\d_{chr(FIRST_IDEOGRAPH)}-\uffff]+")


def words_of(name: str) -> Counter[str]:
    counts = Counter[str]()
    for entry, frequency in wordfreq.get_frequency_dict(name, "small").items():
        for word in _WORD.findall(entry):
            counts[re.sub("σ$", "ς", word)] += frequency  # type: ignore[assignment]
    if name == "zh":  # which the lists hold in simplified characters
        path = Path(wordfreq.__file__).parent / "data" / "_chinese_mapping.msgpack.gz"
        simplified = msgpack.unpackb(gzip.decompress(path.read_bytes()), strict_map_key=False)
        counts.update({chr(code): counts[plain] / 4 for code, plain in simplified.items()})
    return counts


def trigrams_of(words: Counter[str], common: set[str]) -> Counter[str]:
    counts = Counter[str]()
    for word, frequency in words.items():
        padded = f"{chr(EDGE)}{word}{chr(EDGE)}"
        for at in range(0 if word in common else len(word)):
            counts[padded[at : at + 3]] += frequency  # type: ignore[assignment]
    return counts


def commonest(counts: list[Counter[str]], most: int) -> list[str]:
    return sorted({feature for own in counts for feature, _ in own.most_common(most)})


def scores_of(features: list[str], counts: list[Counter[str]]) -> np.ndarray:
    shares = np.array([[own[f] for f in features] for own in counts])
    shares = shares / np.array([[own.total()] for own in counts]) + FLOOR
    return np.rint(np.log(shares / shares.mean(0)).clip(LOWEST) / STEP)


def main() -> None:
    # Malay would only split Indonesian's vote.
    names = ["en", *sorted(wordfreq.available_languages("small").keys() - {"en", "ms"})]
    word_counts = [words_of(name) for name in names]
    words = commonest(word_counts, MOST_WORDS)
    trigram_counts = [trigrams_of(own, set(words)) for own in word_counts]
    trigrams = commonest(trigram_counts, MOST_TRIGRAMS)
    first, second, third = np.array([list(map(ord, trigram)) for trigram in trigrams]).T
    spelling = spell(Strings.of(words))
    keys = spelling.keys[spelling.types, LOWER], mix_arrays(mix_arrays(-first, second), third)
    keys, order = np.unique(np.concatenate(keys) >> 32, return_index=True)
    scores = np.hstack((scores_of(words, word_counts), scores_of(trigrams, trigram_counts)))
    np.savez_compressed(
        Path(languages.__file__).with_name("languages.npz"),
        codes=[CODES.get(name, name) for name in names],
        steps=np.diff(keys, prepend=0),  # which compress better than the keys
        scores=np.pad(scores[:, order], ((0, -len(names) % LANES), (0, 0))).astype(np.int8),
    )


if __name__ == "__main__":
    main()
