"""Warning flags on trees, learnt from a treebank. After Nivre, "Harvest Time"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from udlite.corpus.settings import MIN_CONFIDENCE
from udlite.document.table import Table
from udlite.document.trees import are_trees, per_sentence, sift, with_notes
from udlite.errors import InputError
from udlite.evaluation.metrics import Annotation, as_table
from udlite.kernels.arrays import Array, Bools, Ints, owners
from udlite.text.strings import Strings

KINDS = (
    "not-a-tree",
    "unknown-label",
    "tag-mismatch",
    "forbidden-child",
    "forbidden-sibling",
    "missing-child",
    "missing-sibling",
    "low-confidence",
)

# Treebanks have slips too, so neither "never" nor "always" is taken to the letter.
NEVER = 0.001
ALWAYS = 0.97
MIN_EVIDENCE = 20  # uses of a relation, before anything is obligatory for it
UNKNOWN = 0  # the code of a label that the treebank lacks

_CONFIDENCE = re.compile(r"(?:^|\|)Confidence=(\d*\.?\d+)")


class Company(NamedTuple):
    """Which relations are never, and which always, found beside a word of each relation."""

    forbidden: Bools  # (relations, relations)
    obligatory: Bools

    @staticmethod
    def learn(relations: Ints, neighbours: Any) -> "Company":
        uses = np.bincount(relations, minlength=neighbours.shape[1])
        words, others = neighbours.nonzero()
        counts = np.zeros((len(uses), len(uses)))
        np.add.at(counts, (relations[words], others), 1)
        forbidden = counts <= NEVER * np.minimum.outer(uses, uses)
        forbidden[UNKNOWN] = forbidden[:, UNKNOWN] = False  # that has a flag of its own
        return Company(
            forbidden, (counts >= ALWAYS * uses[:, None]) & (uses >= MIN_EVIDENCE)[:, None]
        )

    def faults(self, relations: Ints, neighbours: Any) -> tuple[Bools, Bools]:
        """The words that have a forbidden neighbour, and those that lack an obligatory one."""
        words, others = neighbours.nonzero()
        forbidden, present = (
            np.bincount(words, rule[relations[words], others], len(relations)) for rule in self
        )
        return forbidden > 0, present < self.obligatory.sum(1)[relations]


class Checker:
    """What the trees of a gold treebank look like."""

    def __init__(self, gold: Annotation, min_confidence: float = MIN_CONFIDENCE) -> None:
        table = as_table(gold)
        table = table.select(are_trees(table).nonzero()[0])
        if not table.n_sentences:
            raise InputError("the treebank has no complete tree to learn from")
        self.min_confidence = min_confidence
        self._tags, self._relations = _inventory(table.upos), _inventory(table.deprel)
        tags, head_tags, relations, children, siblings = self._describe(table)
        counts = np.zeros((len(self._relations) + 1, *[len(self._tags) + 2] * 2))
        np.add.at(counts, (relations, tags, head_tags), 1)
        self._misfit = counts <= NEVER * counts.sum((1, 2), keepdims=True)
        self._misfit[UNKNOWN] = self._misfit[:, UNKNOWN] = self._misfit[:, :, UNKNOWN] = False
        self._children = Company.learn(relations, children)
        self._siblings = Company.learn(relations, siblings)

    def flags(self, annotation: Annotation) -> Bools:
        """Which flags each word has: (words, KINDS). A sentence's own is on its first word."""
        table = as_table(annotation)
        tags, head_tags, relations, children, siblings = self._describe(table)
        broken = np.zeros(table.n_words, np.bool_)
        broken[table.bounds[:-1]] = ~are_trees(table)
        forbidden_child, missing_child = self._children.faults(relations, children)
        forbidden_sibling, missing_sibling = self._siblings.faults(relations, siblings)
        return np.column_stack((
            broken,
            (tags == UNKNOWN) | (relations == UNKNOWN),
            self._misfit[relations, tags, head_tags],
            forbidden_child,
            forbidden_sibling,
            missing_child,
            missing_sibling,
            _confidence(table) < self.min_confidence,
        ))  # fmt: skip

    def counts(self, annotation: Annotation) -> Ints:
        """How many flags each sentence has."""
        table = as_table(annotation)
        return per_sentence(table, self.flags(table).sum(1))

    def _describe(self, table: Table) -> tuple[Ints, Ints, Ints, Any, Any]:
        """Each word's tag, its head's, its relation, and those of its children and siblings."""
        tags, relations = _codes(table.upos, self._tags), _codes(table.deprel, self._relations)
        parents = table.parents()
        head_tags = np.append(tags, len(self._tags) + 1)[parents]
        words = (parents >= 0).nonzero()[0]
        shape = table.n_words + 1, len(self._relations) + 1  # the last row, a root's, stays empty
        ones = np.ones(len(words), np.int32)
        children = csr_array((ones, (parents[words], relations[words])), shape)
        own = csr_array((ones, (words, relations[words])), shape)
        return tags, head_tags, relations, children[:-1], children[parents] - own[:-1]


@dataclass
class Tally:
    """What a check has seen so far."""

    sentences: int = 0
    flagged: int = 0
    kept: int = 0
    flags_by_kind: Counter[str] = field(default_factory=Counter)
    sentences_by_kind: Counter[str] = field(default_factory=Counter)


def check(
    tables: Iterable[Table], checker: Checker, tally: Tally, max_flags: int | None = None
) -> Iterator[Table]:
    """The sentences with at most `max_flags`, each with its flags in a comment."""

    def mark(table: Table) -> tuple[Table, Bools]:
        words, kinds = checker.flags(table).nonzero()
        sentences = owners(table.bounds)[words]
        names = [KINDS[kind] for kind in kinds.tolist()]
        notes: dict[int, list[str]] = defaultdict(list)
        for sentence, id, name in zip(
            sentences.tolist(), table.ids()[words].tolist(), names, strict=True
        ):
            notes[sentence].append(f"{id}:{name}")
        counts = np.bincount(sentences, minlength=table.n_sentences)
        chosen = counts <= (np.inf if max_flags is None else max_flags)
        tally.sentences += table.n_sentences
        tally.flagged += len(notes)
        tally.kept += int(chosen.sum())
        tally.flags_by_kind.update(names)
        distinct = set(zip(sentences.tolist(), names, strict=True))
        tally.sentences_by_kind.update(name for _, name in distinct)
        return with_notes(table, "flags", {s: " ".join(n) for s, n in notes.items()}), chosen

    return sift(map(mark, tables))


def _inventory(column: Strings) -> dict[str, int]:
    return {name: code for code, name in enumerate(sorted(set(column.tolist())), UNKNOWN + 1)}


def _codes(column: Strings, inventory: dict[str, int]) -> Ints:
    return np.array([inventory.get(cell, UNKNOWN) for cell in column.tolist()], np.int64)


def _confidence(table: Table) -> Array:
    """The parser's own, or what it wrote in MISC; 1 where there is none."""
    if table.confidence is not None:
        return table.confidence
    cells = table.misc.tolist()
    values = {cell: float(m[1]) if (m := _CONFIDENCE.search(cell)) else 1 for cell in set(cells)}
    return np.array([values[cell] for cell in cells])
