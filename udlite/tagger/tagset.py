"""A tag is a UPOS, an XPOS and FEATS. It is scored by its parts, so rare tags share strength."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from udlite.errors import require
from udlite.grammar.upos import UNIVERSAL
from udlite.kernels.arrays import Array, record, require_within
from udlite.text.strings import Strings

Tag = tuple[str, str, str]

N_UPOS = 32  # other UPOS values take the numbers after the universal ones, in turn
MOST_PARTS, MOST_OF_TAG = 128, 26
# `group` numbers a UPOS with its Case.
TAG = record(group="i4", upos="i1", n_parts="i1", parts=("u1", MOST_OF_TAG))


class Tagset(NamedTuple):
    upos: Strings
    xpos: Strings
    feats: Strings
    part_names: list[str]
    codes: Annotated[Array, TAG]

    @staticmethod
    def of(tags: Sequence[Tag], part_names: list[str]) -> "Tagset":
        places = {name: place for place, name in enumerate(part_names)}
        uposes = {name: code for code, name in enumerate(UNIVERSAL)}
        groups: dict[tuple[str, ...], int] = {}
        codes = np.zeros(len(tags), TAG)
        for row, tag in enumerate(tags):
            spare = len(UNIVERSAL) + len(uposes) % (N_UPOS - len(UNIVERSAL))
            upos = uposes.setdefault(tag[0], spare)
            group = tag[0], *(item for item in tag[2].split("|") if item.startswith("Case="))
            parts = [places[name] for name in _parts(tag) if name in places][:MOST_OF_TAG]
            padded = parts + [0] * (MOST_OF_TAG - len(parts))
            codes[row] = groups.setdefault(group, len(groups)), upos, len(parts), padded
        upos_cells, xpos_cells, feats_cells = map(Strings.of, zip(*tags, strict=True))
        return Tagset(upos_cells, xpos_cells, feats_cells, part_names, codes)

    def tags(self) -> list[Tag]:
        return list(zip(self.upos.tolist(), self.xpos.tolist(), self.feats.tolist(), strict=True))

    def check(self) -> None:
        codes = self.codes
        require(len(codes) and codes["parts"].max() < len(self.part_names) <= MOST_PARTS)
        require_within(codes, upos=N_UPOS, n_parts=MOST_OF_TAG + 1, group=1 << 15)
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
