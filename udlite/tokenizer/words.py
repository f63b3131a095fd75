"""From tokens to a table of words."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from udlite.document.table import Extras, Table
from udlite.kernels.arrays import Array, Ints
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.text.strings import Strings, as_array, copy_bytes, write_number
from udlite.tokenizer.multiword import LONGEST_TOKEN, Splitter
from udlite.tokenizer.network import PROPOSED
from udlite.tokenizer.segments import Segments

_BLANK_CELLS = as_array(b"\t_" * 7 + b"\t")
_DASH, _TAB, _UNDERSCORE = b"-\t_"
_LONGEST_RANGE = 40  # bytes of an ID like `1-2`, and the tab after it


class _Splits(NamedTuple):
    """Token tokens[i] has the words bounds[kinds[i]]:bounds[kinds[i] + 1]."""

    tokens: Ints
    kinds: Ints
    bounds: Ints
    words: Strings
    spans: Ints  # of each word, in its token


class _Words(NamedTuple):
    form: Strings
    misc: Strings
    offsets: Ints
    bounds: Ints
    extras: Extras


def to_table(segments: Segments, labels: Array, splitter: Splitter) -> Table:
    form, misc, offsets, _, bounds, comments = segments[:6]
    if splits := _choose_splits(form, labels["split"][segments.pieces], splitter):
        form, misc, offsets, bounds, extras = _expand(form, misc, offsets, bounds, splits)
        return Table.of_forms(
            form, bounds, comments=comments, misc=misc, offsets=offsets, extras=extras
        )
    return Table.of_forms(form, bounds, comments=comments, misc=misc, offsets=offsets)


def _choose_splits(form: Strings, reasons: Array, splitter: Splitter) -> _Splits | None:
    shown = reasons.nonzero()[0]
    if not len(shown):
        return None
    kinds: dict[tuple[str, bool], int] = {}
    questions = zip(form.take(shown).tolist(), (reasons[shown] == PROPOSED).tolist(), strict=True)
    kind_of = [kinds.setdefault(question, len(kinds)) for question in questions]
    answers = [
        splitter.split(token, is_proposed) if len(token) <= LONGEST_TOKEN else ([], [])
        for token, is_proposed in kinds
    ]
    return _Splits(
        shown,
        np.array(kind_of),
        np.array([0, *accumulate(len(words) for words, _ in answers)]),
        Strings.of(word for words, _ in answers for word in words),
        np.array([span for _, spans in answers for span in spans], np.int64).reshape(-1, 2),
    )


@entry
def _expand(
    work: Workspace, form: Strings, misc: Strings, offsets: Ints, bounds: Ints, splits: _Splits
) -> _Words:
    n_words, n_splits, room = len(offsets), len(splits.tokens), 0
    for n in range(n_splits):
        token, kind = splits.tokens[n], splits.kinds[n]
        n_words += splits.bounds[kind + 1] - splits.bounds[kind]
        room += form.spans[token, 1] - form.spans[token, 0] + _LONGEST_RANGE + len(_BLANK_CELLS)
        room += misc.spans[token, 1] - misc.spans[token, 0]
    # The new columns keep the old bytes, followed by those of the words, and by a `_`.
    forms = empty(work, len(form.data) + len(splits.words.data), np.uint8)
    cells, lines = empty(work, len(misc.data) + 1, np.uint8), empty(work, room, np.uint8)
    shift = copy_bytes(form.data, 0, len(form.data), forms, 0)
    copy_bytes(splits.words.data, 0, len(splits.words.data), forms, shift)
    cells[copy_bytes(misc.data, 0, len(misc.data), cells, 0)] = _UNDERSCORE
    spans, new_bounds = empty(work, (3, n_words, 2), np.int64), empty(work, len(bounds), np.int64)
    form_spans, misc_spans, new_offsets = spans[0], spans[1], spans[2]
    places, line_spans = empty(work, (3, n_splits), np.int64), empty(work, (n_splits, 2), np.int64)
    sentences, afters, covers = places[0], places[1], places[2]

    word = split = extra = at = new_bounds[0] = 0
    for sentence in range(len(bounds) - 1):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            first = stop = 0
            if split < n_splits and splits.tokens[split] == token:
                first, stop = (
                    splits.bounds[splits.kinds[split]],
                    splits.bounds[splits.kinds[split] + 1],
                )
                split += 1
            if stop - first < 2:
                for side in range(2):
                    form_spans[word, side] = form.spans[token, side]
                    misc_spans[word, side] = misc.spans[token, side]
                    new_offsets[word, side] = offsets[token, side]
                word += 1
                continue
            after = word - new_bounds[sentence]
            sentences[extra], afters[extra], covers[extra] = sentence, after, stop - first
            line_spans[extra, 0] = at
            at = write_number(after + 1, lines, at) + 1
            lines[at - 1] = _DASH
            at = write_number(after + stop - first, lines, at) + 1
            lines[at - 1] = _TAB
            at = copy_bytes(form.data, form.spans[token, 0], form.spans[token, 1], lines, at)
            at = copy_bytes(_BLANK_CELLS, 0, len(_BLANK_CELLS), lines, at)
            at = copy_bytes(misc.data, misc.spans[token, 0], misc.spans[token, 1], lines, at)
            line_spans[extra, 1], extra = at, extra + 1
            for part in range(first, stop):
                for side in range(2):
                    form_spans[word, side] = shift + splits.words.spans[part, side]
                    misc_spans[word, side] = len(misc.data) + side
                    new_offsets[word, side] = offsets[token, 0] + splits.spans[part, side]
                word += 1
        new_bounds[sentence + 1] = word
    extras = Extras(
        sentences[:extra], afters[:extra], covers[:extra], Strings(lines[:at], line_spans[:extra])
    )
    form, misc = Strings(forms, form_spans[:word]), Strings(cells, misc_spans[:word])
    return copied(_Words(form, misc, new_offsets[:word], new_bounds, extras))
