"""Choices and their defaults, apart from the code that needs heavy imports."""

from dataclasses import dataclass

UNITS = ("token", "lemma", "subword")
METHODS = ("skip-gram", "cbow")
LOSSES = ("negative-sampling", "hierarchical-softmax")

MIN_CONFIDENCE = 0.5  # a head that is less likely gets a flag
USUAL_FLAGS = 2


@dataclass(frozen=True)
class VectorSettings:
    unit: str = UNITS[0]
    method: str = METHODS[0]
    loss: str = LOSSES[0]
    dimensions: int = 50
    window: int = 1  # narrow, so that words group by syntax rather than by topic
    epochs: int = 20
    min_count: int = 1
    keep_case: bool = False
    seed: int = 1


@dataclass(frozen=True)
class SilverSettings:
    max_flags: int | None = None  # then USUAL_FLAGS, or with a strong teacher any number
    min_agreement: float = 0.9  # of a tree's arcs with the other teachers', on average
    max_words: int = 1_000_000
