"""Make one training table of a main treebank and others."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from udlite.document.table import Table
from udlite.text.strings import Strings
from udlite.training.detokenize import detokenize

SHARED_XPOS = 0.9  # a treebank with this share of its words' XPOS in the main one uses the same set
logger = logging.getLogger("udlite")


def with_spacing(table: Table, name: str, text: str) -> Table:
    """A tokenizer can learn nothing from a treebank in which every token has a space after it."""
    if "SpaceAfter=No" in table.tokens().misc.lines():
        return table
    source = (
        "the given text" if text else "its # text lines and common punctuation (--text gives more)"
    )
    logger.info("%s has no SpaceAfter=No; taking its spacing from %s", name, source)
    return detokenize(table, text)


def capped(table: Table, name: str, most_words: int, rng: np.random.Generator) -> Table:
    if table.n_words <= most_words:
        return table
    order = rng.permutation(table.n_sentences)
    kept = np.sort(order[: max(table.lengths[order].cumsum().searchsorted(most_words, "right"), 1)])
    logger.info(
        "using %s of the %s sentences of %s; --set extra_cap=N allows N times the first treebank",
        *(f"{len(kept):,}", f"{table.n_sentences:,}", name),
    )
    return table.select(kept)


def with_xpos_of(main: Table, other: Table) -> Table:
    """Give each word the XPOS that the main treebank gives the words most like it."""
    known, own = set(main.xpos.tolist()), other.xpos.tolist()
    if sum(xpos in known and xpos != "_" for xpos in own) >= SHARED_XPOS * len(own):
        return other
    votes: dict[tuple[str, ...], Counter[str]] = {}
    for likenesses, xpos in zip(_likenesses(main), main.xpos.tolist(), strict=True):
        for likeness in likenesses:
            votes.setdefault(likeness, Counter())[xpos] += 1
    best = {likeness: counts.most_common(1)[0][0] for likeness, counts in votes.items()}
    analyses = [(set(key[1].split("|")), key) for key in best if len(key) == 2]

    def choose(likenesses: Sequence[tuple[str, ...]]) -> str:
        exact, (upos, feats) = likenesses
        if exact not in best and (upos, feats) not in best:
            values = set(feats.split("|"))
            similar = [(-len(values ^ others), key) for others, key in analyses if key[0] == upos]
            best[upos, feats] = best[max(similar)[1]] if similar else "_"
        return best.get(exact) or best[upos, feats]

    return other._replace(xpos=Strings.of(map(choose, _likenesses(other))))


def _likenesses(table: Table) -> list[tuple[tuple[str, ...], ...]]:
    rows = zip(
        table.form.lines().lower().split("\n"),
        table.upos.tolist(),
        table.feats.tolist(),
        strict=False,
    )
    return [((form, upos, feats), (upos, feats)) for form, upos, feats in rows]
