"""Who says what in subtitles.

`pieces` are the texts that a reader sees, in order. Each cue opens with one of the `timings`, and
runs to the next. Text is taken out by turning it into spaces, so that the rest keeps its place.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from udlite.document.metadata import one_line

Voices = dict[int, str | None]  # by the piece from which each holds

SAMPLE = 100  # cues, which show the habits of a file
MOST_ROLLED = 4  # lines
_LABEL = re.compile(r"\n(\+?\w[^:\n]{0,60}+):[ \xa0]")
_LINE = re.compile(r"\S[^\n\u2029]*+")


def drop_repeats(pieces: list[str], timings: list[int]) -> None:
    """In rolling captions, as YouTube makes them, a cue first shows the last lines again."""
    sample = list(islice(_repeats(pieces, timings), SAMPLE))
    n_repeats = sum(size > 0 for size, _ in sample)
    if 2 * n_repeats <= len(sample) or not any(size and goes_on for size, goes_on in sample):
        return
    for at, (size, _) in zip(timings, list(_repeats(pieces, timings)), strict=True):
        while size > 0:
            at += 1
            pieces[at], size = _blanked(pieces[at], size), size - len(pieces[at])


def _repeats(pieces: list[str], timings: list[int]) -> Iterator[tuple[int, bool]]:
    """For each cue, how many characters repeat the last lines, and whether more lines follow."""
    earlier: list[list[str]] = []
    for timing, stop in pairwise([*timings, len(pieces)]):
        found = list(_LINE.finditer("".join(pieces[timing + 1 : stop])))
        lines = [line[0].split() for line in found]
        count = next((n for n in range(len(earlier), 0, -1) if lines[:n] == earlier[-n:]), 0)
        yield count and found[count - 1].end(), count < len(lines)
        earlier = lines[-MOST_ROLLED:] or earlier


def take_labels(pieces: list[str], timings: list[int]) -> Voices:
    """If nearly every cue opens with one of a few names, as Zoom's do, those are the speakers."""
    sample = _labels(pieces, timings[:SAMPLE])
    is_usual = len(sample) >= 0.8 * min(len(timings), SAMPLE)
    if not is_usual or len(set(sample.values())) > 0.7 * len(sample):
        return {}
    labels = _labels(pieces, timings)
    uses = Counter(labels.values())
    voices: Voices = {}
    for timing, name in labels.items():
        if uses[name] > 1 or name.count(" ") < 2 or name.istitle():  # or it may be speech
            piece, voices[timing] = pieces[timing + 1], name
            pieces[timing + 1] = _blanked(piece, piece.index(":") + 1)
    return voices


def _labels(pieces: list[str], timings: list[int]) -> dict[int, str]:
    return {at: one_line(label[1]) for at in timings if (label := _LABEL.match(pieces[at + 1]))}


def speakers(pieces: list[str], timings: list[int], voices: Voices) -> Voices:
    """The pieces in which another voice starts to speak. A cue starts with none."""
    if not voices or not timings:
        return {}
    voices = dict.fromkeys(timings) | voices
    changes: Voices = {}
    voice = speaker = None
    for at in range(timings[0], len(pieces)):
        voice = voices.get(at, voice)
        if voice != speaker and pieces[at].strip():
            changes[at] = speaker = voice
    return changes


def _blanked(piece: str, size: int) -> str:
    return piece[size:].rjust(len(piece))
