"""Web and e-mail addresses, which are always one token each."""

import re
from itertools import pairwise

import numpy as np

from udlite.arrays import Ints

# Cheap to scan for, and present in every address.
_HINT = re.compile(rb"[.@:][\w/]")
_CHUNK = re.compile(rb"[^\x00- ]*")
_LONGEST_LEAD = 256  # bytes between an address's start and its first hint

# Letters of any script, but of scripts written without spaces only in a path's percent escapes.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffef]"
_LABEL = rf"{_LETTER}(?:{_LETTER}|-){{0,62}}+"
_PLAIN = rf"(?:{_LETTER}|[-/#%&+=@~$*^|\\])"
_TAIL = rf"(?:[.,;:!?'’]{{0,8}}+(?:{_PLAIN}|\((?:{_PLAIN}|[.,;:!?'’])*+\)))"
_DOMAINS = "com|org|net|edu|gov|mil|int|info|biz|io|dev|eu|co\\.[a-z]{2}|ac\\.[a-z]{2}"
_ADDRESS = re.compile(
    rf"(?<!{_LETTER})(?:"
    rf"(?:[a-z][a-z0-9+]{{1,15}}://|www\.(?={_LETTER})){_TAIL}++"
    rf"|(?:mailto:)?{_LETTER}(?:{_LETTER}|[-.+%'’]){{0,63}}+@{_LABEL}(?:\.{_LABEL}){{1,8}}+"
    rf"|(?:{_LABEL}\.){{1,8}}(?:{_DOMAINS}|(?<=\w\w\.)[a-z]{{2}}(?=/\w))(?!{_LETTER})"
    rf"(?:\.[a-z]{{2}}(?!{_LETTER})(?-i:(?<=[a-z]{{2}})))?(?::\d+)?(?:(?=/|\?\w+=){_TAIL}++)?"
    rf")",
    re.IGNORECASE,
)


def find_addresses(data: bytes, limits: Ints) -> Ints:
    """The byte spans of the addresses in the passages data[limits[i]:limits[i + 1]]."""
    spans = []
    for done, limit in pairwise(limits.tolist()):
        while hint := _HINT.search(data, done, limit):
            lead = data[max(done, hint.start() - _LONGEST_LEAD) : hint.start()]
            start = hint.start() - len(lead.rpartition(b" ")[2])
            done = _CHUNK.match(data, hint.start(), limit).end()  # type: ignore[union-attr]
            chunk = data[start:done].decode(errors="surrogateescape")
            seen = 0
            for match in _ADDRESS.finditer(chunk):
                start += len(chunk[seen : match.start()].encode(errors="surrogateescape"))
                spans.append((start, start + len(match[0].encode())))
                seen = match.start()
    return np.array(spans, np.int64).reshape(-1, 2)
