"""`generic_tokenizer`: rules in place of the tokenizer's network.

A token is a run of letters, a number, an address, or any other single character. A sentence ends
at a full stop, `!`, `?` or `…` before a space and a capital, with any quotes and brackets between.
"""

import re
import unicodedata
from typing import cast

import numpy as np

from udlite.bundle import Model
from udlite.formats.columns import mapped
from udlite.kernels.arrays import Array, Int8s, ranges, records
from udlite.limits import LONGEST_RAW_SENTENCE
from udlite.pipeline.stages import Pipeline
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.network import LABEL
from udlite.tokenizer.pieces import N_CUTS, NOTHING, UNFINISHED, Pieces
from udlite.tokenizer.rules import INSIDE, SENTENCE, TOKEN

# The rules see each piece as two signs: one for its character, one for the gap that follows it.
# `a` is a letter, `A` a capital, `0` a digit; `(` opens, `)` closes, and `"` may do either.
_GAP_SIGNS = np.frombuffer(b"_| \n\n", np.uint8)
_OWN_SIGNS = dict(zip("eE.+-!?…;\"'", 'eE.--!!!)""', strict=True))
_SIGNS = {"Lu": "A", "Lt": "A", "Nd": "0", "Ps": "(", "Pi": '"', "Pf": '"', "Pe": ")"}
_LETTERS = np.frombuffer(b"aAeE", np.uint8)
_NUMBER = re.compile(rb"(?:(?<![aAeE0-]_)-_)?0(?:_0)*+(?:_\.(?:_0)++)?(?:_[eE](?:_-)?(?:_0)++)?")
_SENTENCE_END = re.compile(rb'[.!](?:_[)"])*+(?= (?:[("]_)*+[AE])')
_INITIAL = re.compile(rb"(?<![aAeE]_)[AE].\.")


class Rules:
    cuts = np.ones(N_CUTS, np.bool_)  # every character is a piece
    splitter = Splitter()

    def label(self, pieces: Pieces, lines: bool = False) -> Array:
        gaps, signs = pieces.rows["gap"], mapped(_sign, pieces.strings)
        own = signs.data[signs.spans[:, 0]]
        text = np.column_stack((own, _GAP_SIGNS[gaps])).tobytes()

        labels = np.full(len(gaps), TOKEN, np.int8)
        is_letter = np.isin(own, _LETTERS)
        labels[:-1][is_letter[:-1] & is_letter[1:] & (gaps[:-1] == NOTHING)] = INSIDE
        for number in _NUMBER.finditer(text):
            labels[number.start() // 2 : number.end() // 2] = INSIDE
        labels[gaps >= UNFINISHED] = SENTENCE
        if not lines:
            for end in _SENTENCE_END.finditer(text):
                if end.start() < 2 or not _INITIAL.match(text, end.start() - 2):
                    labels[end.end() // 2] = SENTENCE
            _cut_long_sentences(labels)
        return records(LABEL, ends=labels, odds=np.where(labels == SENTENCE, np.inf, -np.inf))


def with_rules(nlp: Pipeline | None) -> Pipeline:
    """A pipeline that tokenizes by rule, and has the other stages of `nlp`."""
    model = nlp.model if nlp else Model()
    return Pipeline(model._replace(tokenizer=cast(Tokenizer, Rules())), {})


def _sign(piece: str) -> str:
    category = unicodedata.category(piece[0])
    return _OWN_SIGNS.get(piece) or _SIGNS.get(category) or ("a" if category[0] in "LM" else "*")


def _cut_long_sentences(labels: Int8s) -> None:
    tokens = (labels != INSIDE).nonzero()[0]
    lengths = np.diff((labels[tokens] == SENTENCE).nonzero()[0], prepend=-1)
    places = ranges(np.ones_like(lengths), lengths)
    labels[tokens[places % LONGEST_RAW_SENTENCE == 0]] = SENTENCE
