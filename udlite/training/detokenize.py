"""Spacing marks for a treebank that lacks them, learnt from plain text of its language.

Both are cut into atoms: runs of letters, runs of digits, and single other characters. Whether two
tokens touch is judged by how often the atoms at their edges do, backing off to the atoms' kinds
and last to common punctuation conventions.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from udlite.document.table import Table
from udlite.formats.outline import comment, openings, plain_sentences
from udlite.kernels.arrays import Bools, Ints
from udlite.text.strings import Strings

SAMPLE = 5_000_000  # characters of the plain text that are used
TRUST = 3.0  # how many occurrences weigh as much as the estimate that they refine
CONVENTION = 0.9  # how sure the conventions are

LETTERS, DIGITS, UNSPACED = "<letters>", "<digits>", "<unspaced>"  # a mark is its own kind
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)
_QUOTES = (*"\"'“”‘«»",)
_CLITIC = re.compile(r"n?'[^\W\d]{1,2}")  # n't, 's
_ELISION = re.compile(r"[^\W\d]+'")  # l', qu'
_WORD = re.compile(r"\w+(?:'\w+)*")
_TEXT_COMMENT = re.compile(r"^# *text *=.*\n", re.MULTILINE)

Context = tuple[str, str]


def detokenize(table: Table, raw_text: str) -> Table:
    """Add `SpaceAfter=No` and rewrite `# text`. A `# text` that shows the spacing is believed."""
    tokens = table.tokens()
    forms = tokens.form.tolist()
    folded = _fold(tokens.form.lines()).split("\n")[:-1]
    spacer = _Spacer(_fold(raw_text[:SAMPLE]), folded)
    bounds = tokens.bounds.searchsorted(table.bounds).tolist()
    goes_on = [*(openings(table)[1:] == 0), False]
    joins: list[bool] = []
    for sentence, text in enumerate(comment(table, "text")[1].tolist()):
        start, stop = bounds[sentence : sentence + 2]
        joins += _joins_in_text(forms[start:stop], text) or spacer.joins(folded[start:stop])
        is_unspaced = goes_on[sentence] and _is_wide(_kind(folded[stop - 1][-1]))
        joins.append(is_unspaced and spacer.touch(folded[stop - 1], folded[stop]))
    return _with_text(_with_marks(table, tokens.bounds, np.array(joins, np.bool_)))


class _Spacer:
    def __init__(self, text: str, tokens: list[str]) -> None:
        treebank = " ".join(tokens)
        letters = "".join(sorted(c for c in {*text, *treebank} if _kind(c) == LETTERS))
        self._atom = re.compile(rf" ?(?:[a-z{letters}]+|\d+|[^ ])")
        self._seen, self._given = self._count(text), self._count(treebank)
        self._words, self._tokens = Counter(_WORD.findall(text)), set(tokens)
        self._edges = {token: self._edges_of(token) for token in (*self._tokens, "a")}
        self._paired = {quote for quote in _QUOTES if self._faces_both_ways(quote)}
        self._chance = cache(self._chance_of_touching)

    def joins(self, tokens: list[str]) -> list[bool]:
        """For each token of a sentence but the last, whether the next follows without a space."""
        joins = [self.touch(left, right) for left, right in pairwise(tokens)]
        for quote in self._paired.intersection(tokens):
            for at, opens in _pair_up(tokens, quote):
                before, after = tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
                if at > 0:  # the outer side is spaced as a word's would be
                    joins[at - 1] = not opens or (before not in _QUOTES and self.touch(before, "a"))
                if at < len(joins):
                    joins[at] = opens or (after not in _QUOTES and self.touch("a", after))
        return joins

    def touch(self, left: str, right: str) -> bool:
        last, first = self._edges[left][1], self._edges[right][0]
        if _kind(last[0]) == _kind(first[0]) and _kind(last[0]) in (LETTERS, DIGITS):
            # Joined, they make one atom, so look for the whole word: `cannot`, but not `in` `to`.
            joined, spaced = self._words[left + right], self._seen.get((last, first), (0, 0))[1]
            is_word = joined > TRUST * (spaced + 1) and left + right not in self._tokens
            return bool(_CLITIC.fullmatch(right)) or (is_word and not last.isdigit())
        is_bound = _CLITIC.fullmatch(right) or _ELISION.fullmatch(left)
        return self._chance(last, first, bool(is_bound)) > 0.5

    def _chance_of_touching(self, last: str, first: str, is_bound: bool) -> float:
        touches = is_bound or _touch_by_convention(_kind(last[0]), _kind(first[0]))
        chance = CONVENTION if touches else 1 - CONVENTION
        for context in _contexts(last, first):
            joined, spaced = self._seen.get(context, (0, 0))
            # Joins that the treebank keeps inside its tokens, as in `1,000`, say nothing here.
            inside, between = self._given.get(context, (0, 0))
            weight = between / (inside + between) if between else 1
            count = max((joined + spaced) * weight, spaced)
            chance = (count - spaced + TRUST * chance) / (count + TRUST)
        return chance

    def _count(self, text: str) -> dict[Context, list[int]]:
        """How often the atoms of each context are joined, and how often spaced."""
        counts: dict[Context, list[int]] = defaultdict(lambda: [0, 0])
        for (left, right), count in Counter(pairwise(self._atom.findall(text))).items():
            for context in _contexts(left.lstrip(" "), right.lstrip(" ")):
                counts[context][right[0] == " "] += count
        return counts

    def _edges_of(self, token: str) -> tuple[str, str]:
        atoms = self._atom.findall(token) or ["a"]
        return atoms[0].lstrip(" "), atoms[-1].lstrip(" ")

    def _faces_both_ways(self, quote: str) -> bool:
        """Whether a mark both opens and closes, as `"` does, and `”` in Swedish."""
        opens, spaced = self._seen.get((quote, LETTERS), (0, 0))
        closes = sum(self._seen.get((kind, quote), (0, 0))[0] for kind in (LETTERS, *".,!?"))
        if opens + closes + spaced < 4 * TRUST:
            return quote in "\"'" or (quote == "”" and not self._tokens & {"“", "„"})
        if quote == "'":  # as a token it is seldom the apostrophe that fills the counts
            return opens + closes > spaced
        return min(opens, closes) > (opens + closes + spaced) / 10


def _fold(text: str) -> str:
    return re.sub(r"[^\S\n]{2,}|[^\S\n ]", " ", text.lower().replace("’", "'"))


@lru_cache(1 << 16)
def _kind(character: str) -> str:
    if character.isdecimal():
        return DIGITS
    if unicodedata.category(character)[0] not in "LM":
        return character
    return UNSPACED if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else LETTERS


def _contexts(left: str, right: str) -> Iterable[Context]:
    """From the most general to the pair itself."""
    left_kind, right_kind = _kind(left[0]), _kind(right[0])
    if left_kind == right_kind == LETTERS:
        return ((left, right),)
    return dict.fromkeys(((left_kind, right_kind), (left, right)))


def _is_wide(kind: str) -> bool:
    """Whether an atom's kind belongs to writing that has no spaces."""
    is_mark = len(kind) == 1 and unicodedata.category(kind)[0] == "P"
    return kind == UNSPACED or (is_mark and unicodedata.east_asian_width(kind) in "WF")


def _touch_by_convention(left: str, right: str) -> bool:
    def category(kind: str) -> str:
        return unicodedata.category(kind) if len(kind) == 1 else ""

    opens = category(left) in ("Ps", "Pi") or left in (*"¿¡/",)
    closes = category(right) in ("Pe", "Pf") or right in (*".,;:!?%…/،؟।",)
    is_price = category(left) == "Sc" and right == DIGITS
    return opens or closes or is_price or _is_wide(left) or _is_wide(right)


def _pair_up(tokens: list[str], quote: str) -> Iterator[tuple[int, bool]]:
    """Each place of a quotation mark, and whether it opens."""
    places = [at for at, token in enumerate(tokens) if token == quote]
    opens = True
    if len(places) % 2 and places[0] > 0:  # the quotation may have begun in an earlier sentence
        before, after = tokens[places[0] - 1], tokens[places[0] + 1 : places[0] + 2]
        opens = quote != "'" and before not in ".!?" and any(t[0].isalnum() for t in after)
    for at in places:
        yield at, opens
        opens = not opens


def _joins_in_text(forms: list[str], text: str) -> list[bool] | None:
    """What `# text` says of the gaps, if it spells the tokens and is more than a list of them."""
    joins, at = [], 0
    for form in forms:
        if not text.startswith(form, at):
            return None
        end = at = at + len(form)
        while text[at : at + 1].isspace():
            at += 1
        joins.append(at == end)
    return joins[:-1] if at == len(text) and any(joins[:-1]) else None


def _with_marks(table: Table, token_bounds: Ints, joins: Bools) -> Table:
    def mark(line: str) -> str:
        start, tab, misc = line.rpartition("\t")
        if "SpaceAfter=" in misc or "SpacesAfter=" in misc:
            return line
        return start + tab + ("SpaceAfter=No" if misc == "_" else f"{misc}|SpaceAfter=No")

    def marked(column: Strings, rows: Ints) -> Strings:
        return column.replace(rows, Strings.of(map(mark, column.take(rows).tolist())))

    is_multiword, extras = np.diff(token_bounds) > 1, table.extras
    return table._replace(
        misc=marked(table.misc, token_bounds[:-1][joins & ~is_multiword]),
        extras=extras._replace(
            lines=marked(extras.lines, extras.covers.nonzero()[0][joins[is_multiword]])
        ),
    )


def _with_text(table: Table) -> Table:
    def update(comments: str, text: str) -> str:
        line = f"# text = {text}\n"
        match = _TEXT_COMMENT.search(comments)
        return (
            comments[: match.start()] + line + comments[match.end() :] if match else comments + line
        )

    texts = plain_sentences(table).tolist()
    return table._replace(comments=Strings.of(map(update, table.comments.tolist(), texts)))
