"""Which words of two annotations of one text correspond (Zeman et al. 2018, section 4)."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.errors import InputError
from udlite.kernels.arrays import Ints, bounds_of
from udlite.text.strings import Strings
from udlite.text.unicode import compose

_SPACES = re.compile(r"(?:[^\S\n]|[\0-\x08\x0e-\x1b\x7f])+")  # as the tokenizer sees them


class Layout(NamedTuple):
    """Where a table's units lie in its text, once all whitespace is gone."""

    table: Table
    text: str
    token_ends: Ints  # (tokens + 1,) from 0
    token_words: Ints  # token i owns words token_words[i]:token_words[i + 1]

    @staticmethod
    def of(table: Table) -> "Layout":
        tokens = table.tokens()
        forms = squeeze(tokens.form)
        lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        return Layout(table, "".join(forms), bounds_of(lengths), tokens.bounds)

    @property
    def sentence_ends(self) -> Ints:
        return self.token_ends[self.token_words.searchsorted(self.table.bounds)]

    def words(self) -> list[tuple[int, int, bool]]:
        """Each word's token: its start, its end, and whether it has several words."""
        sizes = np.diff(self.token_words)
        columns = self.token_ends[:-1], self.token_ends[1:], sizes > 1
        return list(zip(*(column.repeat(sizes).tolist() for column in columns), strict=True))

    def forms(self) -> list[str]:
        """Each word's form. The words of a multi-word token keep their spaces."""
        forms = self.table.form
        whole = self.token_words[:-1][np.diff(self.token_words) == 1]
        squeezed = Strings.from_lines(_SPACES.sub("", forms.take(whole).lines()))
        return forms.replace(whole, squeezed).tolist()

    def describe(self, at: int) -> str:
        """What stands at a place in the text, for a message."""
        if at == len(self.text):
            return "ends"
        word = self.token_words[self.token_ends.searchsorted(at, "right") - 1]
        numbers = self.table.line_numbers
        line = "" if numbers is None else f" at line {numbers[word]}"
        return f"has {self.text[at : at + 20]!r}{line}"


def squeeze(forms: Strings) -> list[str]:
    """Forms as they are compared: in NFC, without whitespace."""
    return compose(_SPACES.sub("", forms.lines())).split("\n")[:-1]


def align(gold: Layout, system: Layout) -> tuple[Ints, Ints]:
    """The rows of the gold words that have a partner, and their partners' rows."""
    if gold.text != system.text:
        at = next(at for at, (a, b) in enumerate(zip_longest(gold.text, system.text)) if a != b)
        raise InputError(
            "the two annotations are not of the same text: "
            f"the gold one {gold.describe(at)} where the system's {system.describe(at)}"
        )
    golds, systems = gold.words(), system.words()
    gold_forms, system_forms = gold.forms(), system.forms()
    pairs: list[int] = []
    g = s = 0
    while g < len(golds) and s < len(systems):
        if golds[g][2] or systems[s][2]:
            here, there = _stretch(golds, systems, g, s)
            for i, j in _common_words(gold_forms[here], system_forms[there]):
                pairs += here.start + i, there.start + j
            g, s = here.stop, there.stop
        elif golds[g] == systems[s]:
            pairs += g, s
            g, s = g + 1, s + 1
        elif golds[g][0] <= systems[s][0]:
            g += 1
        else:
            s += 1
    rows = np.array(pairs, np.int64)
    return rows[::2], rows[1::2]


def _stretch(
    golds: list[tuple[int, int, bool]], systems: list[tuple[int, int, bool]], g: int, s: int
) -> tuple[slice, slice]:
    """The words on each side that lie under a chain of overlapping multi-word tokens."""
    sides, rows = (golds, systems), [g, s]
    opener = 0 if golds[g][2] else 1
    start, end, _ = sides[opener][rows[opener]]
    other_start, _, other_is_multiword = sides[1 - opener][rows[1 - opener]]
    rows[1 - opener] += other_start < start and not other_is_multiword
    firsts = rows.copy()
    while True:
        waiting = [(*sides[i][rows[i]], i) for i in (0, 1) if rows[i] < len(sides[i])]
        if not any(left < end if several else right <= end for left, right, several, _ in waiting):
            return slice(firsts[0], rows[0]), slice(firsts[1], rows[1])
        _, right, several, side = min(waiting, key=lambda word: word[0])
        end = max(end, right) if several else end
        rows[side] += 1


def _common_words(gold: list[str], system: list[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence, ignoring case. Ties pass over the gold word."""
    gold, system = [form.lower() for form in gold], [form.lower() for form in system]
    # Bit-parallel (Hyyrö 2004), from the right: zeros among the low k bits of rows[i] count the
    # words common to gold[i:] and the last k of system.
    places: dict[str, int] = {}
    for bit, form in enumerate(reversed(system)):
        places[form] = places.get(form, 0) | 1 << bit
    rows = [ones := (1 << len(system)) - 1]
    for form in reversed(gold):
        hits = rows[-1] & places.get(form, 0)
        rows.append((rows[-1] + hits | rows[-1] - hits) & ones)
    rows.reverse()
    i = j = 0
    while i < len(gold) and j < len(system):
        rest = ones >> j
        if gold[i] == system[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif (rows[i] & rest).bit_count() == (rows[i + 1] & rest).bit_count():
            i += 1
        else:
            j += 1
