"""Give today's labels to a training file of an earlier release."""

from collections import Counter
from collections.abc import Iterable

import udlite
from udlite.document.table import Table
from udlite.text.strings import Strings
from udlite.training.treebanks import Treebank

LEAST_MISSED = 20  # a release lacks a label if it should have so many uses, and has under a tenth
SHARE_OF_NEW, SHARE_OF_STALE = 0.15, 0.05  # rarer changes of relation are the model's own slips


class Update:
    """Only labels that one release lacks are touched. A model of today's file chooses them."""

    def __init__(self, older: Table, today: Treebank) -> None:
        self._nlp = udlite.train(today, parts=["tagger", "parser"], parser_epochs=12)
        self._new_features = _missed(_feature_names(today.table), _feature_names(older))
        before, now = older.deprel.tolist(), today.table.deprel.tolist()
        stale, new = _missed(before, now), _missed(now, before)
        guessed = self._relations(older)
        changes = Counter(zip(before, guessed, strict=True))
        n_before, n_guessed = Counter(before), Counter(guessed)
        self._changes = {
            (old, guess)
            for (old, guess), count in changes.items()
            if (guess in new and count >= SHARE_OF_NEW * n_guessed[guess])
            or (old in stale and count >= SHARE_OF_STALE * n_before[old])
        }
        self._usual = {
            old: guess for (old, guess), _ in changes.most_common()[::-1] if old in stale
        }

    def __call__(self, table: Table) -> Table:
        deprel = Strings.of(
            guess if (old, guess) in self._changes else self._usual.get(old, old)
            for old, guess in zip(table.deprel.tolist(), self._relations(table), strict=True)
        )
        guessed = with_features(table, self._nlp).feats.tolist()
        feats = Strings.of(map(self._merged, table.feats.tolist(), guessed))
        return table._replace(feats=feats, deprel=deprel)

    def _relations(self, table: Table) -> list[str]:
        bare = udlite.Document.from_table(_without(table, "xpos", "deprel"))
        return self._nlp.parse(bare, fill=True).table.deprel.tolist()

    def _merged(self, own: str, guessed: str) -> str:
        values = {name: value for name, value in _pairs(guessed) if name in self._new_features}
        values |= dict(_pairs(own))
        return "|".join(f"{name}={values[name]}" for name in sorted(values, key=str.lower)) or "_"


def with_features(table: Table, nlp: udlite.Pipeline) -> Table:
    """The tagger's XPOS and FEATS, to suit the table's UPOS."""
    return nlp.tag(udlite.Document.from_table(_without(table, "xpos", "feats")), fill=True).table


def _without(table: Table, *columns: str) -> Table:
    return table._replace(**dict.fromkeys(columns, Strings.repeat("_", table.n_words)))


def _pairs(feats: str) -> Iterable[tuple[str, str]]:
    return (pair.partition("=")[::2] for pair in feats.split("|") if pair != "_")


def _feature_names(table: Table) -> list[str]:
    return [pair.partition("=")[0] for feats in table.feats.tolist() for pair in feats.split("|")]


def _missed(labels: list[str], others: list[str]) -> set[str]:
    found, scale = Counter(others), len(others) / len(labels)
    return {x for x, n in Counter(labels).items() if n * scale >= max(LEAST_MISSED, 10 * found[x])}
