"""Cut text into pieces, the steps of the tokenizer's network.

A piece is a character, or a run of characters that the treebank gives no reason ever to split:
one step for most English words, one per character in Japanese. No token ends inside a piece, so
grapheme clusters and addresses are safe.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Bytes, Ints, as_int, record
from udlite.kernels.jit import helper
from udlite.kernels.workspace import Workspace, copied, empty, entry, zeros
from udlite.text import kinds
from udlite.text.strings import Strings, as_array, encode
from udlite.text.unicode import UNICODE, Unicode, about, decode
from udlite.tokenizer.addresses import find_addresses

PIECE = record(
    start="i4",  # in bytes
    end="i4",
    first="i4",  # the same in code points, from the start of the passage
    last="i4",
    close="i4",  # for PARAGRAPH gaps: the byte and the code point where the paragraph ends
    close_offset="i4",
    context="i4",  # if the piece continues a run: the cut's place in `cuts`; else -1
    gap="i1",  # what follows it
    breaks="i1",  # line breaks before it, up to two
    kind="i1",  # these two are of its first character
    role="i1",
)

# Gaps. An address makes an EDGE with its neighbours. A passage that stops short of a blank line is
# UNFINISHED.
NOTHING, EDGE, SPACE, UNFINISHED, PARAGRAPH = range(5)

# `cuts` tells where a run of letters or digits is cut: it has a flag for each script that may lack
# spaces, and for other runs one per hash of the two characters on either side.
N_SCRIPTS, N_CONTEXTS = 16, 1 << 16
N_CUTS = N_SCRIPTS + N_CONTEXTS
CARRIAGE_RETURN, LINE_FEED, PARAGRAPH_SEPARATOR, BLANK, DOT, DASH = map(ord, "\r\n\u2029 .-")
BYTE_ORDER_MARK = 0xFEFF
DIGITS, LETTERS, NO_RUN = 0, -1, 1  # runs; other scripts count down, and a mark is a run of its own


class Pieces(NamedTuple):
    """The pieces of some passages; passage i owns rows bounds[i]:bounds[i + 1]."""

    data: Bytes
    limits: Ints  # the passages' bounds in `data`
    rows: Array  # of PIECE
    bounds: Ints

    @property
    def strings(self) -> Strings:
        return Strings(self.data, np.stack((self.rows["start"], self.rows["end"]), 1, dtype=int))


class _Text(NamedTuple):
    data: Bytes
    limits: Ints
    addresses: Ints  # (addresses, 2) in bytes
    closing_breaks: int  # so many end a paragraph


class _Found(NamedTuple):
    rows: Array
    bounds: Ints


def cut_pieces(texts: Sequence[str], cuts: Bools, lines: bool = False) -> Pieces:
    """With `lines`, each line counts as a paragraph."""
    encoded = [encode(text) for text in texts]
    joined, limits = b"".join(encoded), [0, *accumulate(map(len, encoded))]
    text = _Text(as_array(joined), np.array(limits), find_addresses(joined, limits), 2 - lines)
    return Pieces(text.data, text.limits, *_cut(text, cuts, UNICODE))


@helper
def _plain(unicode: Unicode, code: int) -> int:
    character = about(unicode, code)
    return code + character.to_folded + character.to_lower


@entry
def _cut(work: Workspace, text: _Text, cuts: Bools, unicode: Unicode) -> _Found:
    data, limits, addresses, closing_breaks = text
    rows, bounds = empty(work, len(data), PIECE), zeros(work, len(limits), np.int64)
    count = address = 0
    for passage in range(len(limits) - 1):
        following, limit, first = limits[passage], limits[passage + 1], count
        offset = code = breaks = last_glue = one_back = two_back = lead = lead_bytes = 0
        gap, address_end, last_run = SPACE, -1, NO_RUN
        while following < limit:
            at, last_code = following, code
            code, following = decode(data, at)
            offset += 1
            character = about(unicode, code)
            kind, glue = character.kind, as_int(character.glue)
            is_joined = gap == NOTHING and glue & kinds.JOINS_PREVIOUS != 0

            # What is invisible belongs to a piece that it touches, so it stays in that form.
            if kind == kinds.INVISIBLE and not is_joined:
                if gap == NOTHING:
                    rows[count - 1].end, rows[count - 1].last = following, offset
                elif code == BYTE_ORDER_MARK:
                    lead = lead_bytes = 0
                else:
                    lead, lead_bytes = lead + 1, lead_bytes + following - at
                continue
            if kind <= kinds.SPACE:
                gap, last_run = SPACE, NO_RUN
                two_back = one_back = lead = lead_bytes = 0
                if kind == kinds.BREAK:
                    before = breaks - (code == LINE_FEED and last_code == CARRIAGE_RETURN)
                    breaks = before + 1 + (code == PARAGRAPH_SEPARATOR)
                    if count > first and before < closing_breaks <= breaks:
                        last = rows[count - 1]
                        last.gap, last.close, last.close_offset = PARAGRAPH, following, offset
                continue

            plain, context = code + character.to_folded + character.to_lower, -1
            run = DIGITS if kind == kinds.DIGIT else plain
            run = LETTERS - character.script if kind >= kinds.MARK else run
            if gap == NOTHING:
                if glue & last_glue & kinds.PAIRS:
                    is_joined, glue = True, 0
                # A word may end in a virama or a joiner; these hold on to no ASCII character.
                trails = last_glue & kinds.JOINS_PREVIOUS != 0 and code < 0x80
                if is_joined or at < address_end or (last_glue & kinds.JOINS_NEXT and not trails):
                    is_joined = True
                elif address_end >= 0:
                    gap = EDGE
                elif run == last_run and run <= DIGITS:
                    ahead = BLANK
                    if following < limit:
                        ahead = _plain(unicode, decode(data, following)[0])
                    context = ((two_back * 509 + one_back) * 509 + plain) * 509 + ahead
                    context = N_SCRIPTS + ((context & 0xFFFFFF) * 40503 >> 7 & N_CONTEXTS - 1)
                    context = character.script if character.script else context
                    is_joined = not cuts[context]
                else:  # or `...` and `--` might be cut where `…` and `—` cannot
                    is_joined = run == last_run and (run == DOT or run == DASH)
            if not is_joined:
                address_end = -1
            while address < len(addresses) and addresses[address, 0] <= at:
                address_end, address = addresses[address, 1], address + 1
                gap = max(gap, EDGE)
            if not is_joined:
                if count > first and rows[count - 1].gap != PARAGRAPH:
                    rows[count - 1].gap = gap
                piece, count = rows[count], count + 1
                piece.start, piece.first = at - lead_bytes, offset - 1 - lead
                piece.gap, piece.breaks, piece.context = UNFINISHED, min(breaks, 2), context
                piece.kind, piece.role = kind, character.role
            rows[count - 1].end, rows[count - 1].last = following, offset
            if is_joined and glue & kinds.JOINS_PREVIOUS:  # a virama links across further marks
                glue |= last_glue & kinds.JOINS_NEXT
            gap, last_glue = NOTHING, glue
            breaks = lead = lead_bytes = 0
            if glue & kinds.JOINS_PREVIOUS == 0:
                last_run, two_back, one_back = run, one_back, plain
        bounds[passage + 1] = count
    return copied(_Found(rows[:count], bounds))
