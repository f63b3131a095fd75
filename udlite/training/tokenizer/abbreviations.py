"""Find abbreviations and the words that begin sentences, after Punkt (Kiss and Strunk, 2006).

An abbreviation is a word that a full stop nearly always follows, and after which a sentence seldom
seems to begin.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from udlite.document.table import Table
from udlite.tokenizer.listing import ABBREVIATION, DOTTED, NUMBERING, STARTER, TRAILING

FUNCTION_TAGS = {"ADP", "ADV", "AUX", "CCONJ", "DET", "PRON", "SCONJ"}
MOST_STARTERS = 300  # from raw text
LONGEST = 8  # letters between an abbreviation's stops
LONGEST_WORD = 4  # likewise, if a lemma list has it for a word
ENDING_SHARE = 0.25  # of its uses; an abbreviation that ends more sentences is TRAILING

_WORD = r"[^\W\d_]+(?:\.[^\W\d_]+)*"
_USE = re.compile(rf"(?<![\w.'’-])({_WORD})(?![\w'’-])(?:(\.)(?!\.)(?=\W*?([,;:]|\w\.|\w+|$)))?")
_FIRST_WORD = re.compile(r"(?:^|[^\W\d_]{5}[.!?] )\W{0,4}(\w+)")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,3}\.){2,}")


@dataclass
class _Uses:
    """Of a word: how many have no stop, and what comes after the stop in the others."""

    plain: int = 0
    final: int = 0  # nothing
    starter: int = 0
    small: int = 0  # a small letter or a comma
    number: int = 0
    name: int = 0

    @property
    def dotted(self) -> int:
        return self.final + self.starter + self.small + self.number + self.name


def cldr_abbreviations(language: str | None) -> list[str]:
    lists = json.loads(Path(__file__).with_name("cldr.json").read_text("utf-8"))
    return lists.get(language, "").split()


def find_abbreviations(
    gold: Table, texts: list[str], given: Iterable[str], words: Container[str], language: str | None
) -> dict[str, int]:
    """Entries for `listing_of`.

    The `given` ones and CLDR's are abbreviations, unless the text shows them to be plain words.
    CLDR's lists are rough, so there it is enough that `words` has them.
    """
    starters = _starters(gold, texts)
    uses = _count_uses(texts, starters)
    given = set(given)
    forms = [*gold.form.tolist(), *cldr_abbreviations(language)]
    vouched = {form[:-1] for form in (*given, *forms) if re.fullmatch(rf"{_WORD}\.", form)}
    entries = {}
    for word in sorted(uses.keys() | vouched):
        if len(word) == 1 and word.isupper():
            kind = ABBREVIATION  # an initial
        else:
            kind = _kind(
                word, uses[word], word in vouched, word.lower() in words and f"{word}." not in given
            )
        if kind:
            entries[f"{word}."] = kind
    for text in _with_stops(gold, entries):
        entries[text] |= DOTTED
    return entries | dict.fromkeys(starters, STARTER)


def _starters(gold: Table, texts: list[str]) -> set[str]:
    firsts = Counter(word for text in texts for word in _FIRST_WORD.findall(text))
    every = Counter(word for text in texts for word in re.findall(r"\w+", text))

    def is_no_name(word: str) -> bool:
        return not word[0].isdigit() and every[word.lower()] >= 3 * (every[word] - firsts[word])

    common = [word for word, count in firsts.most_common() if count > 2 and is_no_name(word)]
    tagged = zip(gold.form.tolist(), gold.upos.tolist(), strict=True)
    functional = {form.capitalize() for form, upos in tagged if upos in FUNCTION_TAGS}
    functional = {
        word for word in functional if word.isalpha() and firsts[word] and is_no_name(word)
    }
    return {word for word in (*common[:MOST_STARTERS], *functional) if not word.islower()}


def _count_uses(texts: list[str], starters: set[str]) -> dict[str, _Uses]:
    uses: dict[str, _Uses] = defaultdict(_Uses)
    for (word, stop, following), count in Counter(
        u for t in texts for u in _USE.findall(t)
    ).items():
        own = uses[word]
        if not stop:
            own.plain += count
        elif not following:
            own.final += count
        elif following in starters:
            own.starter += count
        elif following[0].isdigit():
            own.number += count
        elif following[0].islower() or not following[0].isalpha():
            own.small += count
        else:
            own.name += count
    return uses


def _kind(word: str, uses: _Uses, is_vouched: bool, is_word: bool) -> int:
    """ABBREVIATION, TRAILING, NUMBERING or 0."""
    if max(map(len, word.split("."))) > (LONGEST_WORD if is_word and not is_vouched else LONGEST):
        return 0
    is_vouched |= bool(_INITIALS.fullmatch(f"{word}.")) and uses.dotted > uses.plain
    # Lines are often cut wrongly at a title, so its names count for more than their ends.
    is_title = is_vouched and uses.name > 3 * uses.starter + 2
    ending = uses.starter + uses.final * (not is_title)
    going_on, ends = uses.small + uses.number + uses.name, ending > ENDING_SHARE * uses.dotted
    sure = uses.small + uses.number
    is_bound = 2 * uses.dotted >= uses.plain or (going_on > 5 and not is_word)
    if is_bound and going_on >= (1 if is_vouched else 2 if sure else 4) and not ends:
        return ABBREVIATION
    if sure >= max(2 - is_vouched, uses.dotted / 10) and uses.dotted >= 4 * uses.plain:
        return TRAILING
    if is_vouched and not is_word and uses.plain <= uses.dotted + 2:
        return TRAILING if ends and ending > 1 else ABBREVIATION
    return NUMBERING * (is_vouched or uses.number >= max(2, going_on / 2))


def _with_stops(gold: Table, entries: dict[str, int]) -> list[str]:
    """The entries that should be one token, by what the treebank does with those of their shape."""

    def shape(text: str) -> tuple[bool, bool]:
        return len(text) == 2 and text.isupper(), text.count(".") > 1

    tokens = gold.tokens()
    forms, ends = tokens.form.tolist(), set(tokens.bounds.searchsorted(gold.bounds).tolist())
    votes: dict[tuple[bool, bool], int] = Counter()
    for at, form in enumerate(forms):
        if form in entries:
            votes[shape(form)] += 1
        elif at + 2 not in ends and forms[at + 1 : at + 2] == ["."] and f"{form}." in entries:
            votes[shape(f"{form}.")] -= 1
    usual = sum(votes.values())
    return [text for text in entries if (votes[shape(text)] or usual) >= 0]
