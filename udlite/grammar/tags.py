"""The tags that suit a word's given cells."""

from collections.abc import Sequence

import numpy as np

from udlite.grammar.rules import tags_allowed
from udlite.kernels.arrays import Bools, bounds_of, owners


class TagMatcher:
    def __init__(self, tags: Sequence[tuple[str, str, str]]) -> None:
        """Each is a UPOS, an XPOS and FEATS."""
        self._upos, self._xpos, feats = map(np.array, zip(*tags, strict=True))
        values = [cell.split("|") for cell in feats.tolist()]
        self._sizes = np.array(list(map(len, values)))
        names, self._values = np.unique(np.concatenate(values), return_inverse=True)
        self._numbers = {name: number for number, name in enumerate(names.tolist())}
        self._owners = owners(bounds_of(self._sizes))

    def nearest(
        self, cells: Sequence[str], uposes: frozenset[str] = frozenset(), has_feats: bool = False
    ) -> Bools:
        """UPOS, XPOS, FEATS, DEPREL and `uposes` each narrow the choice, as far as leaves a tag.

        With `has_feats`, a `_` there means that the word has no features.
        """
        upos, xpos, feats, relation = cells
        merits = [self._upos == upos, (self._xpos == xpos) & (xpos != "_")]
        if has_feats or feats != "_":
            is_wanted = np.zeros(len(self._numbers) + 1)
            is_wanted[[self._numbers.get(value, -1) for value in feats.split("|")]] = 1
            merits.append(2 * np.bincount(self._owners, is_wanted[self._values]) - self._sizes)
        merits += [
            np.isin(self._upos, [*some]) for some in (tags_allowed(relation), uposes) if some
        ]
        mask = np.ones(len(self._upos), np.bool_)
        for merit in merits:
            mask &= merit == merit[mask].max()
        return mask
