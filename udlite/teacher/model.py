"""A teacher as the model file holds it. Reading one needs no torch."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.grammar.rules import Grammar
from udlite.kernels.arrays import Floats, Int8s


class Sizes(NamedTuple):
    """The widths of the network's layers."""

    encoder: int
    projection: int = 384
    spelling: int = 48
    spelling_rows: int = 1 << 15
    lstm: int = 256
    lstm_layers: int = 2
    arc: int = 192
    relation: int = 160
    tag: int = 320


class Labels(NamedTuple):
    """What a language's treebanks use. A tag is a UPOS and FEATS, with a space between."""

    treebank: str  # whose conventions the output follows
    tags: list[str]
    grammar: Grammar

    @property
    def relations(self) -> list[str]:
        return self.grammar.relations[:-1]


class Names(NamedTuple):
    """What the rows of three weight matrices stand for. All languages share them."""

    sources: list[str]  # languages and treebanks
    tag_parts: list[str]
    relation_parts: list[str]


class Matrix(NamedTuple):
    """Rows of bytes, each with a step size of its own."""

    values: Int8s
    steps: Floats

    @staticmethod
    def of(weights: Floats) -> "Matrix":
        rows = weights.reshape(len(weights), -1)
        steps = np.abs(rows).max(1, initial=1e-9, keepdims=True) / 127
        return Matrix(np.rint(rows / steps).astype(np.int8), steps)

    def expand(self) -> Floats:
        return self.values * self.steps


class Teacher(NamedTuple):
    encoder: str  # its name on Hugging Face, or its folder
    sizes: Sizes
    names: Names
    languages: dict[str, Labels]
    weights: dict[str, Matrix]

    def of_language(self, language: str) -> "Teacher":
        return self._replace(languages={language: self.languages[language]})

    def check(self) -> None:
        require(self.languages and min(self.sizes) > 0)
        for language, labels in self.languages.items():
            require({language, labels.treebank} <= set(self.names.sources))
            require(labels.tags and all(len(tag.split()) == 2 for tag in labels.tags))
            labels.grammar.check()
            require({p for tag in labels.tags for p in tag_parts(tag)} <= {*self.names.tag_parts})
            used = {part for name in labels.relations for part in relation_parts(name)}
            require(used <= set(self.names.relation_parts))
        for values, steps in self.weights.values():
            require(values.ndim == 2 and steps.shape == (len(values), 1))


def tag_parts(tag: str) -> list[str]:
    upos, feats = tag.split()
    return [upos, f"{upos} _"] if feats == "_" else [upos, *feats.split("|")]


def relation_parts(relation: str) -> list[str]:
    return [relation.partition(":")[0], f"={relation}"]
