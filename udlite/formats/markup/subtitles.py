"""SubRip and WebVTT. A sentence may run through several cues."""

import html
import re
from collections.abc import Iterator

from udlite.document.batch import Passage
from udlite.document.markup import END_TIME, SPEAKER, START_TIME
from udlite.formats.markup.prose import PARAGRAPH, SPACE, Prose, line_at, whole_text
from udlite.formats.source import Source

LONG_PAUSE = 2000  # milliseconds between two cues that end a paragraph

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)[.,](\d{1,3})"
# With the cue's name above it: a number, or any line that follows an empty one.
_TIMING = re.compile(
    rf"^(?:[ \t\ufeff]*+\d++[ \t]*+\n|[ \t]*+\n(?!.*-->)[ \t]*+\S.*+\n)?"
    rf"[ \t]*+{_TIME}[ \t]*+-->[ \t]*+{_TIME}.*",
    re.MULTILINE,
)
_BROKEN_TIMING = re.compile(
    r"\d[ \t]*+-->|-->[ \t]*+\d|\d:\d\d[.,]\d++[ \t]*+[-–—>]++[ \t]*+\d++:\d"
)
_OTHER_BLOCK = re.compile(r"^[ \t]*+\n(?:NOTE|STYLE|REGION|\ufeff?WEBVTT)(?!\S)", re.MULTILINE)
_MARKUP = re.compile(
    r"<v(?:\.[^\s<>]*+)?[ \t]++(?P<voice>[^<>\n]*+)>|(?P<unvoiced></v>)"
    r"|(?P<turn>(?:(?<=\n)|(?<=<i>))[ \t]*+[-–—](?![-\d]))"  # a dash opens a new speaker's line
    r"|<rt>[^<]*+|</?(?:[biucv]|ruby|rt|lang|font)(?:[ .][^<>\n]*+)?>|<[\d:.]++>|\{\\[^{}\n]*+\}"
    r"|(?P<entity>&#?\w{1,32};)",
    re.IGNORECASE,
)
_MAY_BE_MARKUP = re.compile(r"[<{&]|\n[ \t]*+[-–—]")


def read(source: Source) -> Iterator[Passage]:
    text = whole_text(source).replace("\r\n", " \n").replace("\r", "\n")  # at the same length
    prose, cues, last_end = Prose(source), list(_TIMING.finditer(text)), 0
    starts = [*(cue.start() for cue in cues), len(text)]
    is_webvtt = text.lstrip().startswith("WEBVTT")
    _check_cues(source, text, 0, starts[0])
    if not is_webvtt and (stray := re.search(r"\S", text[: starts[0]])):
        cause = "expected a cue's number, and then times as in 00:00:01,000 --> 00:00:02,000"
        raise source.error(line_at(text, stray.start()), cause)
    for cue, stop in zip(cues, starts[1:], strict=True):
        parts = cue.groups("0")
        (start, start_time), (end, end_time) = _time(*parts[:4]), _time(*parts[4:])
        if is_webvtt and (other := _OTHER_BLOCK.search(text, cue.end(), stop)):
            stop = other.start()
        _check_cues(source, text, cue.end(), stop)
        prose.gap(PARAGRAPH if start - last_end >= LONG_PAUSE else SPACE)
        prose.note({START_TIME: start_time, END_TIME: end_time})
        _add_cue(prose, text, cue.end(), stop)
        last_end = end
    yield from prose.finish()


def _check_cues(source: Source, text: str, start: int, stop: int) -> None:
    if text.find(">", start, stop) >= 0 and (broken := _BROKEN_TIMING.search(text, start, stop)):
        cause = "malformed times; write them as in 00:00:01,000 --> 00:00:02,000"
        raise source.error(line_at(text, broken.start()), cause)


def _time(hours: str, minutes: str, seconds: str, fraction: str) -> tuple[int, str]:
    """In milliseconds, and in one spelling for both formats."""
    whole = 3600 * int(hours) + 60 * int(minutes) + int(seconds)
    spelling = f"{hours:0>2}:{minutes:0>2}:{seconds:0>2}.{fraction:0<3}"
    return 1000 * whole + int(spelling[-3:]), spelling


def _add_cue(prose: Prose, text: str, at: int, stop: int) -> None:
    before, voice = prose.notes.get(SPEAKER), None

    def add(end: int, spelling: str | None = None) -> None:
        nonlocal before
        words = spelling or text[at:end]
        if voice != before and words.strip():
            prose.gap(PARAGRAPH)
            prose.note({SPEAKER: voice})
            before = voice
        prose.add(words, at, end)

    for tag in _MARKUP.finditer(text, at, stop) if _MAY_BE_MARKUP.search(text, at, stop) else ():
        add(tag.start())
        at = tag.start()
        match tag.lastgroup:
            case "entity":
                add(tag.end(), html.unescape(tag[0]))
            case "turn":
                prose.gap(PARAGRAPH)
            case "voice" | "unvoiced":
                voice = tag["voice"] and html.unescape(tag["voice"])
        at = tag.end()
    add(stop)
