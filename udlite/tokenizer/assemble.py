"""Turn labelled pieces into a table that keeps every character of the text."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.arrays import Int8s, Ints, bounds_of, ranges
from udlite.document.spacing import ESCAPES, spans_within
from udlite.document.table import Extras, Table
from udlite.jit import kernel
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import spell
from udlite.text.strings import Strings, paste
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

FORM, BEFORE, AFTER, OFFSETS, JOINT = range(N_SPANS := 5)
_CODES = {character: f"\\{code}" for code, character in ESCAPES.items()}
_SPACE = Strings.of([" "]).data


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

    kinds, firsts = distinct(hash_strings(before, after))
    gaps = [(before.item(token), after.item(token)) for token in firsts.tolist()]
    misc = Strings.of(spacing_marks(*gap) for gap in gaps).take(kinds)
    if n_odd:  # tokens with anything but single spaces inside
        odd = odd[:n_odd]
        typed = [(gaps[kinds[token]], form.item(token)) for token in odd]
        misc = misc.replace(odd, Strings.of(spacing_marks(*gap, text) for gap, text in typed))
        form = form.replace(odd, Strings.of(_collapse(text) for _, text in typed))

    words = paste(form, Strings(_SPACE, spans[JOINT, :count]))
    texts = Strings.from_bounds(words.data, np.append(words.spans[bounds[:-1], 0], len(words.data)))
    comments = paste(Strings.repeat("# text = ", texts.size), texts, "\n")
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
        "SpaceAfter=No" if not after else f"SpacesAfter={_escape(after)}" if after != " " else "",
        before and f"SpacesBefore={_escape(before)}",
        token and f"SpacesInToken={_escape(token)}",
    ]
    return "|".join(filter(None, marks)) or "_"


def _escape(text: str) -> str:
    return "".join(map(_escape_character, text))


@lru_cache(1024)
def _escape_character(character: str) -> str:
    if character in _CODES or not (is_space(character) or is_invisible(character)):
        return _CODES.get(character, character)
    code = ord(character)
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def _collapse(token: str) -> str:
    return re.sub(" +", " ", "".join(" " if is_space(c) else c for c in token))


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
                is_odd |= gap >= SPACE and (following > end + 1 or pieces.data[end] != 32)
                continue
            # The gap stops at the blank line, so that a paragraph is complete once that is typed.
            if gap == PARAGRAPH and piece + 1 < stop:
                following = rows[piece, CLOSE]
            closes = labels[piece] % SPLIT == 0
            spans[FORM, token, 0], spans[FORM, token, 1] = rows[first, START], end
            spans[BEFORE, token, 0], spans[BEFORE, token, 1] = done, rows[first, START]
            spans[AFTER, token, 0], spans[AFTER, token, 1] = end, following
            spans[OFFSETS, token, 0], spans[OFFSETS, token, 1] = (
                rows[first, FIRST],
                rows[piece, LAST],
            )
            spans[JOINT, token, 0], spans[JOINT, token, 1] = 0, following > end and not closes
            if token == bounds[sentence]:
                breaks[sentence] = rows[first, BREAKS]
            lasts[token], odd[n_odd] = piece, token
            token, n_odd, first, done, is_odd = (
                token + 1,
                n_odd + is_odd,
                piece + 1,
                following,
                False,
            )
            if closes:
                sentence += 1
                bounds[sentence] = token
        cuts[passage + 1] = sentence
    return token, n_odd
