"""Web and e-mail addresses, which are always one token each."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from udlite.kernels.arrays import Ints

# Cheap to scan for, and present in every address.
_HINT = re.compile(rb"[.@:][\w/]")
_CHUNK = re.compile(rb"[^\x00- ]*")
_LONGEST_LEAD = 256  # bytes between an address's start and its first hint

# The pattern sees the letters of other scripts as x. Those of scripts written without spaces could
# be the sentence going on, so they count only where a part of a path begins, and not in hiragana.
_UNSPACED = r"\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffef"
_FOREIGN = re.compile(
    rf"[^\W\0-\x7f{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff]"
    rf"|(?<=[/=#_(])(?![\u3041-\u309f])(?:(?=[\w\u0e00-\u0eff])[{_UNSPACED}])++"
)
_LABEL = r"[^\W_](?:[-_]{0,4}+[^\W_]){0,62}+"
_PLAIN, _PAUSE = r"[-\w/#%&+=@~$^|\\]", "[.…,;:!?'’*]"  # an address does not end in a pause
_INNER = rf"(?:{_PLAIN}|{_PAUSE})*+"
_TAIL = rf"(?:{_PAUSE}{{0,8}}+(?:{_PLAIN}|\({_INNER}\)|\[{_INNER}\]|\{{{_INNER}\}}))++"
_DOMAINS = r"com|org|net|edu|gov|mil|int|info|biz|io|dev|eu|(?:co|ac)\.[a-z]{2}"
_ADDRESS = re.compile(
    r"(?<!\w)(?P<emphasis>_{0,3}+)(?P<address>"
    rf"(?i:[a-z][a-z0-9+]{{1,15}}://|www\.(?=\w)){_TAIL}"
    rf"|(?:mailto:)?\w[-\w.…+%'’]{{0,63}}+@{_LABEL}(?:\.{_LABEL}){{1,8}}+"
    rf"|(?:{_LABEL}\.){{1,8}}(?i:{_DOMAINS}|(?<=\w\w\.)[a-z]{{2}}(?=/\w)|(?:{_DOMAINS})\.[a-z]{{2}})"
    rf"(?![^\W_])(?::\d+)?(?:(?=/|\?\w+=){_TAIL})?"
    r")",
    re.ASCII,
)
NO_ADDRESSES = np.zeros((0, 2), np.int64)


def find_addresses(data: bytes, limits: list[int]) -> Ints:
    """The byte spans of the addresses in the passages data[limits[i]:limits[i + 1]]."""
    spans = []
    for done, limit in pairwise(limits):
        while hint := _HINT.search(data, done, limit):
            lead = data[max(done, hint.start() - _LONGEST_LEAD) : hint.start()]
            start = hint.start() - len(lead.rpartition(b" ")[2])
            done = _CHUNK.match(data, hint.start(), limit).end()  # type: ignore[union-attr]
            chunk = data[start:done].decode(errors="surrogateescape")
            seen = 0
            for first, last in _spans_in(chunk):
                start += len(chunk[seen:first].encode(errors="surrogateescape"))
                spans.append((start, start + len(chunk[first:last].encode())))
                seen = first
    return np.array(spans, np.int64) if spans else NO_ADDRESSES


def _spans_in(chunk: str) -> Iterator[tuple[int, int]]:
    for match in _ADDRESS.finditer(_FOREIGN.sub(lambda letters: "x" * len(letters[0]), chunk)):
        emphasis, (first, last) = match["emphasis"], match.span("address")
        if emphasis and match["address"].endswith(emphasis):  # as in Markdown
            last = first + len(match["address"].removesuffix(emphasis).rstrip(".…,;:!?"))
        yield first, last
