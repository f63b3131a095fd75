"""SubRip and WebVTT. A sentence may run through several cues."""

import html
import re
from collections.abc import Iterator

import numpy as np

from udlite.document.batch import Passage
from udlite.document.markup import END_TIME, SPEAKER, START_TIME
from udlite.formats.markup.prose import PARAGRAPH, Prose, line_at, whole_text
from udlite.formats.source import Source
from udlite.kernels.arrays import Ints
from udlite.text.unicode import code_points

LONG_PAUSE = 2000  # milliseconds between two cues that end a paragraph
STRETCH = 1 << 16  # characters of the file at a time, to stay in the cache

_EXAMPLE = "as in 00:00:01,000 --> 00:00:02,000"
# The milliseconds that each character of `01:02:03.400` counts.
_PLACES = np.array([36_000_000, 3_600_000, 0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1])
_TIME = r"((?:\d\d?:)?\d\d?:\d\d?[.,]\d{1,3})"
# With the cue's name above it: a number, or any line that follows an empty one.
_TIMING = re.compile(
    r"\n[ \t\ufeff]*+(?:\d++[ \t]*+\n|\n[ \t]*+(?![\d:.,]++[ \t]*+-->)\S.*+\n)?"
    rf"[ \t]*+{_TIME}[ \t]*+-->[ \t]*+{_TIME}.*"
)
_BROKEN_TIMING = re.compile(
    r"\n[ \t]*+(?:-?\d++:.{0,20}-->|[\d:]{5,}+[.,]\d++[ \t]*+[-–—>]++[ \t]*+\d++:)"
)
_OTHER_BLOCK = re.compile(r"\n[ \t]*+\n(?:NOTE|STYLE|REGION|\ufeff?WEBVTT)(?!\S)")
# Each branch starts with a plain character, which makes the search several times as fast.
_MARKUP = re.compile(
    r"<(?i:v(?:\.[^\s<>]*+)?[ \t]++(?P<voice>[^<>\n]*+)>|(?P<unvoiced>/v>)|rt>[^<]*+|[\d:.]++>"
    r"|/?(?:[biucv]|ruby|rt|lang|font)(?:[ .][^<>\n]*+)?>)"
    r"|\{\\[^{}\n]*+\}|&(?P<entity>#?\w{1,32};)"
    r"|\n(?:<i>)?[ \t]*+(?P<turn>[-–—])(?![-\d])"  # a dash opens a new speaker's line
)


def read(source: Source) -> Iterator[Passage]:
    text = whole_text(source).replace("\r\n", " \n").replace("\r", "\n")  # at the same length
    # With a line end put in front, a match starts where its first line does in the text.
    prose, places, groups = Prose(source), list[int](), list[str]()
    for cue in _TIMING.finditer(f"\n{text}"):  # kept matches would keep the garbage collector busy
        places += cue.span()
        groups += cue.groups()
    starts = [*places[::2], len(text)]
    is_webvtt = text.lstrip().startswith("WEBVTT")
    has_others = is_webvtt and _OTHER_BLOCK.search(text)
    _check_times(source, text, 0, starts[0])
    if not is_webvtt and (stray := re.search(r"\S", text[: starts[0]])):
        cause = f"expected a cue's number, and then times {_EXAMPLE}"
        raise source.error(line_at(text, stray.start()), cause)
    given = " ".join(groups).replace(",", ".").split()
    times = [time if len(time) == len(_PLACES) else _in_full(time) for time in given]
    pauses = np.diff(_milliseconds(times), prepend=0)[::2] >= LONG_PAUSE
    taken = 0
    for after, stop, start_time, end_time, follows_pause in zip(
        places[1::2], starts[1:], times[::2], times[1::2], pauses.tolist(), strict=True
    ):
        start = after - 1
        if has_others and (other := _OTHER_BLOCK.search(text, start, stop)):
            stop = other.start()
        if follows_pause:
            prose.gap(PARAGRAPH)
        prose.note({START_TIME: start_time, END_TIME: end_time})
        if ":" in (words := text[start:stop]):
            _check_times(source, text, start, stop)
        if _MARKUP.search(words) or prose.notes.get(SPEAKER):
            _add_cue(prose, text, start, stop)
        else:
            prose.add(words, start, stop)
        if stop - taken > STRETCH:
            yield from prose.take()
            taken = stop
    yield from prose.finish()


def _check_times(source: Source, text: str, start: int, stop: int) -> None:
    if broken := _BROKEN_TIMING.search(text, start, stop):
        raise source.error(line_at(text, broken.end()), f"malformed times; write them {_EXAMPLE}")


def _in_full(time: str) -> str:
    """`00:02:03.400` for `2:03.4`."""
    clock, fraction = time.split(".")
    return "{:0>2}:{:0>2}:{:0>2}.{:0<3}".format(*f"0:{clock}".split(":")[-3:], fraction)


def _milliseconds(times: list[str]) -> Ints:
    digits = code_points("".join(times)).reshape(-1, len(_PLACES)) - ord("0")
    return digits @ _PLACES


def _add_cue(prose: Prose, text: str, at: int, stop: int) -> None:
    voice = None
    for tag in _MARKUP.finditer(text, at, stop):
        start, end = tag.span()
        _say(prose, voice, text[at:start], at, start)
        at = end
        match tag.lastgroup:
            case None:
                pass
            case "entity":
                _say(prose, voice, html.unescape(tag[0]), start, end)
            case "turn":
                prose.gap(PARAGRAPH)
            case _:
                voice = tag["voice"] and html.unescape(tag["voice"])
    _say(prose, voice, text[at:stop], at, stop)


def _say(prose: Prose, voice: str | None, words: str, start: int, end: int) -> None:
    if voice != prose.notes.get(SPEAKER) and words.strip():
        prose.gap(PARAGRAPH)
        prose.note({SPEAKER: voice})
    prose.add(words, start, end)
