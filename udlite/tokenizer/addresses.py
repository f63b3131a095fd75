"""Web and e-mail addresses, which are always one token each."""

import re
from itertools import pairwise

import numpy as np

from udlite.kernels.arrays import Ints

# Cheap to scan for, and present in every address.
_HINT = re.compile(rb"[.@:][\w/]")
_CHUNK = re.compile(rb"[^\x00- ]*")
_LONGEST_LEAD = 256  # bytes between an address's start and its first hint

# The pattern sees the letters of other scripts as x, apart from scripts written without spaces.
_FOREIGN = re.compile(r"[^\W\0-\x7f\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffef]|[\u0300-\u036f]")
_LABEL = r"\w[\w-]{0,62}+"
_PLAIN, _PAUSE = r"[-\w/#%&+=@~$*^|\\]", "[.…,;:!?'’]"  # an address does not end in a pause
_INNER = rf"(?:{_PLAIN}|{_PAUSE})*+"
_TAIL = rf"(?:{_PAUSE}{{0,8}}+(?:{_PLAIN}|\({_INNER}\)|\[{_INNER}\]))++"
_DOMAINS = r"com|org|net|edu|gov|mil|int|info|biz|io|dev|eu|(?:co|ac)\.[a-z]{2}"
_ADDRESS = re.compile(
    r"(?<!\w)(?:"
    rf"(?i:[a-z][a-z0-9+]{{1,15}}://|www\.(?=\w)){_TAIL}"
    rf"|(?:mailto:)?\w[-\w.…+%'’]{{0,63}}+@{_LABEL}(?:\.{_LABEL}){{1,8}}+"
    rf"|(?:{_LABEL}\.){{1,8}}(?i:{_DOMAINS}|(?<=\w\w\.)[a-z]{{2}}(?=/\w)|(?:{_DOMAINS})\.[a-z]{{2}})"
    rf"(?!\w)(?::\d+)?(?:(?=/|\?\w+=){_TAIL})?"
    r")",
    re.ASCII,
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
            for match in _ADDRESS.finditer(_FOREIGN.sub("x", chunk)):
                start += len(chunk[seen : match.start()].encode(errors="surrogateescape"))
                spans.append((start, start + len(chunk[match.start() : match.end()].encode())))
                seen = match.start()
    return np.array(spans, np.int64).reshape(-1, 2)
