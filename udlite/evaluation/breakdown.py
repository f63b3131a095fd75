"""Where an annotation goes wrong: by label, by sentence, by subtree, and on unseen words."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from udlite.document.table import NO_HEAD
from udlite.evaluation.alignment import Layout
from udlite.evaluation.metrics import Comparison, Labels, Score
from udlite.kernels.arrays import Array, Bools, Ints, owners
from udlite.text.strings import Strings

WORD_METRICS = ("UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS")
N_CONFUSIONS = 10

Knows = Callable[[Strings], Bools]


def breakdown(
    comparison: Comparison, metrics: Collection[str], knows: Knows | None = None
) -> dict[str, Any]:
    """The details behind `metrics`. `knows` tells which forms were seen in training."""
    right = comparison.right
    on_words = [name for name in WORD_METRICS if name in metrics]
    details: dict[str, Any] = {}
    if "UPOS" in metrics:
        details["tags"] = _by_label(comparison, comparison.upos, right["UPOS"], right["Words"])
    if "LAS" in metrics:
        relations = comparison.relations
        details["relations"] = _by_label(comparison, relations, right["LAS"], right["UAS"])
        details["spans"] = _subtree_spans(comparison)
    if on_words:
        details["by_sentence"] = {name: _by_sentence(comparison, right[name]) for name in on_words}
    if on_words and knows:
        gold, system = ~knows(comparison.gold.form), ~knows(comparison.system.form)
        unseen = gold[comparison.gold_rows] & system[comparison.system_rows]
        totals = int(gold.sum()), int(system.sum())
        details["unseen"] = {
            name: Score(int((right[name] & unseen).sum()), *totals) for name in on_words
        }
    return details


def knows_forms(seen: Collection[str]) -> Knows:
    return lambda forms: np.array([form in seen for form in forms.tolist()], np.bool_)


def _by_label(comparison: Comparison, labels: Labels, right: Bools, placed: Bools) -> Any:
    """Each label's score, commonest first, and the confusions among the `placed` pairs."""
    names = labels.names
    gold, system = labels.gold[comparison.gold_rows], labels.system[comparison.system_rows]
    counts = (np.bincount(codes, minlength=len(names)) for codes in (gold[right], *labels[1:]))
    scores = dict(zip(names, map(Score, *(count.tolist() for count in counts)), strict=True))
    scores.pop("_", None)
    wrong = placed & ~right
    confusions = Counter(zip(gold[wrong].tolist(), system[wrong].tolist(), strict=True))
    return {
        "scores": dict(sorted(scores.items(), key=lambda item: (-item[1].gold, item[0]))),
        "macro_f1": sum(score.f1 for score in scores.values()) / max(len(scores), 1),
        "confusions": [
            {"gold": names[wanted], "system": names[given], "count": count}
            for (wanted, given), count in confusions.most_common(N_CONFUSIONS)
        ],
    }


def _by_sentence(comparison: Comparison, right: Bools) -> float:
    """The share of a gold sentence's words that are right, averaged over sentences."""
    gold = comparison.gold
    sentences = owners(gold.bounds)[comparison.gold_rows[right]]
    return float((1 / gold.lengths[sentences]).sum() / max(gold.n_sentences, 1))


def _subtree_spans(comparison: Comparison) -> dict[str, Score]:
    """Subtrees by the text that they cover, whichever word is their head."""
    labelled = []
    for layout, relations in zip(comparison.layouts, comparison.relations[1:], strict=True):
        parsed = layout.table.head != NO_HEAD
        spans = _fingerprints(layout)[parsed].tolist()
        labelled.append(list(zip(spans, relations[parsed].tolist(), strict=True)))
    unlabelled = [[span for span, _ in side] for side in labelled]
    return {"unlabelled": _overlap(*unlabelled), "labelled": _overlap(*labelled)}


def _overlap(gold: list[Any], system: list[Any]) -> Score:
    return Score((Counter(gold) & Counter(system)).total(), len(gold), len(system))


def _fingerprints(layout: Layout) -> Array:
    """For each word, 64 bits that stand for the text under its subtree, gaps and all.

    A word counts as the hash of where it ends less that of where it starts, so the sum over a
    stretch of text does not depend on how it is cut into words.
    """
    table, sizes = layout.table, np.diff(layout.token_words)
    within = np.arange(table.n_words) - layout.token_words[:-1].repeat(sizes)
    starts = np.append(
        (layout.token_ends[:-1].repeat(sizes) << 20) + within, len(layout.text) << 20
    )
    sums = np.append(np.diff(_scramble(starts)), np.uint64(0))  # the last is above every root
    ancestors = np.append(table.parents(), -1)
    for _ in range(int(table.lengths.max(initial=0)).bit_length()):  # twice as deep each time
        np.add.at(sums, ancestors, sums.copy())
        ancestors = ancestors[ancestors]
    return sums[:-1]


def _scramble(values: Ints) -> Array:
    """SplitMix64's finaliser."""
    bits = values.astype(np.uint64)
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return bits ^ bits >> 31
