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
from udlite.formats.markup.prose import PARAGRAPH, Prose, line_at, whole_text
from udlite.formats.source import Source
from udlite.kernels.arrays import Ints, bounds_of, spans_of
from udlite.text.unicode import code_points

LONG_PAUSE = 2000  # milliseconds between two cues that end a paragraph
STRETCH = 1 << 11  # pieces at a time, to stay in the cache

_EXAMPLE = "as in 00:00:01,000 --> 00:00:02,000"
# The milliseconds that each character of `01:02:03.400` counts.
_PLACES = np.array([36_000_000, 3_600_000, 0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1])

_TIME = r"(?:\d\d?:)?\d\d?:\d\d?[.,]\d{1,3}"
_ARROW = r"[ \t]*+-->[ \t]*+"
# A cue's name is a number, or any line that follows an empty one.
_NAME = r"[ \t\ufeff]*+(?:\d++[ \t]*+\n|\n[ \t]*+(?![\d:.,]++[ \t]*+-->)\S.*+\n)?[ \t]*+"
_BROKEN_TIMES = r"[ \t]*+(?:-?\d++:.{0,20}-->|[\d:]{5,}+[.,]\d++[ \t]*+[-–—>]++[ \t]*+\d++:)"
_TURN = r"(?:<i>)?[ \t]*+[-–—](?![-\d])"  # a dash opens a new speaker's line
_VOICE = r"v(?:\.[^\s<>]*+)?[ \t]"
# Each starts with a plain character, which makes the search several times as fast.
_MARKS = (
    rf"\n(?:{_NAME}({_TIME}){_ARROW}({_TIME}).*+|({_BROKEN_TIMES})|{_TURN})"
    rf"|<(?i:{_VOICE}[^<>\n]*+>|rt>[^<\n]*+|[\d:.]++>"
    r"|/?(?:[biucv]|ruby|rt|lang|font)(?:[ .][^<>\n]*+)?>)"
    r"|\{\\[^{}\n]*+\}|&#?\w{1,32};"
)
_WEBVTT_BLOCK = (  # up to the next cue
    r"\n[ \t]*+\n(?:NOTE|STYLE|REGION|\ufeff?WEBVTT)(?!\S)"
    rf".*+(?:\n(?!{_NAME}{_TIME}{_ARROW}{_TIME}|{_BROKEN_TIMES}).*+)*+"
)
_VOICE_TAG = re.compile(rf"<(?i:{_VOICE}([^<>\n]*+)|/v)>")


def read(source: Source) -> Iterator[Passage]:
    text = whole_text(source).replace("\r\n", " \n").replace("\r", "\n")  # at the same length
    is_webvtt = text.lstrip().startswith("WEBVTT")
    parts = re.split(f"({_MARKS}|{_WEBVTT_BLOCK})" if is_webvtt else f"({_MARKS})", f"\n{text}")
    words, marks, start_times, end_times, broken = (parts[group::5] for group in range(5))
    pieces = _in_turns(words, marks)
    bounds = bounds_of(np.fromiter(map(len, pieces), np.int64)) - 1
    for mark in compress(count(), broken):
        line = line_at(text, bounds[2 * mark + 2])
        raise source.error(line, f"malformed times; write them {_EXAMPLE}")
    timings = 2 * np.fromiter(compress(count(), start_times), np.int64) + 1  # among the pieces
    first = timings.min(initial=len(pieces))
    if not is_webvtt and (stray := re.search(r"\S", text[: max(bounds[first], 0)])):
        cause = f"expected a cue's number, and then times {_EXAMPLE}"
        raise source.error(line_at(text, stray.start()), cause)

    cues = Cues(bounds[timings], _in_full(start_times), _in_full(end_times))
    pieces[1::2] = ["" if start_times[at] else _spell(mark) for at, mark in enumerate(marks)]
    pauses = _milliseconds(cues.start_times[1:]) - _milliseconds(cues.end_times[:-1])
    for timing in timings[1:][pauses >= LONG_PAUSE].tolist():
        pieces[timing] = PARAGRAPH
    speakers = dict(_speakers(pieces, marks, timings)) if _VOICE_TAG.search(text) else {}

    prose, spans = Prose(source, cues), spans_of(bounds)
    stretches = range(first, len(pieces), STRETCH)
    for start, stop in pairwise(sorted({*speakers, *stretches, len(pieces)})):
        if start in stretches:
            yield from prose.take()
        if start in speakers:
            prose.gap(PARAGRAPH)
            prose.note({SPEAKER: speakers[start]})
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


def _speakers(
    pieces: list[str], marks: list[str], timings: Ints
) -> Iterator[tuple[int, str | None]]:
    """The pieces in which another voice starts to speak. A cue starts with none."""
    voices: dict[int, str | None] = dict.fromkeys(timings.tolist())
    for at, tag in enumerate(map(_VOICE_TAG.match, marks)):
        if tag:
            voices[2 * at + 1] = html.unescape(tag[1] or "").strip() or None
    voice = speaker = None
    for at in range(timings.min(initial=len(pieces)), len(pieces)):
        voice = voices.get(at, voice)
        if voice != speaker and pieces[at].strip():
            yield at, (speaker := voice)
