"""The text that a table's spacing marks describe."""

import re
from itertools import accumulate

import numpy as np

from udlite.document.table import Table, Tokens
from udlite.kernels.arrays import Bools, Ints, bounds_of, owners, ranges, spans_of
from udlite.text.hashing import distinct, hash_strings
from udlite.text.strings import Strings, paste

ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_ESCAPE = re.compile(r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})")


def attributes(cell: str) -> dict[str, str]:
    """A FEATS or MISC cell as a mapping."""
    cell = cell.rstrip(" ")  # some editors leave a space at the end of a line
    if cell == "_":
        return {}
    return {name: value for name, _, value in (item.partition("=") for item in cell.split("|"))}


def with_attribute(misc: Strings, name: str, values: Strings) -> Strings:
    """MISC cells that end with name=value, in place of any earlier one."""
    if f"{name}=".encode() in misc.data.tobytes():
        misc = without_attribute(misc, name)
    is_used = ~misc.is_blank() & (misc.lengths > 0)
    kept = Strings(misc.data, misc.spans * is_used[:, None])
    return paste(kept, Strings.of(["", "|"]).take(is_used), f"{name}=", values)


def without_attribute(misc: Strings, name: str) -> Strings:
    marks = re.compile(rf"^(?:{name}=[^|\n]*\|?)+|\|{name}=[^|\n]*", re.MULTILINE)
    return Strings.from_lines(re.sub(r"(?m)^\n", "_\n", marks.sub("", misc.lines())))


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: ESCAPES.get(match[1]) or chr(int(match[1][1:], 16)), value)


def spacing(misc: str) -> tuple[str, str, str]:
    """The gap before a token, its original text if FORM is not that, and the gap after it."""
    marks = attributes(misc)
    usual = "" if marks.get("SpaceAfter") == "No" else " "
    return (
        unescape(marks.get("SpacesBefore", "")),
        unescape(marks.get("SpacesInToken", "")),
        unescape(marks.get("SpacesAfter", usual)),
    )


def spell_out(tokens: Tokens) -> tuple[Strings, Ints]:
    """Each token with the gaps around it, end to end, and its own span there in characters."""
    numbers, firsts = distinct(hash_strings(tokens.misc))
    spacings = [spacing(misc) for misc in tokens.misc.take(firsts).tolist()]
    before, original, after = (Strings.of(s[i] for s in spacings).take(numbers) for i in range(3))
    form = Strings(tokens.form.data, tokens.form.spans * (original.lengths == 0)[:, None])
    pasted = paste(before, original, form, after)
    gaps = np.array([(len(s[0]), -len(s[2])) for s in spacings], np.int64).reshape(-1, 2)
    return pasted, spans_of(character_bounds(pasted)) + gaps.take(numbers, 0)


def character_bounds(pasted: Strings) -> Ints:
    """Where each of the rows that `paste` made starts, in characters, and where the last ends."""
    bounds = bounds_of(pasted.lengths)
    continuations = (pasted.data >> 6 == 0b10).nonzero()[0]
    return bounds - continuations.searchsorted(bounds)


def are_spelt(table: Table, tokens: Tokens) -> Bools:
    """Which tokens are their words end to end, as `didn't` is and French `au` is not."""
    sizes = np.diff(tokens.bounds)
    multiword = (sizes > 1).nonzero()[0]
    words = paste(table.form.take(ranges(tokens.bounds[multiword], sizes[multiword])))
    joined = Strings.from_bounds(words.data, bounds_of(words.lengths)[bounds_of(sizes[multiword])])
    spelt = np.ones(tokens.form.size, np.bool_)
    spelt[multiword] = hash_strings(joined) == hash_strings(tokens.form.take(multiword))
    return spelt


def word_spans(table: Table, tokens: Tokens, spans: Ints) -> Ints:
    """From the tokens' spans. Words that spell a token share it out, unless the text had more."""
    if tokens.form.size == table.n_words:
        return spans
    token_of, edges = owners(tokens.bounds), character_bounds(paste(table.form))
    fits = np.diff(edges[tokens.bounds]) == spans[:, 1] - spans[:, 0]
    shifts = spans[:, 0] - edges[tokens.bounds[:-1]]
    own = spans_of(edges) + shifts[token_of, None]
    is_shared_out = (fits & are_spelt(table, tokens))[token_of, None]
    return np.where(is_shared_out, own, spans.take(token_of, 0))


def spans_within(token: str, words: list[str]) -> list[tuple[int, int]]:
    """Where a multi-word token's words lie in it."""
    if "".join(words) != token:
        return [(0, len(token))] * len(words)
    ends = list(accumulate(map(len, words)))
    return list(zip([0, *ends], ends, strict=False))
