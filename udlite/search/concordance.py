"""Each match in its context: as columns for a table, or as aligned lines for a terminal."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.formats.columns import is_last, only, pick
from udlite.formats.outline import has_space_after
from udlite.formats.rows import Columns
from udlite.formats.screen import shown, spaces
from udlite.kernels.arrays import Bools, Bytes, Ints, bounds_of, owners
from udlite.search.origins import Origins
from udlite.text.strings import Strings, paste

NUMBERS, TEXTS = {"start": int, "end": int}, ("left", "match", "right")
COLUMNS = ("doc_id", "sent_id", *NUMBERS, *TEXTS)


class Concordance:
    """Of some matches in a table with offsets. Context is whole tokens, within the sentence."""

    def __init__(self, table: Table, origins: Origins, matches: Ints) -> None:
        assert table.offsets is not None
        sentence = table.bounds.searchsorted(matches[:, 0], "right") - 1
        self._sources = {
            "doc_id": origins.ids.take(origins.document[sentence]),
            "sent_id": origins.sentence_ids.take(sentence),
            "start": Strings.numbers(table.offsets[matches.min(1), 0]),
            "end": Strings.numbers(table.offsets[matches.max(1), 1]),
        }
        # From here on, only the tokens of the sentences that match.
        chosen, number = np.unique(sentence, return_inverse=True)
        kept = table.select(chosen)
        tokens, shifts = kept.tokens(), kept.bounds[number] - table.bounds[sentence]
        bounds = tokens.bounds.searchsorted(kept.bounds)
        self._matched = np.sort(owners(tokens.bounds)[matches + shifts[:, None]])
        self._first, self._last = self._matched[:, 0], self._matched[:, -1]
        self._openings, self._closings = bounds[number], bounds[number + 1] - 1
        self._is_spaced = has_space_after(tokens) & ~is_last(bounds)
        self._forms, (self._shown, widths) = tokens.form, shown(tokens.form)
        edges = bounds_of(widths + self._is_spaced)  # in cells of a terminal
        self._left_edges, self._right_edges = edges[:-1], edges[1:] - self._is_spaced

    def columns(self, width: int) -> Columns:
        first, last, text = self._first, self._last, _Text.of(self._forms, self._is_spaced)
        left, right = self._reach(width, self._right_edges[last] + width)
        return self._sources | {
            "left": text.between(text.starts[left], np.append(0, text.ends)[first]),
            "match": text.between(text.starts[first], text.ends[last]),
            "right": text.between(text.ends[last] + self._is_spaced[last], text.ends[right]),
        }

    def lines(self, width: int, extra: Columns) -> bytes:
        """The first words stand under one another, and each matched token is in brackets."""
        text, start = _Text.of(self._shown, self._is_spaced), self._left_edges[self._first]
        is_new = np.diff(self._matched, prepend=-1) > 0  # two words may share a token
        margin = start + 3 * width // 2 - len("[]") * is_new.sum(1)
        left, right = self._reach(width, margin)

        parts: list[Strings | str] = []
        done = text.starts[left]
        for token, new in zip(self._matched.T, is_new.T, strict=True):
            gap = text.between(done, text.starts[token])
            word = only(new, text.between(text.starts[token], done := text.ends[token]))
            parts += gap, pick(new, "", "["), word, pick(new, "", "]")
        parts += text.between(done, text.ends[right]), spaces(margin - self._right_edges[right])
        document, sentence, *offsets = (shown(column)[0] for column in self._sources.values())
        parts += "  ", document, ":", sentence, ":", offsets[0], "-", offsets[1]
        parts += (part for column in extra.values() for part in ("  ", shown(column)[0]))
        indent = spaces(width - (start - self._left_edges[left]))
        return paste(indent, *parts, "\n").data.tobytes()

    def _reach(self, width: int, margin: Ints) -> tuple[Ints, Ints]:
        """The first token within `width` cells of each match, and the last before `margin`."""
        left = self._left_edges.searchsorted(self._left_edges[self._first] - width)
        right = self._right_edges.searchsorted(margin, "right") - 1
        return left.clip(self._openings, self._first), right.clip(self._last, self._closings)


class _Text(NamedTuple):
    """Tokens end to end, with the spaces between them."""

    data: Bytes
    starts: Ints
    ends: Ints

    @staticmethod
    def of(forms: Strings, is_spaced: Bools) -> "_Text":
        data, spans = paste(forms, pick(is_spaced, "", " "))
        return _Text(data, spans[:, 0], spans[:, 1] - is_spaced)

    def between(self, start: Ints, end: Ints) -> Strings:
        """Empty where the end comes first."""
        return Strings(self.data, np.column_stack((start, np.maximum(start, end))))
