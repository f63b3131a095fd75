"""Cut text into pieces, the steps of the tokenizer's network.

A piece is a character, or a run of characters that the treebank gives no reason ever to split:
one step for most English words, one per character in Japanese. No token ends inside a piece, so
grapheme clusters and addresses are safe.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Bools, Bytes, Ints, bounds_of
from udlite.kernels.jit import helper, kernel
from udlite.text import kinds
from udlite.text.strings import Strings, as_array, encode
from udlite.text.unicode import UNICODE, Unicode, decode
from udlite.tokenizer.addresses import find_addresses

# The columns of `Pieces.rows`.
START, END = 0, 1  # in bytes
FIRST, LAST = 2, 3  # the same in code points, from the start of the passage
GAP = 4  # what follows the piece
BREAKS = 5  # line breaks before it
CLOSE, CLOSE_OFFSET = 6, 7  # for PARAGRAPH gaps: the byte and code point where the paragraph ends
CONTEXT = 8  # if the piece continues a run: the cut's place in `cuts`; else -1
COLUMNS = 9

# The values of GAP. An address makes an EDGE with its neighbours. A passage that stops short of
# a blank line is UNFINISHED.
NOTHING, EDGE, SPACE, UNFINISHED, PARAGRAPH = range(5)

# `cuts` tells where a run of letters or digits is cut: it has a flag for each script that may lack
# spaces, and for other runs one per hash of the two characters on either side.
N_SCRIPTS, N_CONTEXTS = 16, 1 << 16
N_CUTS = N_SCRIPTS + N_CONTEXTS
CARRIAGE_RETURN, LINE_FEED, PARAGRAPH_SEPARATOR, DOT, DASH = map(ord, "\r\n\u2029.-")


class Pieces(NamedTuple):
    """The pieces of some passages; passage i owns rows bounds[i]:bounds[i + 1]."""

    data: Bytes
    limits: Ints  # the passages' bounds in `data`
    rows: Ints  # (pieces, COLUMNS)
    bounds: Ints

    @property
    def strings(self) -> Strings:
        return Strings(self.data, self.rows[:, START : END + 1].copy())


def cut_pieces(texts: Sequence[str], cuts: Bools, lines: bool = False) -> Pieces:
    """With `lines`, each line counts as a paragraph."""
    encoded = [encode(text) for text in texts]
    limits = bounds_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    joined = b"".join(encoded)
    data, addresses = as_array(joined), find_addresses(joined, limits)
    rows = np.empty((sum(map(len, texts)) + 1, COLUMNS), np.int64)
    bounds = np.zeros(len(limits), np.int64)
    count = _cut(data, limits, addresses, UNICODE, cuts, 1 if lines else 2, rows, bounds)
    return Pieces(data, limits, rows[:count], bounds)


@helper
def _plain(unicode: Unicode, code: int) -> int:
    """Folded and in lower case."""
    row = unicode.rows[code]
    return code + unicode.properties[row, kinds.TO_FOLDED] + unicode.properties[row, kinds.TO_LOWER]


@kernel
def _cut(
    data: Bytes,
    limits: Ints,
    addresses: Ints,
    unicode: Unicode,
    cuts: Bools,
    closing_breaks: int,
    rows: Ints,
    bounds: Ints,
) -> int:
    count = address = 0
    for passage in range(len(limits) - 1):
        following, limit, first = limits[passage], limits[passage + 1], count
        offset = code = breaks = last_run = last_kind = last_glue = one_back = two_back = 0
        gap, address_end = SPACE, -1
        while following < limit:
            at, last_code = following, code
            code, following = decode(data, at)
            offset += 1
            row = unicode.rows[code]
            kind, glue = unicode.properties[row, kinds.KIND], unicode.properties[row, kinds.GLUE]
            joined = gap == NOTHING and glue & kinds.JOINS_PREVIOUS != 0

            if kind <= kinds.INVISIBLE and not joined:
                if kind <= kinds.SPACE:
                    gap, two_back, one_back = SPACE, 0, 0
                if kind == kinds.BREAK:
                    before = breaks - (code == LINE_FEED and last_code == CARRIAGE_RETURN)
                    breaks = before + 1 + (code == PARAGRAPH_SEPARATOR)
                    if count > first and before < closing_breaks <= breaks:
                        rows[count - 1, GAP] = PARAGRAPH
                        rows[count - 1, CLOSE], rows[count - 1, CLOSE_OFFSET] = following, offset
                continue

            plain, script = _plain(unicode, code), unicode.properties[row, kinds.SCRIPT]
            run = -1 - script if kind >= kinds.MARK else 0 if kind == kinds.DIGIT else plain
            context = -1
            if gap == NOTHING:
                if glue & last_glue & kinds.PAIRS:
                    joined, glue = True, 0
                # A word may end in a virama or a joiner; these hold on to no ASCII character.
                trails = last_glue & kinds.JOINS_PREVIOUS and code < 0x80
                if joined or at < address_end or (last_glue & kinds.JOINS_NEXT and not trails):
                    joined = True
                elif address_end >= 0:
                    gap = EDGE
                elif run == last_run and (run == DOT or run == DASH):
                    joined = True  # or `...` and `--` might be cut where `…` and `—` cannot
                elif run == last_run and run <= 0:
                    ahead = _plain(unicode, decode(data, following)[0]) if following < limit else 32
                    context = ((two_back * 509 + one_back) * 509 + plain) * 509 + ahead
                    context = (context * 40503 >> 7) % N_CONTEXTS
                    context = script if script else N_SCRIPTS + context
                    joined = not (cuts[context] or (last_kind, kind) == (kinds.LOWER, kinds.UPPER))
            if not joined:
                address_end = -1
            while address < len(addresses) and addresses[address, 0] <= at:
                address_end, address = addresses[address, 1], address + 1
                gap = max(gap, EDGE)
            if not joined:
                if count > first:
                    rows[count - 1, GAP] = max(gap, rows[count - 1, GAP] & PARAGRAPH)
                rows[count, START], rows[count, FIRST], rows[count, BREAKS] = at, offset - 1, breaks
                rows[count, GAP], rows[count, CONTEXT] = UNFINISHED, context
                count += 1
            rows[count - 1, END], rows[count - 1, LAST] = following, offset
            if joined and glue & kinds.JOINS_PREVIOUS:  # a virama links across further marks
                glue |= last_glue & kinds.JOINS_NEXT
            gap, breaks, last_glue, last_kind = NOTHING, 0, glue, kind
            if glue & kinds.JOINS_PREVIOUS == 0:
                last_run, two_back, one_back = run, one_back, plain
        bounds[passage + 1] = count
    return count
