"""SubRip and WebVTT. A sentence may run through several cues.

Cues are short and many, so one search splits the whole file into words and the marks between them.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, count, pairwise

import numpy as np

from udlite.document.batch import Passage
from udlite.document.markup import SPEAKER, Cues
from udlite.formats.markup.prose import BLANK, PARAGRAPH, Prose, line_at, whole_text
from udlite.formats.markup.speech import Voices, drop_repeats, speakers, take_labels
from udlite.formats.source import Source
from udlite.kernels.arrays import Ints, bounds_of, spans_of
from udlite.text.unicode import code_points

LONG_PAUSE = 2000  # milliseconds between two cues that end a paragraph
STRETCH = 1 << 11  # pieces at a time, to stay in the cache

_EXAMPLE = "as in 00:00:01,000 --> 00:00:02,000"
# The milliseconds that each character of `01:02:03.400` counts.
_PLACES = np.array([36_000_000, 3_600_000, 0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1])

_BLANKS = r"[ \t\ufeff\u200e\u200f]*+"
_TIME = r"(?:\d\d?:)?\d\d?:\d\d?[.,]\d{1,3}"
_TIMES = rf"{_BLANKS}({_TIME})[ \t]*+-->[ \t]*+({_TIME})\d*+(?:[ \t]++[\w-]++:\S++)*+[ \t]*+"
# An arrow after any clock, two clocks with anything between them, or any clock under a number.
_BROKEN_TIMES = (
    rf"{_BLANKS}(?=[-\d])(?:-?\d++:.{{0,20}}-->|[\d:]{{5,}}+[.,]\d++[ \t]*+[-–—>]++[ \t]*+\d++:"
    r"|\d\d?(?:[:：.] ?\d\d?){1,2}[.,:]\d{3}\b(?:&gt;|[^\w\n]){0,12}+\d\d?[:：.]"
    r"|\d++[ \t]*+\n\d\d:\d\d:)"
)
_NUMBER = rf"{_BLANKS}\d++[ \t]*+\n"
_NAME = rf"{_BLANKS}\n[ \t]*+(?![\d:.,]++[ \t]*+-->)\S.*+\n"  # any line after an empty one
# A dash or two arrows open a new speaker's line.
_TURN = (
    r"(?:<[^<>\n]*+>|\{\\[^{}\n]*+\}|&lrm;|&rlm;|[ \t\u200e\u200f\u202a\u202b]){0,9}+"
    r"(?:[-‐–—](?![-\d])|>>++|&gt;&gt;)"
)
_VOICE = r"v(?:\.[^\s<>]*+)?[ \t]"
_VOICE_TAG = re.compile(rf"<(?i:{_VOICE}([^<>\n]*+)|/v)>")
# Each starts with a plain character, which makes the search several times as fast.
_STYLES = (
    rf"<(?i:{_VOICE}[^<>\n]*+>|rt>[^<\n]*+|[\d:.]++>|br ?/?>"
    r"|/?(?:[biuscv]|ruby|rt|lang|font|span)(?:[ .][^<>\n]*+)?>)"
    r"|\{(?:\\[^{}\n]*+|/?[biu]|[yY]:[biu])\}|\\[Nh]|&#?\w{1,32};"
)


def _marks(is_webvtt: bool) -> str:
    """Its groups are the whole mark, a cue's two times, and malformed times."""
    name = f"(?:{_NUMBER}|{_NAME})?" if is_webvtt else f"(?:{_NUMBER})?"
    marks = rf"\n(?:{name}{_TIMES}|({_BROKEN_TIMES})|{_TURN})|{_STYLES}"
    if is_webvtt:  # other blocks reach up to the next cue
        marks += r"|\n[ \t]*+\n(?:NOTE|STYLE|REGION|\ufeff?WEBVTT)(?!\S)"
        marks += rf".*+(?:\n(?!{name}{_BLANKS}{_TIME}[ \t]*+-->|{_BROKEN_TIMES}).*+)*+"
    return f"({marks})"


def read(source: Source) -> Iterator[Passage]:
    # Line ends become alike, and keep their length.
    text = whole_text(source).replace("\r\r\n", "  \n").replace("\r\n", " \n").replace("\r", "\n")
    is_webvtt = text.lstrip().startswith("WEBVTT")
    parts = re.split(_marks(is_webvtt), f"\n{text}")
    words, marks, start_times, end_times, broken = (parts[group::5] for group in range(5))
    pieces = _in_turns(words, marks)
    bounds = bounds_of(np.fromiter(map(len, pieces), np.int64)) - 1
    for mark in compress(count(), broken):
        line = line_at(text, bounds[2 * mark + 2])
        raise source.error(line, f"malformed times; write them {_EXAMPLE}")
    timings = list(compress(count(1, 2), start_times))  # among the pieces
    first = timings[0] if timings else len(pieces)
    if not is_webvtt and (stray := re.search(r"\S", text[: max(bounds[first], 0)])):
        cause = f"expected a cue's number, and then times {_EXAMPLE}"
        raise source.error(line_at(text, stray.start()), cause)

    cues = Cues(bounds[timings], _in_full(start_times), _in_full(end_times))
    pieces[1::2] = ["" if start_times[at] else _spell(mark) for at, mark in enumerate(marks)]
    pauses = _milliseconds(cues.start_times[1:]) - _milliseconds(cues.end_times[:-1])
    for cue in (pauses >= LONG_PAUSE).nonzero()[0].tolist():
        pieces[timings[cue + 1]] = PARAGRAPH
    drop_repeats(pieces, timings)
    voices = _voices(marks) if _VOICE_TAG.search(text) else take_labels(pieces, timings)
    changes = speakers(pieces, timings, voices)

    prose, spans = Prose(source, cues), spans_of(bounds)
    stretches = range(first, len(pieces), STRETCH)
    for start, stop in pairwise(sorted({*changes, *stretches, len(pieces)})):
        if start in stretches:
            yield from prose.take()
        if start in changes:
            prose.gap(PARAGRAPH)
            prose.note({SPEAKER: changes[start]})
        prose.extend(pieces[start:stop], spans[start:stop])
    yield from prose.finish()


def _in_turns(words: list[str], marks: list[str]) -> list[str]:
    pieces = words + marks
    pieces[::2], pieces[1::2] = words, marks
    return pieces


@lru_cache(256)
def _spell(mark: str) -> str:
    """What a reader sees of it."""
    if mark.startswith("&"):
        return html.unescape(mark)
    if mark.lower().startswith(("<br", "\\")):
        return BLANK
    return PARAGRAPH if re.fullmatch(f"\n{_TURN}", mark) else ""


def _in_full(times: list[str | None]) -> list[str]:
    """`00:02:03.400` for `2:03,4`."""
    given = " ".join(filter(None, times)).replace(",", ".").split()
    return [time if len(time) == len(_PLACES) else _padded(time) for time in given]


def _padded(time: str) -> str:
    if len(time) == 9 and time[2:6:3] == ":.":  # WebVTT's usual short form
        return f"00:{time}"
    clock, fraction = time.split(".")
    return "{:0>2}:{:0>2}:{:0>2}.{:0<3}".format(*f"0:{clock}".split(":")[-3:], fraction)


def _milliseconds(times: list[str]) -> Ints:
    digits = code_points("".join(times)).reshape(-1, len(_PLACES)) - ord("0")
    return digits @ _PLACES


def _voices(marks: list[str]) -> Voices:
    tags = ((at, tag) for at, mark in enumerate(marks) for tag in _VOICE_TAG.finditer(mark))
    return {2 * at + 1: html.unescape(tag[1] or "").strip() or None for at, tag in tags}
