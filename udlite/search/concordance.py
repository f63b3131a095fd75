"""Each match in its context: as columns for a table, or as aligned lines for a terminal."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.formats.columns import is_last, only, pick
from udlite.formats.outline import has_space_after
from udlite.formats.rows import Columns
from udlite.formats.screen import shown, spaces
from udlite.kernels.arrays import Ints, bounds_of, owners
from udlite.search.origins import Origins
from udlite.text.strings import Strings, paste

NUMBERS, TEXTS = ("start", "end"), ("left", "match", "right")
COLUMNS = ("doc_id", "sent_id", *NUMBERS, *TEXTS)


class _Line(NamedTuple):
    """A table's tokens end to end, each with the space that follows it in its sentence."""

    text: Strings
    ends: Ints  # of each token without that space, in bytes
    edges: Ints  # (tokens + 1,): where each starts, in cells of a terminal
    right_edges: Ints  # (tokens,): where it ends, without the space

    def between(self, start: Ints, end: Ints) -> Strings:
        return Strings(self.text.data, np.column_stack((start, np.maximum(start, end))))


class Concordance:
    """For one table, which must have offsets. Context is whole tokens, within the sentence."""

    def __init__(self, table: Table, origins: Origins, for_screen: bool) -> None:
        assert table.offsets is not None
        tokens = table.tokens()
        self._offsets, self._origins = table.offsets, origins
        self._token_of, self._sentence_of = owners(tokens.bounds), owners(table.bounds)
        self._sentences = tokens.bounds.searchsorted(table.bounds)
        is_spaced = has_space_after(tokens) & ~is_last(self._sentences)
        forms, widths = shown(tokens.form)
        text = paste(forms if for_screen else tokens.form, pick(is_spaced, "", " "))
        edges = bounds_of(widths + is_spaced)
        self._line = _Line(text, text.spans[:, 1] - is_spaced, edges, edges[1:] - is_spaced)

    def columns(self, matches: Ints, width: int) -> Columns:
        line, starts = self._line, self._line.text.spans[:, 0]
        first, last = self._token_of[matches.min(1)], self._token_of[matches.max(1)]
        left, right = self._reach(matches, width, line.right_edges[last] + width)
        before = np.where(left < first, line.ends[first - 1], 0)
        return self._sources(matches) | {
            "left": line.between(starts[left], before),
            "match": line.between(starts[first], line.ends[last]),
            "right": line.between(line.text.spans[last, 1], line.ends[right]),
        }

    def lines(self, matches: Ints, width: int, extra: Mapping[str, Strings]) -> bytes:
        """The first words stand under one another, and each matched token is in brackets."""
        line, starts = self._line, self._line.text.spans[:, 0]
        tokens = np.sort(self._token_of[matches])
        is_new = np.diff(tokens, prepend=-1) > 0  # two words may share a token
        first, last = tokens[:, 0], tokens[:, -1]
        margin = line.edges[first] + 3 * width // 2 - 2 * is_new.sum(1)
        left, right = self._reach(matches, width, margin)

        parts: list[Strings | str] = []
        done = starts[left]
        for token, new in zip(tokens.T, is_new.T, strict=True):
            word = only(new, line.between(starts[token], line.ends[token]))
            parts += line.between(done, starts[token]), pick(new, "", "["), word, pick(new, "", "]")
            done = line.ends[token]
        parts += (
            line.between(line.ends[last], line.ends[right]),
            spaces(margin - line.right_edges[right]),
        )
        document, sentence, start, end = self._sources(matches).values()
        parts += "  ", shown(document)[0], ":", shown(sentence)[0], ":", start, "-", end
        parts += (part for column in extra.values() for part in ("  ", shown(column)[0]))
        indent = spaces(width - (line.edges[first] - line.edges[left]))
        return paste(indent, *parts, "\n").data.tobytes()

    def _reach(self, matches: Ints, width: int, margin: Ints) -> tuple[Ints, Ints]:
        """The first token within `width` cells of each match, and the last before `margin`."""
        line, sentence = self._line, self._sentence_of[matches[:, 0]]
        first, last = self._token_of[matches.min(1)], self._token_of[matches.max(1)]
        left = line.edges.searchsorted(line.edges[first] - width)
        right = line.right_edges.searchsorted(margin, "right") - 1
        return left.clip(self._sentences[sentence], first), right.clip(
            last, self._sentences[sentence + 1] - 1
        )

    def _sources(self, matches: Ints) -> Columns:
        origins, sentence = self._origins, self._sentence_of[matches[:, 0]]
        return {
            "doc_id": origins.ids.take(origins.document[sentence]),
            "sent_id": origins.sentence_ids.take(sentence),
            "start": Strings.numbers(self._offsets[matches.min(1), 0]),
            "end": Strings.numbers(self._offsets[matches.max(1), 1]),
        }
