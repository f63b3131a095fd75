"""Numbers for the universal parts of speech. Model files depend on their order."""

import numpy as np

from udlite.kernels.arrays import Bytes, Ints
from udlite.kernels.jit import helper, kernel
from udlite.text.strings import Strings

UNIVERSAL = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB".split()
UNKNOWN = len(UNIVERSAL)
PUNCT, SYM, VERB = map(UNIVERSAL.index, ("PUNCT", "SYM", "VERB"))

_LONGEST = max(map(len, UNIVERSAL))
_PACKED = np.array([int.from_bytes(name.encode()) for name in UNIVERSAL])
_EXTPOS = int.from_bytes(b"ExtPos=")
_BAR, _LAST_SIX_BYTES = ord("|"), (1 << 48) - 1


def upos_codes(upos: Strings, feats: Strings) -> Ints:
    codes = np.empty(upos.size, np.int64)
    _fill_codes(upos, feats, codes)
    return codes


@kernel
def _fill_codes(upos: Strings, feats: Strings, codes: Ints) -> None:
    for word in range(len(codes)):
        codes[word] = upos_code(upos, feats, word)


@helper
def upos_code(upos: Strings, feats: Strings, word: int) -> int:
    """The number of the word's ExtPos if it has one, and else of its UPOS."""
    data, start, end, name = upos.data, upos.spans[word, 0], upos.spans[word, 1], 0
    for at in range(feats.spans[word, 0], feats.spans[word, 1]):
        name = (name & _LAST_SIX_BYTES) << 8 | feats.data[at]
        if name == _EXTPOS:
            data, start, end = feats.data, at + 1, feats.spans[word, 1]
    return _code(data, start, end)


@helper
def _code(data: Bytes, at: int, end: int) -> int:
    name, end = 0, min(end, at + _LONGEST + 1)
    while at < end and data[at] != _BAR:
        name, at = name << 8 | data[at], at + 1
    code = 0
    while code < UNKNOWN and _PACKED[code] != name:
        code += 1
    return code
