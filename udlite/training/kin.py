"""For each mark or letter that a treebank lacks, the most similar one that it has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np

from udlite.document.table import Table
from udlite.text import kinds
from udlite.text.hashing import Index, mix_arrays
from udlite.text.spelling import ACTS_LIKE, STANDS_FOR, spell
from udlite.text.unicode import UNICODE, code_points

LEAST_SHARE, LEAST_COUNT = 1 / 20_000, 2  # of a treebank's words, for a mark to be known
FULL_WIDTH = range(0xFF01, 0xFF5F)
# Letters that keyboards and old encodings put for each other, in Romanian and in Persian.
TWINS, RARER = ("şș", "ţț", "يىی", "كک"), 20

# Families, by Unicode's names. If a treebank has none of a family, the later ones are tried.
FAMILIES = {
    "inverted": ("INVERTED (QUESTION|EXCLAMATION)", "left quote", "quote", "left"),
    "question": ("QUESTION MARK|INTERROBANG", "exclamation", "stop"),
    "exclamation": ("EXCLAMATION MARK", "question", "stop"),
    "stop": ("FULL STOP|DANDA",),
    "left quote": ("(LEFT|LOW).*(QUOTATION|CORNER BRACKET)", "quote", "left"),
    "right quote": ("RIGHT.*(QUOTATION|CORNER BRACKET)", "quote", "right"),
    "quote": ("QUOTATION MARK$", "left quote"),
    "left": ("LEFT.*(PARENTHESIS|BRACKET)",),
    "right": ("RIGHT.*(PARENTHESIS|BRACKET)",),
    "semicolon": ("SEMICOLON", "comma"),
    "colon": ("COLON$", "semicolon", "comma"),
    "comma": ("COMMA$",),
    "bullet": ("BULLET|ASTERISK$|^LOW LINE", "dash", "quote"),
    "dash": ("DASH$|HYPHEN|MAQAF", "comma"),
}


def find_kin(table: Table) -> Index:
    """As `Kinship.characters`."""
    spelling = spell(table.form)
    counts: Counter[str] = Counter()
    for view, count in zip(spelling.views(), np.bincount(spelling.types).tolist(), strict=True):
        counts.update(dict.fromkeys(view, count))
    least = max(LEAST_SHARE * table.n_words, LEAST_COUNT)
    known = [character for character, count in counts.most_common() if count >= least]
    family_of = _families()

    def choices(character: str) -> Iterable[str]:
        plain = unicodedata.normalize("NFKC", character)
        yield from (other for other in known if unicodedata.normalize("NFKC", other) == plain)
        if family := family_of.get(character):
            for wanted in family, *FAMILIES[family][1:]:
                yield from (other for other in known if family_of.get(other) == wanted)
        elif len(plain) == 1:
            yield plain

    lacking = {*family_of, *map(chr, FULL_WIDTH)} - set(known)
    kin = {character: next(iter(choices(character)), None) for character in sorted(lacking)}
    pairs = [character + other for character, other in kin.items() if other]
    twins = list(_twins(counts))
    codes = code_points("".join(pairs + twins)).reshape(-1, 2)
    relations = np.repeat([ACTS_LIKE, STANDS_FOR], [len(pairs), len(twins)])
    return Index.of(mix_arrays(relations, codes[:, 0]), codes[:, 1])


def _twins(counts: Counter[str]) -> Iterable[str]:
    """A letter, and the one that the treebank all but always has in its place."""
    for twins in TWINS:
        usual = max(twins, key=counts.__getitem__)
        for letter in twins:
            if counts[usual] > RARER * (counts[letter] + 1):
                yield from dict.fromkeys((letter + usual, (letter + usual).upper()))


@cache
def _families() -> dict[str, str]:
    """Of the punctuation that folding leaves."""
    characters = UNICODE.characters[UNICODE.rows[: 1 << 16]]
    codes = ((characters["kind"] == kinds.PUNCTUATION) & (characters["to_folded"] == 0)).nonzero()[
        0
    ]
    return {
        character: family
        for character in map(chr, codes)
        for family, (pattern, *_) in reversed(FAMILIES.items())
        if re.search(pattern, unicodedata.name(character, ""))
    }
