"""Phrase-structure trees, as the readers of brackets and TIGER-XML give them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from udlite.errors import LimitError
from udlite.formats.source import Source
from udlite.limits import MAX_PHRASE_DEPTH, MAX_SENTENCE_WORDS
from udlite.text.unicode import compose

EMPTY_TAG = "-NONE-"
_GAP = re.compile(r"[\s\0-\x1f\x7f-\x9f]+")


@dataclass(eq=False, slots=True)
class Node:
    """A phrase, which has children, or a word, which has a form."""

    category: str  # of a word: its tag
    function: str = ""  # several are joined as in LOC-PRD
    children: Sequence["Node"] = ()  # in the order of their first words
    form: str = ""
    lemma: str = ""
    line: int = 0

    @property
    def is_punctuation(self) -> bool:
        return bool(self.form) and all(unicodedata.category(c)[0] == "P" for c in self.form)


class Tree(NamedTuple):
    words: list[Node]
    tops: list[Node]  # the root, and then whatever stands outside it
    id: str = ""


def top_down(tops: Iterable[Node]) -> list[Node]:
    """Each node before its children."""
    nodes = list(tops)
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def cell(text: str, space: str = " ") -> str:
    """Fit for CoNLL-U: in NFC, and with `space` for each run of spaces or control characters."""
    return compose(_GAP.sub(" ", text).strip().replace(" ", space))


def check_extent(source: Source, line: int, depth: int = 0, n_words: int = 0) -> None:
    if depth > MAX_PHRASE_DEPTH:
        cause = f"a tree is nested more than {MAX_PHRASE_DEPTH:,} deep"
    elif n_words > MAX_SENTENCE_WORDS:
        cause = f"a sentence has more than {MAX_SENTENCE_WORDS:,} words"
    else:
        return
    raise LimitError(str(source.error(line, cause)))
