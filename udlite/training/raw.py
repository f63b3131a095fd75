"""Raw text to learn from: its lines or paragraphs, and a fair sample of those."""

import heapq
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from udlite import formats
from udlite.document.batch import Passage
from udlite.files import PathLike
from udlite.formats.folders import find_files
from udlite.formats.outline import plain_sentences
from udlite.text.unicode import compose

BLOCK, LONGEST_UNIT = 1 << 16, 5_000  # characters
_BLANK_LINE = re.compile(r"\n\s*\n")


class Unit(NamedTuple):
    """Some text after which a sentence ends."""

    text: str
    is_line: bool  # so it is likely to be one sentence


Text = PathLike | Sequence[PathLike] | Sequence[Unit]


def read_text(text: Text, most_characters: int) -> list[Unit]:
    """A sample of some files and folders."""
    given = [text] if isinstance(text, str | os.PathLike) else list(text)
    paths = find_files([item for item in given if not isinstance(item, Unit)])
    read = (unit for path in paths for unit in units_of(formats.read(path)))
    units = chain((item for item in given if isinstance(item, Unit)), read)
    return Sample(most_characters, units).units()


def units_of(items: Iterable[formats.Item]) -> Iterator[Unit]:
    held = ""
    for item in items:
        if isinstance(item, Passage):
            held += item.text
            while len(held) > BLOCK:
                cut = held.rfind("\n\n", BLOCK // 2, BLOCK) + 1 or held.rfind("\n", 0, BLOCK) + 1
                yield from _units(held[: cut or BLOCK], item.lines)
                held = held[cut or BLOCK :]
            if item.closes:
                yield from _units(held, item.lines)
                held = ""
        elif item is not None:
            yield from (Unit(text, True) for text in plain_sentences(item).tolist())


def _units(block: str, has_lines: bool) -> Iterator[Unit]:
    paragraphs = [part.splitlines() for part in _BLANK_LINE.split(compose(block))]
    if has_lines or _is_line_by_line(paragraphs):
        texts, has_lines = [line for lines in paragraphs for line in lines], True
    else:
        texts = [" ".join(lines) for lines in paragraphs]
    for text in filter(None, (" ".join(text.split()) for text in texts)):
        for start in range(0, len(text), LONGEST_UNIT):
            yield Unit(text[start : start + LONGEST_UNIT].strip(), has_lines)


def _is_line_by_line(paragraphs: list[list[str]]) -> bool:
    """Wrapped lines are about equally long, and many begin with a small letter."""
    breaks = [pair for lines in paragraphs for pair in pairwise(lines)]
    if len(breaks) < len(paragraphs):
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    is_even = lengths[len(lengths) // 3] > 0.85 * lengths[len(lengths) * 9 // 10]
    return not is_even and sum(line.lstrip()[:1].islower() for _, line in breaks) < len(breaks) / 4


class Sample:
    """Distinct units from all over a text. Which they are depends only on what they say."""

    def __init__(self, most_characters: int, units: Iterable[Unit] = ()) -> None:
        self._room, self._texts = most_characters, set[str]()
        self._heap: list[tuple[int, Unit]] = []
        self.add(units)

    def add(self, units: Iterable[Unit]) -> None:
        for unit in units:
            if unit.text not in self._texts:
                heapq.heappush(self._heap, (zlib.crc32(unit.text.encode()), unit))
                self._texts.add(unit.text)
                self._room -= len(unit.text)
            while self._room < 0:
                text = heapq.heappop(self._heap)[1].text
                self._texts.remove(text)
                self._room += len(text)

    def units(self) -> list[Unit]:
        """In random order."""
        return [unit for _, unit in sorted(self._heap, reverse=True)]
