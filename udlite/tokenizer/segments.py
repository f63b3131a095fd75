"""Turn labelled pieces into tokens and sentences that keep every character of the text."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.document.spacing import ESCAPES
from udlite.kernels.arrays import Array, Bytes, Ints, record
from udlite.kernels.workspace import Workspace, copied, empty, entry, zeros
from udlite.text.hashing import mix_bytes, number_keys
from udlite.text.strings import NEWLINE, Strings, as_array, copy_bytes
from udlite.text.unicode import is_invisible, is_space
from udlite.tokenizer.pieces import PARAGRAPH, SPACE, Pieces
from udlite.tokenizer.rules import INSIDE, SENTENCE

# A token whose MISC is not one of _USUAL. These are places in the text's bytes.
_SPACING = record(token="i8", before="i8", start="i8", end="i8", after="i8", has_gaps="?")
_USUAL = "SpaceAfter=No", "_"
_USUAL_CELLS = Strings.of(_USUAL)
_CODES = {character: f"\\{code}" for code, character in ESCAPES.items()}
_TEXT, _BLANK = as_array(b"# text = "), ord(" ")


class Segments(NamedTuple):
    """Tokens, before the multi-word ones are split."""

    form: Strings
    misc: Strings
    offsets: Ints  # (tokens, 2) code points within the passage
    pieces: Ints  # (tokens,) the last piece of each
    bounds: Ints  # of the sentences
    comments: Strings  # `# text` of each sentence
    breaks: Ints  # line breaks before each sentence
    cuts: Ints  # passage i has sentences cuts[i]:cuts[i + 1]


class _Raw(NamedTuple):
    text: Bytes  # the comments, in which the forms lie too
    forms: Ints
    cells: Ints  # of each token: a place in _USUAL, or past that in `spacings`
    spacings: Array
    offsets: Ints
    pieces: Ints
    bounds: Ints
    comments: Ints
    breaks: Ints
    cuts: Ints


def segment(pieces: Pieces, labels: Array) -> Segments:
    """The last piece of each paragraph and passage must be labelled as a sentence end."""
    raw, cells = _segment(pieces, labels), _USUAL_CELLS
    if len(raw.spacings):
        data = pieces.data.data
        texts = (
            [str(part, "utf-8") for part in (data[a:b], data[c:d], data[b : c if has_gaps else b])]
            for _, a, b, c, d, has_gaps in raw.spacings.tolist()
        )
        cells = Strings.of([*_USUAL, *(spacing_marks(*parts) for parts in texts)])
    form, comments = Strings(raw.text, raw.forms), Strings(raw.text, raw.comments)
    misc = cells.take(raw.cells)
    return Segments(form, misc, raw.offsets, raw.pieces, raw.bounds, comments, raw.breaks, raw.cuts)


def spacing_marks(before: str, after: str, token: str = "") -> str:
    marks = [
        before and f"SpacesBefore={_escape(before)}",
        "SpaceAfter=No" if not after else f"SpacesAfter={_escape(after)}" if after != " " else "",
        token and f"SpacesInToken={_escape(token)}",
    ]
    return "|".join(filter(None, marks)) or "_"


def _escape(text: str) -> str:
    written, is_escaped = [], True
    for character in text:
        # An accent would merge with the last letter of an escape before it.
        is_accent = is_escaped and unicodedata.combining(character) > 0
        is_escaped = is_accent or _needs_escape(character)
        written.append(_escape_character(character) if is_escaped else character)
    return "".join(written)


@lru_cache(1024)
def _needs_escape(character: str) -> bool:
    return character in _CODES or is_space(character) or is_invisible(character)


def _escape_character(character: str) -> str:
    code = ord(character)
    return _CODES.get(character) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}")


@entry
def _segment(work: Workspace, pieces: Pieces, labels: Array) -> _Raw:
    (data, limits, rows, piece_bounds), room = pieces, len(labels) + 1
    text = empty(work, len(data) + room * (len(_TEXT) + 1), np.uint8)
    forms, offsets = empty(work, (room, 2), np.int64), empty(work, (room, 2), np.int64)
    cells, lasts = empty(work, room, np.int64), empty(work, room, np.int64)
    bounds, breaks = empty(work, room, np.int64), empty(work, room, np.int64)
    comments, cuts = empty(work, (room, 2), np.int64), zeros(work, len(limits), np.int64)
    spacings, keys = empty(work, room, _SPACING), empty(work, room, np.int64)
    token = sentence = at = n_odd = bounds[0] = 0
    for passage in range(len(limits) - 1):
        done, first, stop = limits[passage], piece_bounds[passage], piece_bounds[passage + 1]
        has_gaps = False
        for piece in range(first, stop):
            own = rows[piece]
            if piece == first:
                if token == bounds[sentence]:
                    comments[sentence, 0], breaks[sentence] = at, own.breaks
                    at = copy_bytes(_TEXT, 0, len(_TEXT), text, at)
                forms[token, 0] = at
            at = forms[token, 1] = copy_bytes(data, own.start, own.end, text, at)
            following = rows[piece + 1].start if piece + 1 < stop else limits[passage + 1]
            # The gap stops at the blank line, so that a paragraph is complete once that is typed.
            if own.gap == PARAGRAPH and piece + 1 < stop:
                following = own.close
            is_spaced = following > own.end
            is_unusual = is_spaced and (following > own.end + 1 or data[own.end] != _BLANK)
            text[at] = NEWLINE if labels[piece].ends == SENTENCE else _BLANK
            shows_gap = own.gap >= SPACE or (is_spaced and labels[piece].ends != INSIDE)
            at += shows_gap or labels[piece].ends == SENTENCE
            if labels[piece].ends == INSIDE:
                has_gaps |= is_unusual
                continue
            start = rows[first].start
            offsets[token, 0], offsets[token, 1] = rows[first].first, own.last
            cells[token], lasts[token] = is_spaced, piece
            if is_unusual or has_gaps or done < start:
                odd = spacings[n_odd]
                odd.token, odd.has_gaps = token, has_gaps
                odd.before, odd.start, odd.end, odd.after = done, start, own.end, following
                key = mix_bytes(0, data, done, own.end if has_gaps else start)
                keys[n_odd] = mix_bytes(key, data, own.end, following)
                n_odd += 1
            token, first, done, has_gaps = token + 1, piece + 1, following, False
            if labels[piece].ends == SENTENCE:
                comments[sentence, 1] = at
                sentence += 1
                bounds[sentence] = token
        cuts[passage + 1] = sentence

    numbers, firsts = number_keys(work, keys[:n_odd])
    for n in range(n_odd):
        cells[spacings[n].token] = len(_USUAL) + numbers[n]
    for n in range(len(firsts)):
        spacings[n] = spacings[firsts[n]]
    return copied(
        _Raw(
            text[:at],
            forms[:token],
            cells[:token],
            spacings[: len(firsts)],
            offsets[:token],
            lasts[:token],
            bounds[: sentence + 1],
            comments[:sentence],
            breaks[:sentence],
            cuts,
        )
    )
