"""A tag is a UPOS, an XPOS and FEATS. It is scored by its parts, so rare tags share strength."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Codes
from udlite.text.strings import Strings

Tag = tuple[str, str, str]

UNIVERSAL = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB".split()
N_UPOS = 32  # other UPOS values take the numbers after the universal ones, in turn

# The columns of `Tagset.codes`. GROUP numbers a UPOS with its Case.
UPOS, GROUP, N_PARTS, PARTS = range(4)


class Tagset(NamedTuple):
    upos: Strings
    xpos: Strings
    feats: Strings
    part_names: list[str]
    codes: Codes  # (tags, PARTS + the most parts)

    @staticmethod
    def of(tags: Sequence[Tag], part_names: list[str]) -> "Tagset":
        places = {name: place for place, name in enumerate(part_names)}
        uposes = {name: code for code, name in enumerate(UNIVERSAL)}
        groups: dict[tuple[str, ...], int] = {}
        rows = []
        for tag in tags:
            spare = len(UNIVERSAL) + len(uposes) % (N_UPOS - len(UNIVERSAL))
            group = tag[0], *(item for item in tag[2].split("|") if item.startswith("Case="))
            parts = [places[name] for name in _parts(tag) if name in places]
            codes = uposes.setdefault(tag[0], spare), groups.setdefault(group, len(groups))
            rows.append([*codes, len(parts), *parts])
        width = max(map(len, rows))
        table = np.array([row + [0] * (width - len(row)) for row in rows], np.int32)
        upos, xpos, feats = (Strings.of(column) for column in zip(*tags, strict=True))
        return Tagset(upos, xpos, feats, part_names, table)

    def tags(self) -> list[Tag]:
        return list(zip(self.upos.tolist(), self.xpos.tolist(), self.feats.tolist(), strict=True))

    def check(self) -> None:
        codes = self.codes
        require(codes.ndim == 2 and len(codes) and codes.shape[1] >= PARTS and codes.min() >= 0)
        require(codes[:, UPOS].max() < N_UPOS and codes[:, N_PARTS].max() <= codes.shape[1] - PARTS)
        require(codes[:, PARTS:].max(initial=0) < len(self.part_names))
        for column in self.upos, self.xpos, self.feats:
            column.check(len(codes))


def choose_parts(tags: Sequence[Tag], counts: Array, most: int) -> list[str]:
    """Each UPOS, then the most frequent other parts, leaving out those that add nothing."""
    frequency: Counter[str] = Counter()
    members = defaultdict(list)
    for number, (tag, count) in enumerate(zip(tags, counts.tolist(), strict=True)):
        for name in _parts(tag):
            frequency[name] += count
            members[name].append(number)
    chosen: dict[tuple[int, ...], str] = {}
    # A feature value serves many tags, so it earns its place sooner than an XPOS or a whole tag.
    worth = {"U": 1e9, "F": 20, "X": 2, "C": 2, "T": 1}
    for name in sorted(frequency, key=lambda name: -frequency[name] * worth[name[0]]):
        chosen.setdefault(tuple(members[name]), name)
    return list(chosen.values())[:most]


def _parts(tag: Tag) -> list[str]:
    upos, xpos, feats = tag
    values = feats.split("|")
    return [
        f"U {upos}",
        f"X {xpos}",
        *(f"F {value}" for value in values),
        *(f"C {upos} {value}" for value in values if value.startswith("Case=")),
        f"T {' '.join(tag)}",
    ]
