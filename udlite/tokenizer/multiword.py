"""Split multi-word tokens. The network says which tokens to split, and these rules say how."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from os.path import commonprefix
from typing import NamedTuple

from udlite.errors import require
from udlite.text.unicode import compose, is_invisible

LONGEST_ENDING = 12
CONTEXT = 3  # letters of the stem that a suffix rule may look at


class Splitter(NamedTuple):
    """Rules over lower-cased views. A suffix rule's first word is added to the stem."""

    whole: dict[str, list[str]]
    suffix: dict[str, list[str]]

    @staticmethod
    def learn(examples: Iterable[tuple[str, tuple[str, ...]]]) -> "Splitter":
        whole: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        suffix: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for (token, words), count in Counter(examples).items():
            whole[token][words] += count
            shared = len(commonprefix((token, words[0])))
            for stem in range(max(shared - CONTEXT, len(token) - LONGEST_ENDING, 1), shared + 1):
                suffix[token[stem:]][words[0][stem:], *words[1:]] += 1
        return Splitter(
            *(
                {key: list(counts.most_common(1)[0][0]) for key, counts in rules.items()}
                for rules in (whole, suffix)
            )
        )

    def split(self, form: str, view: str) -> list[str]:
        """The token's words, spelled as typed wherever they are part of it."""
        words = self.whole.get(view) or self._guess(view)
        if not words or " " in view:
            return [form]
        places: Sequence[int] = range(len(form))
        if len(form) != len(view):
            places = [at for at in places if not is_invisible(form[at])]
        if "".join(words) == view and len(places) == len(view):
            cuts = [0, *(places[end] for end in accumulate(map(len, words[:-1]))), len(form)]
            return [form[start:end] for start, end in pairwise(cuts)]
        if form.isupper() and len(form) > 1:
            return [compose(word.upper()) for word in words]
        return [compose(words[0].capitalize() if form[0].isupper() else words[0]), *words[1:]]

    def _guess(self, view: str) -> list[str] | None:
        for stem in range(max(len(view) - LONGEST_ENDING, 1), len(view)):
            if words := self.suffix.get(view[stem:]):
                return [view[:stem] + words[0], *words[1:]]
        return None

    def check(self) -> None:
        require(all(len(words) > 1 and all(words) for words in self.whole.values()))
        require(all(len(words) > 1 and all(words[1:]) for words in self.suffix.values()))
