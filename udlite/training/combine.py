"""Make treebanks fit to be trained on together."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from udlite.document.table import Table
from udlite.text.strings import Strings
from udlite.training.detokenize import detokenize
from udlite.training.treebanks import Treebank

SHARED_XPOS = 0.9  # a treebank with this share of its words' XPOS in the main one uses the same set
LEAST_MISSING, USED = 3, 0.3  # words of a sentence; share of the other sentences' words
Likeness = tuple[str, ...]
logger = logging.getLogger("udlite")


def combine(treebanks: list[Treebank], cap: float, rng: np.random.Generator) -> list[Treebank]:
    """The treebanks, the later ones cut to `cap` times the first's size and given its XPOS."""
    main, *others = (_completed(_completed(treebank, "xpos"), "feats") for treebank in treebanks)
    tables = (_capped(other, int(cap * main.table.n_words), rng) for other in others)
    return [
        main,
        *(other._replace(table=with_xpos_of(main.table, next(tables))) for other in others),
    ]


def with_spacing(treebank: Treebank, text: str) -> Treebank:
    """A tokenizer can learn nothing from a treebank in which every token has a space after it."""
    if "SpaceAfter=No" in treebank.table.tokens().misc.lines():
        return treebank
    source = "the given text" if text else "# text lines and punctuation (--text gives more)"
    logger.info("%s has no SpaceAfter=No; taking its spacing from %s", treebank.name, source)
    return treebank._replace(table=detokenize(treebank.table, text))


def _capped(treebank: Treebank, most_words: int, rng: np.random.Generator) -> Table:
    table = treebank.table
    if table.n_words <= most_words:
        return table
    order = rng.permutation(table.n_sentences)
    count = max(table.lengths[order].cumsum().searchsorted(most_words, "right"), 1)
    share = f"{count:,} of the {table.n_sentences:,} sentences of {treebank.name}"
    logger.info("using %s; --set extra_cap=N allows N times the first treebank", share)
    return table.select(np.sort(order[:count]))


def _completed(treebank: Treebank, name: str) -> Treebank:
    """Fill in a column where whole sentences lack it, or `_` would be learnt as their value.

    Each such word gets the commonest value of its form and UPOS, or else of its UPOS.
    """
    table, column = treebank.table, getattr(treebank.table, name)
    is_bare = np.minimum.reduceat(column.is_blank(), table.bounds[:-1]).repeat(table.lengths)
    if is_bare.all() or not is_bare.any():
        return treebank
    words = list(zip(table.form.tolist(), table.upos.tolist(), column.tolist(), strict=True))
    best = _commonest(
        (((form, upos), (upos,)), value) for form, upos, value in compress(words, ~is_bare)
    )
    guesses = [
        best.get((form, upos)) or best.get((upos,), "_")
        for form, upos, _ in compress(words, is_bare)
    ]
    filled = column.replace(is_bare, Strings.of(guesses))
    # A sentence whose words rarely have a value is complete as it is.
    expected = np.add.reduceat(~filled.is_blank() & is_bare, table.bounds[:-1]) >= LEAST_MISSING
    if (~column.is_blank()).sum() < USED * (~is_bare).sum() or not expected.any():
        return treebank
    logger.info(
        "%s sentences of %s have no %s; guessing it",
        f"{expected.sum():,}",
        treebank.name,
        name.upper(),
    )
    rows = table.words_of(expected.nonzero()[0])
    return treebank._replace(
        table=table._replace(**{name: column.replace(rows, filled.take(rows))})
    )


def _commonest(examples: Iterable[tuple[Sequence[Likeness], str]]) -> dict[Likeness, str]:
    votes: dict[Likeness, Counter[str]] = {}
    for likenesses, value in examples:
        for likeness in likenesses:
            votes.setdefault(likeness, Counter())[value] += 1
    return {likeness: counts.most_common(1)[0][0] for likeness, counts in votes.items()}


def with_xpos_of(main: Table, other: Table) -> Table:
    """Give each word the XPOS that the main treebank gives the words most like it."""
    known, own = set(main.xpos.tolist()), other.xpos.tolist()
    if sum(xpos in known and xpos != "_" for xpos in own) >= SHARED_XPOS * len(own):
        return other
    best = _commonest(zip(_likenesses(main), main.xpos.tolist(), strict=True))
    analyses = [(set(key[1].split("|")), key) for key in best if len(key) == 2]

    def choose(likenesses: Sequence[Likeness]) -> str:
        exact, (upos, feats) = likenesses
        if exact not in best and (upos, feats) not in best:
            values = set(feats.split("|"))
            similar = [(-len(values ^ others), key) for others, key in analyses if key[0] == upos]
            best[upos, feats] = best[max(similar)[1]] if similar else "_"
        return best.get(exact) or best[upos, feats]

    return other._replace(xpos=Strings.of(map(choose, _likenesses(other))))


def _likenesses(table: Table) -> list[tuple[Likeness, ...]]:
    rows = zip(
        table.form.lines().lower().split("\n"),
        table.upos.tolist(),
        table.feats.tolist(),
        strict=False,
    )
    return [((form, upos, feats), (upos, feats)) for form, upos, feats in rows]
