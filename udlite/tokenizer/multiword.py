"""Split multi-word tokens. The rules are over lower-cased views."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from udlite.document.spacing import spans_within
from udlite.errors import require
from udlite.text.spelling import spell
from udlite.text.strings import Strings
from udlite.text.unicode import compose, is_invisible

LONGEST_AFFIX, LONGEST_TOKEN = 12, 200
REMEMBERED = 50_000  # tokens
ACUTE = "\u0301"
Rules = dict[str, list[str]]


class Split(NamedTuple):
    words: list[str]
    spans: list[tuple[int, int]]  # in the token


@dataclass(frozen=True)
class Clitics:
    """Endings that come off known words whatever the network says: `lo` off `comprar`."""

    tails: Rules = field(default_factory=dict)
    hosts: frozenset[str] = frozenset()
    stressed_hosts: frozenset[str] = frozenset()  # these gain an acute accent before a tail
    exceptions: frozenset[str] = frozenset()  # words of their own that only look so

    def analyses(self, view: str) -> Iterator[list[str]]:
        for cut in range(max(len(view) - LONGEST_AFFIX, 1), len(view)):
            if tail := self.tails.get(view[cut:]):
                host = view[:cut]
                if host in self.hosts:
                    yield [host, *tail]
                elif (plain := unstressed(host)) != host and plain in self.stressed_hosts:
                    yield [plain, *tail]

    def split(self, view: str) -> list[str] | None:
        return None if view in self.exceptions else next(self.analyses(view), None)


@dataclass(frozen=True)
class Splitter:
    whole: Rules = field(default_factory=dict)
    certain: frozenset[str] = frozenset()  # those of `whole` that need no word from the network
    clitics: Clitics = Clitics()
    # For other tokens that the network proposes. The word beside the stem is joined to it.
    suffixes: Rules = field(default_factory=dict)
    prefixes: Rules = field(default_factory=dict)
    commonness: dict[str, int] = field(default_factory=dict)  # of stems and prefixes, as logarithms

    @cached_property
    def split(self) -> Callable[[str, bool], Split]:
        """From a token, and whether the network proposes to split it."""
        return lru_cache(REMEMBERED)(self._split)

    def _split(self, form: str, is_proposed: bool) -> Split:
        [view] = spell(Strings.of([form]), is_composed=True).views(lower=True)
        words = None if " " in view else self.analyse(view, is_proposed)
        words = _as_typed(words, form, view) if words else [form]
        return Split(words, spans_within(form, words))

    def analyse(self, view: str, is_proposed: bool) -> list[str] | None:
        if view in self.whole:
            return self.whole[view] if is_proposed or view in self.certain else None
        words = self.clitics.split(view)
        if words or not is_proposed or view in self.clitics.exceptions:
            return words
        # A guess only cuts the token; it never invents a word.
        guesses = (g for g in self._guesses(view) if _letters("".join(g[1])) == _letters(view))
        return max(guesses, key=lambda guess: guess[0], default=(0, None))[1]

    def _guesses(self, view: str) -> Iterator[tuple[int, list[str]]]:
        """Each with a score. Of equals the first is best: the longest suffix."""
        common = self.commonness
        for cut in range(max(len(view) - LONGEST_AFFIX, 1), len(view)):
            if words := self.suffixes.get(view[cut:]):
                stem = view[:cut] + words[0]
                yield (
                    common.get(stem, 0) + common.get(f"-{words[-1]}", 0),
                    [*self._known(stem), *words[1:]],
                )
        for cut in range(1, min(len(view) - 1, LONGEST_AFFIX)):
            if words := self.prefixes.get(view[:cut]):
                stem = view[cut:]
                score = common.get(stem, 0) + common.get(f"{view[:cut]}-", 0)
                yield score, [*words, *self._known(stem)]

    def _known(self, stem: str) -> list[str]:
        return self.whole[stem] if stem in self.certain else [stem]

    def check(self) -> None:
        require(all(len(words) > 1 and all(words) for words in self.whole.values()))
        require(all(len(words) > 1 and all(words[1:]) for words in self.suffixes.values()))
        rules = *self.prefixes.values(), *self.clitics.tails.values()
        require(all(map(all, rules)))
        every = "".join(map("".join, (*rules, *self.whole.values(), *self.suffixes.values())))
        require("\n" not in every and "\t" not in every)


def unstressed(word: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace(ACUTE, ""))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text)))


def _as_typed(words: list[str], form: str, view: str) -> list[str]:
    """The words, spelled as typed wherever they are part of the token."""
    places: Sequence[int] = range(len(form))
    if len(form) != len(view):
        places = [at for at in places if not is_invisible(form[at])]
    if "".join(words) == view and len(places) == len(view):
        cuts = [0, *(places[end] for end in accumulate(map(len, words[:-1]))), len(form)]
        return [form[start:end] for start, end in pairwise(cuts)]
    if form.isupper() and len(form) > 1:
        return [compose(word.upper()) for word in words]
    return [compose(words[0].capitalize() if form[0].isupper() else words[0]), *words[1:]]
