"""The metrics of the CoNLL 2018 shared task (Zeman et al. 2018)."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from udlite import formats
from udlite.document.table import NO_HEAD, Table, join_tables
from udlite.document.views import Document
from udlite.errors import UsageError
from udlite.evaluation.alignment import Layout, align
from udlite.files import PathLike
from udlite.kernels.arrays import Bools, Ints
from udlite.text.strings import Strings

Annotation = Document | Table | PathLike

METRICS_OF_STAGE = {
    "tokenize": ("Tokens", "Sentences", "Words"),
    "tag": ("UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    "parse": ("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
}
FUNCTION_RELATIONS = frozenset(("aux", "case", "cc", "clf", "cop", "det", "mark"))
CONTENT_RELATIONS = frozenset((
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod",
    "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative",
    "xcomp",
))  # fmt: skip
UNIVERSAL_FEATURES = frozenset((
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
))  # fmt: skip


@dataclass(frozen=True)
class Score:
    """How many units are right, and how many each side has. Ratios run from 0 to 1."""

    correct: int
    gold: int
    system: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.system, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.gold + self.system, 1)

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **asdict(self)}

    def __repr__(self) -> str:
        counts = f"correct={self.correct}, gold={self.gold}, system={self.system}"
        return f"Score(f1={self.f1:.4f}, {counts})"


class Labels(NamedTuple):
    """One column of both sides, as indices into `names`."""

    names: list[str]
    gold: Ints
    system: Ints

    @staticmethod
    def of(gold: Strings, system: Strings, reduce: Callable[[str], str] = str) -> "Labels":
        cells = gold.tolist() + system.tolist()
        names: dict[str, int] = {}
        code = {cell: names.setdefault(reduce(cell), len(names)) for cell in dict.fromkeys(cells)}
        codes = np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))
        return Labels(list(names), codes[: gold.size], codes[gold.size :])

    def among(self, names: frozenset[str]) -> tuple[Bools, Bools]:
        chosen = np.array([name in names for name in self.names], np.bool_)
        return chosen[self.gold], chosen[self.system]


class Comparison:
    """Two annotations of one text, word against word."""

    def __init__(self, gold: Table, system: Table) -> None:
        self.gold, self.system = gold, system
        self.layouts = Layout.of(gold), Layout.of(system)
        self.gold_rows, self.system_rows = align(*self.layouts)
        self.upos = Labels.of(gold.upos, system.upos)
        self.relations = Labels.of(gold.deprel, system.deprel, universal_relation)

    def agree(self, labels: Labels) -> Bools:
        """For each pair of partners, whether their labels are the same."""
        return labels.gold[self.gold_rows] == labels.system[self.system_rows]

    @cached_property
    def right(self) -> dict[str, Bools]:
        """For each metric on words, which pairs of partners count as correct."""
        gold, system, rows = self.gold, self.system, self.gold_rows
        upos = self.agree(self.upos)
        xpos = self.agree(Labels.of(gold.xpos, system.xpos))
        feats = self.agree(Labels.of(gold.feats, system.feats, _universal_features))
        lemma = self.agree(Labels.of(gold.lemma, system.lemma)) | gold.lemma.is_blank()[rows]
        head = self._heads_agree()
        arc = head & self.agree(self.relations)
        content = arc & self.relations.among(CONTENT_RELATIONS)[0][rows]
        return {
            "Words": np.ones(len(rows), np.bool_),
            "UPOS": upos,
            "XPOS": xpos,
            "UFeats": feats,
            "AllTags": upos & xpos & feats,
            "Lemmas": lemma,
            "UAS": head,
            "LAS": arc,
            "CLAS": content,
            "MLAS": content & upos & feats & self._function_words_agree(arc & upos & feats),
            "BLEX": content & lemma,
        }

    def scores(self) -> dict[str, Score]:
        gold, system = self.layouts
        scores = {
            "Tokens": _score_spans(gold.token_ends, system.token_ends),
            "Sentences": _score_spans(gold.sentence_ends, system.sentence_ends),
        }
        n_words = self.gold.n_words, self.system.n_words
        n_content = [int(side.sum()) for side in self.relations.among(CONTENT_RELATIONS)]
        for name, right in self.right.items():
            totals = n_content if name in ("CLAS", "MLAS", "BLEX") else n_words
            scores[name] = Score(int(right.sum()), *totals)
        return scores

    def _heads_agree(self) -> Bools:
        partner = np.full(self.system.n_words + 1, -2)
        partner[self.system_rows], partner[-1] = self.gold_rows, -1  # the last stands for the root
        same = (
            partner[self.system.parents()[self.system_rows]] == self.gold.parents()[self.gold_rows]
        )
        heads = self.gold.head[self.gold_rows], self.system.head[self.system_rows]
        return same & (heads[0] != NO_HEAD) & (heads[1] != NO_HEAD)

    def _function_words_agree(self, flawless: Bools) -> Bools:
        """Which pairs have, on both sides, no function word that is not `flawless`."""
        agree = np.ones(len(flawless), np.bool_)
        sides = (self.gold, self.gold_rows), (self.system, self.system_rows)
        for (table, rows), at_fault in zip(
            sides, self.relations.among(FUNCTION_RELATIONS), strict=True
        ):
            at_fault[rows[flawless]] = False
            agree &= ~np.isin(rows, table.parents()[at_fault])
        return agree


def evaluate(gold: Annotation, system: Annotation) -> dict[str, Score]:
    """Score one annotation of a text against another: Documents, or paths of CoNLL-U files."""
    return Comparison(as_table(gold), as_table(system)).scores()


def as_table(annotation: Annotation) -> Table:
    if isinstance(annotation, Table):
        return annotation
    if isinstance(annotation, Document):
        return annotation.table
    if not isinstance(annotation, str | os.PathLike) or "\n" in str(annotation):
        raise UsageError("expected a path or a Document; Document.from_conllu reads a string")
    items = formats.read(annotation, "conllu")
    return join_tables([item for item in items if isinstance(item, Table)])


def universal_relation(deprel: str) -> str:
    """`nmod:poss` is `nmod`."""
    return deprel.partition(":")[0]


def _universal_features(feats: str) -> str:
    items = feats.split("|")
    return "|".join(sorted(item for item in items if item.partition("=")[0] in UNIVERSAL_FEATURES))


def _score_spans(gold: Ints, system: Ints) -> Score:
    """Two ways to cut one text, each given as its cuts."""
    _, here, there = np.intersect1d(gold, system, return_indices=True)
    correct = (np.diff(here) == 1) & (np.diff(there) == 1)
    return Score(int(correct.sum()), len(gold) - 1, len(system) - 1)
