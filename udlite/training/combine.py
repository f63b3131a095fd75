"""Make treebanks fit to be trained on together."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Ints
from udlite.tagger.given import predict_given
from udlite.tagger.model import Tagger
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import Kinship, spell
from udlite.text.strings import Strings
from udlite.training.detokenize import detokenize
from udlite.training.raw import Unit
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


def with_spacing(treebank: Treebank, units: list[Unit]) -> Treebank:
    """A tokenizer can learn nothing from a treebank in which every token has a space after it."""
    if "SpaceAfter=No" in treebank.table.tokens().misc.lines():
        return treebank
    text = "\n".join(unit.text for unit in units)
    source = "the given text" if text else "# text lines and punctuation (--text gives more)"
    logger.info("%s has no SpaceAfter=No; taking its spacing from %s", treebank.name, source)
    return treebank._replace(table=detokenize(treebank.table, text))


def completed_by(tagger: Tagger, kinship: Kinship, table: Table) -> Table:
    """Where a treebank has no XPOS or no FEATS at all, a base model must not unlearn them."""
    lacking = [name for name in ("xpos", "feats") if getattr(table, name).is_blank().all()]
    lacking = [name for name in lacking if not getattr(tagger.tagset, name).is_blank().all()]
    if not lacking or table.upos.is_blank().all():
        return table
    cells = predict_given(tagger, table, spell(table.form, kinship), "feats" not in lacking)
    return table.filled(**{name: getattr(cells, name) for name in lacking})


def conforming(silver: Table, gold: Table) -> Table:
    """Silver data with the treebank's XPOS, and with its lemma for each word that it has."""
    silver, size = with_xpos_of(gold, silver), silver.n_words
    has_lemma = (~gold.lemma.is_blank()).nonzero()[0]
    for names in ("form", "upos"), ("form", "upos", "feats"):
        own, known = (hash_strings(*(getattr(t, name) for name in names)) for t in (silver, gold))
        kinds = distinct(np.append(own, known[has_lemma])).numbers
        pairs = distinct(hash_strings(gold.lemma)[has_lemma] ^ known[has_lemma]).numbers
        order = np.argsort(
            np.bincount(pairs)[pairs], kind="stable"
        )  # the commonest is written last
        donors = np.full(len(kinds), -1)
        donors[kinds[size:][order]] = has_lemma[order]
        rows = (donors[kinds[:size]] >= 0).nonzero()[0]
        silver = silver._replace(
            lemma=silver.lemma.replace(rows, gold.lemma.take(donors[kinds[rows]]))
        )
    return silver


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
    kinds, firsts = distinct(hash_strings(other.form, other.upos, other.xpos, other.feats))
    known, own = set(main.xpos.tolist()) - {"_"}, other.xpos.take(firsts).tolist()
    if np.array([xpos in known for xpos in own])[kinds].sum() >= SHARED_XPOS * len(kinds):
        return other
    best = _commonest(
        zip(_likenesses(main, np.arange(main.n_words)), main.xpos.tolist(), strict=True)
    )
    analyses = [(set(key[1].split("|")), key) for key in best if len(key) == 2]

    def choose(likenesses: Sequence[Likeness]) -> str:
        exact, (upos, feats) = likenesses
        if exact not in best and (upos, feats) not in best:
            values = set(feats.split("|"))
            similar = [(-len(values ^ others), key) for others, key in analyses if key[0] == upos]
            best[upos, feats] = best[max(similar)[1]] if similar else "_"
        return best.get(exact) or best[upos, feats]

    return other._replace(xpos=Strings.of(map(choose, _likenesses(other, firsts))).take(kinds))


def _likenesses(table: Table, words: Ints) -> list[tuple[Likeness, ...]]:
    forms, uposes, feats = (
        column.take(words).tolist() for column in (table.form, table.upos, table.feats)
    )
    rows = zip(map(str.lower, forms), uposes, feats, strict=True)
    return [((form, upos, feats), (upos, feats)) for form, upos, feats in rows]
