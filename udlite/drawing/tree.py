"""What a drawing shows, and how to make anyone's text safe to show."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

LONGEST_LABEL = 40  # characters

# Controls, line separators, changes of direction, and what XML forbids.
_HARMFUL = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


class Node(NamedTuple):
    """A word. Its head counts from 1, with 0 for a root; unset strings are empty."""

    form: str
    head: int | None = None
    relation: str = ""
    tag: str = ""
    lemma: str = ""
    features: str = ""
    mark: str = ""  # makes it stand out, under this name


class Contraction(NamedTuple):
    """A token of several words: nodes[start:stop]."""

    form: str
    start: int
    stop: int


class Tree(NamedTuple):
    """A sentence. Given annotation may have gaps, cycles or several roots, and still be drawn."""

    nodes: list[Node]
    text: str = ""
    id: str = ""
    contractions: Sequence[Contraction] = ()


def harmless(text: str) -> str:
    """The text with a visible mark for each character that would act instead of showing."""
    return _HARMFUL.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else "\ufffd", text)


def label(text: str) -> str:
    """Harmless text that is short enough for a column."""
    return harmless(text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…")


def cells(text: str) -> int:
    """How many cells of a terminal a harmless text fills."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # its tables are slow to load

    return max(wcswidth(text), 0)


def reads_leftwards(text: str) -> bool:
    """Whether most of the letters are of a right-to-left script."""
    kinds = list(map(unicodedata.bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")
