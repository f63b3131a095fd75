"""Learn all of a tokenizer but its network."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Passage
from udlite.document.table import Table
from udlite.kernels.arrays import Bools
from udlite.text.hashing import NO_KEYS, Index, key_counts
from udlite.text.spelling import EXACT, LOWER, NO_KINSHIP, PREFIX, SHAPE, SUFFIX, spell
from udlite.text.strings import Strings
from udlite.tokenizer.listing import APART, INNER, SEVERAL, STARTER, WHOLE, listing_of
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.passages import label_passages
from udlite.tokenizer.pieces import N_CUTS, N_SCRIPTS, cut_pieces
from udlite.tokenizer.rules import ANYWHERE, GOES_ON, IN_NUMBERS, INSIDE, NOWHERE, Conventions
from udlite.training.kin import find_kin
from udlite.training.raw import Unit
from udlite.training.tokenizer.abbreviations import find_abbreviations
from udlite.training.tokenizer.samples import Sample
from udlite.training.tokenizer.splits import Lemmas, learn_splitter

FEATURES = np.array([EXACT, LOWER, SHAPE, SUFFIX, SUFFIX + 1, SUFFIX + 2, SUFFIX + 3, PREFIX + 2])
# For a cut within a run, tokens must end in so much of its script or context, and so often.
SCRIPT_SHARE, CONTEXT_SHARE, FEWEST_ENDS = 0.02, 0.1, 3
LEAST_SPACED, SPACED_SHARE = 3, 1 / 2000  # tokens with spaces, for a treebank to have such
MOST_COMPOUNDS, WHOLE_SHARE = 4000, 0.7
_COMPOUND = re.compile(r"[^\W\d]+(?:-[^\W\d]+)+")
_MARKED = re.compile(r"[^\W\d]+(?:['-][^\W\d]+)+")


class Sources(NamedTuple):
    """What a tokenizer may learn from besides a treebank."""

    units: list[Unit]
    tokens: dict[str, list[str]]  # a token, with its words if it has several
    lemmas: Lemmas  # in lower case
    language: str | None


class Learnt(NamedTuple):
    conventions: Conventions
    splitter: Splitter
    starters: set[str]


def learn_conventions(
    gold: Table, samples: list[Sample], sources: Sources, base: Tokenizer | None
) -> Learnt:
    """`samples` are the treebank's sentences."""
    tokens = gold.tokens()
    texts = [sample.text.decode() for sample in samples]
    texts += [unit.text for unit in sources.units]
    given = {token: words for token, words in sources.tokens.items() if words}
    given = dict(zip(views(given), map(views, given.values()), strict=True))
    words = views(gold.form.tolist())
    groups = (tuple(words[a:b]) for a, b in pairwise(tokens.bounds.tolist()))
    examples = Counter(zip(views(tokens.form.tolist()), groups, strict=True))
    raw_words = Counter(re.findall(r"\w+", " ".join(texts).lower()))
    splitter, endings = learn_splitter(
        examples, given, sources.lemmas, raw_words, base.splitter if base else Splitter()
    )

    singles = [token for token, words in sources.tokens.items() if not words]
    entries = find_abbreviations(gold, texts, singles, sources.lemmas, sources.language)
    for token in splitter.certain:
        entries[token] = entries.get(token, 0) | SEVERAL | WHOLE
    entries |= {token: WHOLE | APART for token in singles if not token.endswith(".")}
    entries |= dict.fromkeys(_inner_marks(tokens.form.tolist()), INNER)

    spaces, ending_keys = _learn_spaces(tokens.form.tolist()), _ending_keys(endings)
    kinship = NO_KINSHIP._replace(characters=find_kin(gold))
    known = Conventions(_learn_cuts(samples), spaces, kinship, NO_KEYS, ending_keys, FEATURES)
    if base:  # its network knows only its own pieces
        old = base.conventions
        known = old._replace(
            spaces=max(spaces, old.spaces), endings=ending_keys if endings else old.endings
        )
    conventions = known._replace(
        listed=listing_of(entries, known.cuts, known.kinship, known.listed)
    )
    return Learnt(conventions, splitter, {word for word, bits in entries.items() if bits & STARTER})


def with_compounds(tokenizer: Tokenizer, gold: Table, lemmas: Lemmas) -> Tokenizer:
    """List the words with a mark inside that the treebank keeps whole.

    If it does so with listed compounds, add those of them that the network would cut.
    """
    forms = [form.replace("’", "'") for form in gold.tokens().form.lines().lower().split("\n")]
    whole, cut = Counter(forms), Counter(map("".join, pairwise(forms)))
    cut.update(map("".join, zip(forms, forms[1:], forms[2:], strict=False)))
    entries = {f: WHOLE for f, n in whole.items() if n > 1 + 4 * cut[f] and _MARKED.fullmatch(f)}
    listed = [f for f, own in lemmas.items() if _COMPOUND.fullmatch(f) and "-" in "".join(own)]
    n_whole, n_cut = (sum(counts[form] for form in listed) for counts in (whole, cut))
    if n_whole > WHOLE_SHARE * (n_whole + n_cut):
        is_cut = np.zeros(len(listed), np.bool_)
        for case in str.lower, str.capitalize:
            _, _, pieces, labels = label_passages(tokenizer, [Passage(case(f)) for f in listed])
            is_cut |= np.add.reduceat(labels["ends"] != INSIDE, pieces.bounds[:-1], dtype=int) > 1
        entries |= {listed[n]: WHOLE for n in is_cut.nonzero()[0][:MOST_COMPOUNDS]}
    known = tokenizer.conventions
    known = known._replace(listed=listing_of(entries, known.cuts, known.kinship, known.listed))
    return replace(tokenizer, conventions=known)


def views(forms: Iterable[str]) -> list[str]:
    spelling = spell(Strings.of(forms))
    return list(map(spelling.views(lower=True).__getitem__, spelling.types.tolist()))


def cuts_scripts(cuts: Bools) -> bool:
    """Whether the language is written without spaces."""
    return bool(cuts[1:N_SCRIPTS].any())


def _learn_cuts(samples: list[Sample]) -> Bools:
    """The contexts in which tokens end inside a run often enough to be worth a step."""
    rows = cut_pieces([s.text.decode() for s in samples], np.ones(N_CUTS, np.bool_)).rows
    rows = rows[rows["context"] >= 0]
    labels = np.frombuffer(b"".join(sample.labels for sample in samples), np.uint8)
    ends = np.bincount(rows["context"][labels[rows["start"] - 1] != GOES_ON], minlength=N_CUTS)
    shares = np.where(np.arange(N_CUTS) < N_SCRIPTS, SCRIPT_SHARE, CONTEXT_SHARE)
    return ends >= np.maximum(shares * np.bincount(rows["context"], minlength=N_CUTS), FEWEST_ENDS)


def _learn_spaces(forms: list[str]) -> int:
    spaced = [form for form in forms if len(form.split()) > 1]
    n_numbers = sum(bool(re.search(r"\d\s\d", form)) for form in spaced)
    if len(spaced) - n_numbers >= max(LEAST_SPACED, SPACED_SHARE * len(forms)):
        return ANYWHERE
    return IN_NUMBERS if n_numbers >= LEAST_SPACED else NOWHERE


def _inner_marks(forms: list[str]) -> list[str]:
    """Those of Markdown's marks that often join a word to a sign."""
    found = (re.findall(r"[^\w*]([_*])[^\W_]|[^\W_]([_*])[^\w*]", form) for form in forms)
    counts = Counter(mark for own in found for mark in {*map("".join, own)})
    return [mark for mark, n in counts.items() if n >= max(LEAST_SPACED, SPACED_SHARE * len(forms))]


def _ending_keys(endings: set[str]) -> Index:
    spelling = spell(Strings.of(sorted(endings)))
    lengths = np.diff(spelling.spans)[:, 0]
    return Index.of(key_counts(spelling.keys[np.arange(len(lengths)), SUFFIX + lengths - 1])[0])
