"""Mark the joints of compounds in a lemma list as a treebank's own lemmas do."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

SHORTEST_PART, UNLISTED = 3, 10**6
Row = tuple[str, str, str]


def joint_marker(rows: Sequence[Row], gold: Iterable[str], mark: str) -> Callable[[str], str]:
    """`rows` have the commonest forms first. A lemma of the treebank is marked as it is there."""
    known = {lemma.replace(mark, "").lower(): lemma.lower() for lemma in sorted(gold, key=len)}
    parts = _Parts(rows)
    places = parts.places(known)
    joints = {word: {*accumulate(map(len, known[word].split(mark)))} for word in known}
    classifier = HistGradientBoostingClassifier(max_depth=4, random_state=1)
    classifier.fit(parts.features(places), [at in joints[word] for word, at in places])

    places = parts.places(word for word in parts.lemmas if word not in known)
    for place in np.flatnonzero(classifier.predict(parts.features(places))):
        word, at = places[place]
        joints.setdefault(word, set()).add(at)

    def marked(lemma: str) -> str:
        own = joints.get(lemma.lower(), ())
        return "".join(mark * (at in own) + letter for at, letter in enumerate(lemma))

    return marked


class _Parts:
    """How likely a string is to begin or end a compound, by the list alone."""

    def __init__(self, rows: Sequence[Row]) -> None:
        ranked = list(enumerate(rows))[::-1]
        self.forms = {form.lower(): rank for rank, (form, _, _) in ranked}
        self.lemmas = {lemma.lower(): rank for rank, (_, lemma, _) in ranked}
        self.firsts, self.lasts = Counter[str](), Counter[str]()
        for word, at in self.places(self.lemmas):
            self.firsts[word[:at]] += word[at:] in self.lemmas
            self.lasts[word[at:]] += word[:at] in self.forms

    def places(self, words: Iterable[str]) -> list[tuple[str, int]]:
        return [
            (word, at)
            for word in words
            for at in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
            if word[:at] in self.forms or word[at:] in self.lemmas
        ]

    def features(self, places: list[tuple[str, int]]) -> np.ndarray:
        def of(word: str, first: str, last: str) -> list[int]:
            ranks = (
                table.get(part, UNLISTED)
                for table in (self.forms, self.lemmas)
                for part in (word, first, last)
            )
            sizes = len(first), len(last), self.firsts[first], self.lasts[last]
            return [*ranks, *sizes, ord(first[-1]), ord(last[0])]

        return np.array([of(word, word[:at], word[at:]) for word, at in places])
