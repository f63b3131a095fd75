"""Find the line breaks in Chinese and Japanese that only wrap a paragraph.

Such text is wrapped anywhere, even inside a word, and has no space in that place. Any other break
must stay a gap, since it may be all that ends a heading or a line of chat.
"""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Ints
from udlite.text import kinds
from udlite.text.unicode import code_points, is_unspaced
from udlite.tokenizer.pieces import EDGE, NOTHING, UNFINISHED, Pieces

# In columns, of which a Chinese character takes two.
NARROWEST, WIDEST = 30, 132
LEAST_EVIDENCE = 56  # in all of a paragraph's full lines
# As shares of the paragraph's width.
SLACK = 0.06  # a mark may hang over the edge, or take a character down with it
NEARLY_FULL = 0.8  # as before a word in Latin letters that did not fit

BY_CHANCE = 2  # so many lines may be equally long
_CLOSERS = kinds.CLOSER, kinds.RIGHT_QUOTE


class _Lines(NamedTuple):
    characters: Ints
    columns: Ints
    role: Array  # of the last piece
    has_stop: Bools
    is_last: Bools  # in its paragraph


def close_wraps(pieces: Pieces) -> None:
    """Change their gaps, in place."""
    rows = pieces.rows
    if not (rows["breaks"] == 1).any():
        return
    is_last = rows["gap"] >= UNFINISHED
    ends = (is_last | np.roll(rows["breaks"] > 0, -1)).nonzero()[0]
    starts = np.append(0, ends[:-1] + 1)
    first, last = rows[starts], rows[ends]
    characters = last["last"] - first["first"]
    columns = (characters + last["end"] - first["start"]) // 2  # a wide one has three bytes
    has_stop = np.logical_or.reduceat(rows["role"] == kinds.STOP, starts)
    wraps = ends[_are_wrapped(_Lines(characters, columns, last["role"], has_stop, is_last[ends]))]
    before, after = _are_unspaced(pieces, wraps), _are_unspaced(pieces, wraps + 1)
    rows["gap"][wraps[before | after]] = EDGE
    rows["gap"][wraps[before & after]] = NOTHING


def _are_wrapped(lines: _Lines) -> Bools:
    """Which lines are nearly full, in a paragraph of prose where most are full that should be."""
    characters, columns, role, has_stop, is_last = lines
    paragraph = is_last.cumsum() - is_last
    last = is_last.nonzero()[0][paragraph]

    def total(values: Array) -> Ints:
        return np.bincount(paragraph, values).astype(np.int64)[paragraph]

    is_open = ~np.isin(role, (kinds.STOP, *_CLOSERS))
    should_be_full = is_open & ~is_last
    order = np.lexsort((columns, should_be_full, paragraph))
    median = order[last - (total(should_be_full) - 1).clip(0) // 2]
    width = columns[median]
    # Some programs count characters, and others columns.
    fits = (abs(columns - width) <= SLACK * width) | (characters == characters[median])
    is_full, is_long = should_be_full & fits, (columns > width) & ~fits

    is_wrapped = (width >= NARROWEST) & (width <= WIDEST) & (total(has_stop) > 0)
    is_wrapped &= total(is_full) >= total(is_long | (should_be_full & ~fits))
    is_wrapped &= total(columns * is_full) >= LEAST_EVIDENCE
    is_wrapped &= (total(is_full) > BY_CHANCE) | ~is_open[last]
    is_nearly_full = fits | (columns >= NEARLY_FULL * width)
    return is_wrapped & is_nearly_full & ~is_last & (role != kinds.STOP)


def _are_unspaced(pieces: Pieces, chosen: Ints) -> Bools:
    texts = pieces._replace(rows=pieces.rows[chosen]).strings.tolist()
    return is_unspaced(code_points("".join(text[0] for text in texts)))
