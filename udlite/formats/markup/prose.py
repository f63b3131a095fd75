"""Gather the pieces of text that a parser finds into passages, spaced as a reader sees them."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from udlite.document.batch import Opens, Passage
from udlite.document.markup import PAGE, SPEAKER, Cues, Markup
from udlite.document.metadata import clean_metadata, write_comments
from udlite.formats.source import Source
from udlite.kernels.arrays import Bools, Codes, Ints, bounds_of
from udlite.text.unicode import code_points, is_unspaced, to_text

# Gaps. Of those that touch, the last in this order wins. UNSEEN guides only the layout. WRAP ends
# a line in the file or in print. GLUE joins the parts of a broken word.
_GAPS = UNSEEN, BLANK, WRAP, SPACE, GLUE, PARAGRAPH = tuple("\u200e \n\ufffe\uffff\u2029")
_ALIKE = {UNSEEN: "\xad\u200f\u202a\u202b\u202c", BLANK: "\t\f", WRAP: "\r"}
_WIDTHS, _SPELLINGS = np.array([0, 0, 1, 1, 1, 0, 2]), code_points("      \n")  # by strength
_STRENGTHS = np.zeros(0x10001, np.int8)  # by code point, up to the first that is past all gaps
for _strength, _gap in enumerate(_GAPS, 1):
    _STRENGTHS[code_points(_gap + _ALIKE.get(_gap, ""))] = _strength
_HYPHENS, _BREAK_MARKS = "-\u2010", "\xad¬⸗"

Notes = dict[str, str | None]


class Prose:
    """The documents of one file, one after another."""

    def __init__(self, source: Source, cues: Cues | None = None) -> None:
        # These two count until the document's first text is taken.
        self.id: str | None = source.id
        self.metadata: list[tuple[str, str]] = []
        self.notes: Notes = {}
        self.has_text = False  # in any document
        self._source, self._cues = source, cues
        self._ready: list[Passage] = []
        self._opened: Passage | None = None  # the document's first part
        self._reached = 0  # in the file
        self._before = BLANK  # the last character that was taken
        self._texts: list[str] = []
        self._places: list[int] = []  # a start and an end for each text
        self._notes = {0: self.notes}  # by the number of the first text under each

    def add(self, text: str, start: int, end: int) -> None:
        """If the file spells the text at another length, each character stands for all of that."""
        self._texts.append(text)
        self._places += start, end

    def extend(self, texts: list[str], spans: Ints) -> None:
        """`add` for many."""
        self._texts += texts
        self._places += spans.ravel().tolist()

    def gap(self, gap: str) -> None:
        self._texts.append(gap)
        self._places += 0, 0

    def rejoin(self, following: str) -> None:
        """At a printed line's end: make a hyphenated word whole, before its rest is added."""
        if (at := self._last_hyphen()) is None:
            return
        text = self._texts[at].rstrip()
        earlier = (self._texts[number] for number in reversed(range(at)))
        before = text[:-1] or next(filter(None, earlier), self._before)
        if not before[-1].isalpha():
            return
        if text[-1] in _BREAK_MARKS or following.islower():
            self._texts[at] = text[:-1]
            self._places[2 * at + 1] = self._places[2 * at] + len(text) - 1
        self.gap(GLUE)

    def _last_hyphen(self) -> int | None:
        """The number of the last text, if it ends with a hyphen and only a line end follows."""
        for at in reversed(range(len(self._texts))):
            if text := self._texts[at].rstrip(f" \t\r\n{GLUE}"):
                return at if text[-1] in _HYPHENS + _BREAK_MARKS else None
        return None

    def note(self, notes: Notes) -> None:
        """For the text from here on. None ends a note."""
        self.notes = self.notes | notes
        self._notes[len(self._texts)] = self.notes

    def begin(self, id: str | None, metadata: Iterable[tuple[str, str]]) -> None:
        """The next document, once `close` has ended the last."""
        self.id, self.metadata = id, list(metadata)
        self.note(dict.fromkeys(self.notes))

    def close(self, even_empty: bool = False) -> bool:
        """End the document, and say whether there was one."""
        self._flush(closes=True, even_empty=even_empty)
        opened, self._opened = self._opened, None
        return opened is not None

    def take(self) -> list[Passage]:
        """All that has come since the last call."""
        if self._last_hyphen() is None:  # or it may yet have to go
            self._flush(closes=False)
        ready, self._ready = self._ready, []
        return ready

    def finish(self, has_documents: bool = False) -> list[Passage]:
        self.close(even_empty=not has_documents)
        if not self.has_text:
            self._source.warn(1, "the markup holds no text to parse")
        return self._ready

    def _flush(self, closes: bool, even_empty: bool = False) -> None:
        self.gap(SPACE if closes else "")
        codes, own, own_ends, note_starts = self._characters()
        notes = [_comments(each.get(PAGE), each.get(SPEAKER)) for each in self._notes.values()]
        strengths = _STRENGTHS.take(codes, mode="clip")
        is_gap = strengths > 0
        counts = (~is_gap).astype(np.int64)  # how often each character is written
        firsts = (is_gap & np.diff(is_gap, prepend=False)).nonzero()[0]  # of each run of gaps
        runs = np.maximum.reduceat(strengths, firsts)
        counts[firsts], codes[firsts] = _WIDTHS[runs], _SPELLINGS[runs]
        if not self._cues:  # whose lines end between phrases
            counts[self._needless_wraps(codes, is_gap, firsts[runs == _STRENGTHS[ord(WRAP)]])] = 0
        self._texts, self._places, self._notes = [], [], {0: self.notes}
        if len(codes) and strengths[-1]:
            counts[firsts[-1]] = closes and bool(self._opened or firsts[-1])
            codes[firsts[-1]] = ord("\n")
            self.gap(_GAPS[runs[-1] - 1])  # it may go on
        if len(codes) and strengths[0] and not self._opened:
            counts[0] = 0

        kept = np.arange(len(codes)).repeat(counts)
        self.has_text |= len(kept) > 0
        self._before = chr(codes[kept[-1]]) if len(kept) else self._before
        if not (len(kept) or even_empty or (closes and self._opened)):
            return
        if self._opened:
            passage = self._opened._replace(opens=Opens.SENTENCE)
        else:
            passage = self._opened = Passage("", self.id, metadata=clean_metadata(self.metadata))
        note_starts = kept.searchsorted(note_starts)
        markup = Markup(own.take(kept), own_ends.take(kept), note_starts, notes, self._cues)
        self._ready.append(
            passage._replace(text=to_text(codes[kept]), closes=closes, markup=markup)
        )

    def _needless_wraps(self, codes: Codes, is_gap: Bools, wraps: Ints) -> Ints:
        """Chinese and Japanese lines may end anywhere, and have no space in that place."""
        wraps = wraps[is_unspaced(np.where(wraps, codes[wraps - 1], ord(self._before)))]
        if not len(wraps):
            return wraps
        letters = np.append((~is_gap).nonzero()[0], len(codes) - 1)
        return wraps[is_unspaced(codes[letters[letters.searchsorted(wraps)]])]

    def _characters(self) -> tuple[Codes, Ints, Ints, Ints]:
        """With where each starts and ends in the file, and where the notes change."""
        lengths = np.fromiter(map(len, self._texts), np.int64, len(self._texts))
        starts, ends = np.fromiter(self._places, np.int64).reshape(-1, 2).T
        bounds, is_literal = bounds_of(lengths), ends - starts == lengths
        steps = is_literal.repeat(lengths)
        own = (starts - bounds[:-1] * is_literal).repeat(lengths) + np.arange(bounds[-1]) * steps
        own_ends = np.where(steps, own + 1, ends.repeat(lengths))
        # A gap stands where the character before it does.
        own = np.maximum.accumulate(own).clip(self._reached)
        self._reached = own.max(initial=self._reached)
        return code_points("".join(self._texts)), own, own_ends, bounds[list(self._notes)]


@lru_cache(64)
def _comments(page: str | None, speaker: str | None) -> str:
    return write_comments({PAGE: page, SPEAKER: speaker})


def character_numbers(data: bytes, first: int = 0) -> "memoryview[int]":
    """For each place in some UTF-8, `first` and the number of characters before it."""
    counts: Ints = bounds_of(np.frombuffer(data, np.uint8) >> 6 != 0b10)
    return (counts + first).data


def whole_text(source: Source) -> str:
    """For the parsers that take no stream."""
    chunks, size = [], 0
    for chunk in filter(None, source.chunks):
        chunks.append(chunk)
        size += len(chunk)
        source.check_size(1, size, "the file (can it be split?)")
    return "".join(chunks)


def line_at(text: str, place: int) -> int:
    return 1 + sum(text.count(end, 0, place) for end in "\r\n") - text.count("\r\n", 0, place)
