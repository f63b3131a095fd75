"""Turn labelled pieces into a table that keeps every character of the text."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.document.spacing import ESCAPES, spans_within
from udlite.document.table import Extras, Table
from udlite.kernels.arrays import Bytes, Int8s, Ints, bounds_of, ranges
from udlite.kernels.jit import helper, kernel
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import spell
from udlite.text.strings import Strings, as_array, paste
from udlite.text.unicode import is_invisible, is_space
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.pieces import (
    BREAKS,
    CLOSE,
    END,
    FIRST,
    GAP,
    LAST,
    PARAGRAPH,
    SPACE,
    START,
    Pieces,
)

# A piece's label: what ends with it. SPLIT is added where that token has several words.
INSIDE, TOKEN, SENTENCE = range(3)
SPLIT = 2
N_LABELS = 5

# A token's spans: in the text, then of its usual MISC, then of what surrounds it in `# text`. LINES
# says where a sentence's first start and last end lie among all the tokens' starts and ends.
FORM, BEFORE, AFTER, OFFSETS, TYPED, MISC, LEAD, JOINT, LINES = range(N_SPANS := 9)
_CODES = {character: f"\\{code}" for code, character in ESCAPES.items()}
_USUAL = Strings.of(["SpaceAfter=No", "_"])
_USUAL_SPANS = _USUAL.spans
_JOINTS = as_array(b"# text = \n")
_SPACE_AT, _NEWLINE_AT = len(_JOINTS) - 2, len(_JOINTS) - 1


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


def segment(pieces: Pieces, labels: Int8s) -> Segments:
    """The last piece of each paragraph and passage must be labelled as a sentence end."""
    data, room = pieces.data, len(labels) + 1
    spans = np.empty((N_SPANS, room, 2), np.int64)
    lasts, bounds, breaks, odd = np.zeros((4, room), np.int64)
    cuts = np.zeros(len(pieces.bounds), np.int64)
    count, n_odd = _segment(pieces, labels, spans, lasts, bounds, breaks, cuts, odd)
    bounds = bounds[: cuts[-1] + 1]
    form, before, after = (Strings(data, spans[kind, :count]) for kind in (FORM, BEFORE, AFTER))

    # A plain space, no space, or for the few other tokens a cell of their own.
    misc, odd = Strings(_USUAL.data, spans[MISC, :count]), odd[:n_odd]
    if n_odd:
        texts = Strings(data, spans[TYPED, odd])  # empty unless there is more inside than spaces
        columns = before.take(odd), after.take(odd), texts
        kinds, firsts = distinct(hash_strings(*columns))
        cells = (spacing_marks(*(column.item(n) for column in columns)) for n in firsts.tolist())
        misc = misc.replace(odd, Strings.of(cells).take(kinds))
        if len(spaced := odd[texts.lengths > 0]):
            form = form.replace(spaced, Strings.of(map(_collapse, form.take(spaced).tolist())))

    lead, joint = Strings(_JOINTS, spans[LEAD, :count]), Strings(_JOINTS, spans[JOINT, :count])
    texts = paste(lead, form, joint)
    comments = Strings(texts.data, texts.spans.take(spans[LINES, : cuts[-1]]))
    offsets = spans[OFFSETS, :count]
    return Segments(form, misc, offsets, lasts[:count], bounds, comments, breaks[: cuts[-1]], cuts)


def to_table(segments: Segments, split: Ints, splitter: Splitter) -> Table:
    """Split the tokens at the indices `split` into words."""
    form, misc, offsets = segments.form, segments.misc, segments.offsets
    bounds = segments.bounds
    if len(split):
        tokens = form.take(split)
        spelling = spell(tokens)
        typed = tokens.take(np.unique(spelling.types, return_index=True)[1]).tolist()
        analyses = list(map(splitter.split, typed, spelling.views(lower=True)))
        counts = np.array([len(words) for words in analyses])
        several = counts[spelling.types] > 1
        split, types = split[several], spelling.types[several]
    if not len(split):
        table = Table.of_forms(form, bounds)
        return table._replace(comments=segments.comments, misc=misc, offsets=offsets)

    sizes = np.ones(form.size, np.int64)
    covers = sizes[split] = counts[types]
    starts, tokens_of = bounds_of(sizes), np.arange(form.size).repeat(sizes)
    parts, choices = ranges(starts[split], covers), ranges(bounds_of(counts)[types], covers)
    words = Strings.of(word for words in analyses for word in words).take(choices)

    within = np.array(
        [span for pair in zip(typed, analyses, strict=True) for span in spans_within(*pair)]
    )
    word_offsets = offsets[tokens_of]
    word_offsets[parts] = word_offsets[parts, :1] + within[choices]

    sentence = bounds.searchsorted(split, "right") - 1
    after = starts[split] - starts[bounds[sentence]]
    lines = paste(
        *(Strings.numbers(after + 1), "-", Strings.numbers(after + covers), "\t"),
        *(form.take(split), "\t_" * 7 + "\t", misc.take(split)),
    )
    return Table.of_forms(form.take(tokens_of).replace(parts, words), starts[bounds])._replace(
        comments=segments.comments,
        misc=misc.take(tokens_of).replace(parts, Strings.repeat("_", len(parts))),
        extras=Extras(sentence, after, covers, lines),
        offsets=word_offsets,
    )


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


def _collapse(token: str) -> str:
    return re.sub(" +", " ", "".join(" " if is_space(c) else c for c in token))


@helper
def _set(spans: Ints, kind: int, item: int, start: int, end: int) -> None:
    spans[kind, item, 0], spans[kind, item, 1] = start, end


@helper
def _is_unusual(data: Bytes, start: int, end: int) -> bool:
    return end > start + 1 or data[start] != _JOINTS[_SPACE_AT]


@kernel
def _segment(
    pieces: Pieces,
    labels: Int8s,
    spans: Ints,
    lasts: Ints,
    bounds: Ints,
    breaks: Ints,
    cuts: Ints,
    odd: Ints,
) -> tuple[int, int]:
    rows = pieces.rows
    token = sentence = n_odd = 0
    for passage in range(len(cuts) - 1):
        done, first = pieces.limits[passage], pieces.bounds[passage]
        stop, is_odd = pieces.bounds[passage + 1], False
        for piece in range(first, stop):
            end, gap = rows[piece, END], rows[piece, GAP]
            following = rows[piece + 1, START] if piece + 1 < stop else pieces.limits[passage + 1]
            if labels[piece] == INSIDE:
                is_odd |= gap >= SPACE and _is_unusual(pieces.data, end, following)
                continue
            # The gap stops at the blank line, so that a paragraph is complete once that is typed.
            if gap == PARAGRAPH and piece + 1 < stop:
                following = rows[piece, CLOSE]
            start, is_spaced = rows[first, START], following > end
            opens, closes = token == bounds[sentence], labels[piece] % SPLIT == 0
            joint = _NEWLINE_AT if closes else _SPACE_AT
            _set(spans, FORM, token, start, end)
            _set(spans, BEFORE, token, done, start)
            _set(spans, AFTER, token, end, following)
            _set(spans, OFFSETS, token, rows[first, FIRST], rows[piece, LAST])
            _set(spans, TYPED, token, start * is_odd, end * is_odd)
            usual = _USUAL_SPANS[int(is_spaced)]
            _set(spans, MISC, token, usual[0], usual[1])
            _set(spans, LEAD, token, 0, opens * _NEWLINE_AT)
            _set(spans, JOINT, token, joint, joint + (closes or is_spaced))
            _set(spans, LINES, sentence, 2 * bounds[sentence], 2 * token + 1)
            if opens:
                breaks[sentence] = rows[first, BREAKS]
            lasts[token], odd[n_odd] = piece, token
            is_odd |= done < start or (is_spaced and _is_unusual(pieces.data, end, following))
            token, n_odd = token + 1, n_odd + is_odd
            first, done, is_odd = piece + 1, following, False
            if closes:
                sentence += 1
                bounds[sentence] = token
        cuts[passage + 1] = sentence
    return token, n_odd
