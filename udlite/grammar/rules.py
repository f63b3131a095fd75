"""The rules that UD's validator applies to relations, as far as a treebank obeys them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.errors import require
from udlite.grammar.upos import UNIVERSAL, upos_codes
from udlite.kernels.arrays import Array, Bools, record, require_within

TOLERANCE = 0.01  # a rule that a larger share of a relation's words break is not the treebank's
MOST_DOUBLED = 0.2  # likewise; some treebanks are lax about a second object

# Relations without their subtypes. All others count as `dep`. Model files depend on the order.
KINDS = """dep acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj det
discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan
parataxis punct reparandum root vocative xcomp""".split()
NO_SLOT, SUBJECT, OBJECT = range(N_SLOTS := 3)

_CONTENT = "NOUN PROPN ADJ PRON DET NUM AUX INTJ"
_ONLY_TAGS = {
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "aux": "AUX",
    "cop": "AUX PRON DET SYM",
    "det": "DET PRON",
    "expl": "PRON DET PART",
    "goeswith": "X",
    "nummod": "NUM NOUN SYM",
    "punct": "PUNCT",
}
_BARRED_TAGS = {
    "case": "PROPN ADJ PRON DET NUM AUX",
    "cc": f"{_CONTENT} VERB",
    "fixed": "PROPN",
    "mark": _CONTENT,
}
_ANYWHERE = "goeswith reparandum conj punct"
_ONLY_CHILDREN = {
    **dict.fromkeys(("case", "mark", "clf"), f"{_ANYWHERE} fixed cc advmod obl"),
    **dict.fromkeys(("aux", "cop"), f"{_ANYWHERE} fixed cc"),
    "cc": f"{_ANYWHERE} fixed",
    "det": f"{_ANYWHERE} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "fixed": _ANYWHERE,
    "goeswith": "",
    "punct": "punct",
}
_RIGHTWARD = "conj fixed flat goeswith appos".split()
_SLOTS = {"nsubj": SUBJECT, "csubj": SUBJECT, "obj": OBJECT}


def _bits(names: str, among: Sequence[str]) -> int:
    return sum(1 << among.index(name) for name in set(names.split()))


FIXED, PUNCTUATION = KINDS.index("fixed"), KINDS.index("punct")
# A nominal has one of these tags and one of these relations, and no child that makes it a clause.
NOMINAL_TAGS = _bits("NOUN PROPN PRON", UNIVERSAL)
NOMINAL_KINDS = _bits("nsubj obj iobj obl vocative dislocated expl nmod", KINDS)
CLAUSAL_CHILDREN = _bits("cop nsubj csubj", KINDS)

RULE = record(
    barred_children="i8",  # bits for KINDS
    barred_tags="i4",  # bits for UNIVERSAL; the head of a fixed expression may have any
    kind="i1",
    slot="i1",  # a head has one child at most in each
    is_rightward="?",
    shuns_nominals="?",  # as its head
)


class Grammar(NamedTuple):
    relations: list[str]  # the last is `root`
    rules: Annotated[Array, RULE]  # of each

    @staticmethod
    def free(relations: Iterable[str]) -> "Grammar":
        """Without rules. `root` is added."""
        names = [*relations, "root"]
        rules = np.zeros(len(names), RULE)
        rules["kind"] = list(map(kind_of, names))
        return Grammar(names, rules)

    @staticmethod
    def strict(relations: Iterable[str]) -> "Grammar":
        """With all the rules."""
        names, rules = Grammar.free(relations)
        for rule, name in zip(rules[:-1], names, strict=False):
            base = name.partition(":")[0]
            tags = _bits(_BARRED_TAGS.get(base, ""), UNIVERSAL)
            tags |= ~_bits(_ONLY_TAGS.get(base, " ".join(UNIVERSAL)), UNIVERSAL)
            tags |= _bits("PUNCT" if base != "punct" and "punct" in names else "", UNIVERSAL)
            children = ~_bits(_ONLY_CHILDREN.get(base, " ".join(KINDS)), KINDS)
            rule["barred_tags"] = tags & (1 << len(UNIVERSAL)) - 1
            rule["barred_children"] = children & (1 << len(KINDS)) - 1
            rule["is_rightward"], rule["shuns_nominals"] = base in _RIGHTWARD, base == "obl"
            rule["slot"] = NO_SLOT if name.endswith(":outer") else _SLOTS.get(base, NO_SLOT)
        return Grammar(names, rules)

    @staticmethod
    def of(relations: Iterable[str], treebank: Table) -> "Grammar":
        """With the rules that the treebank obeys."""
        grammar, lapses = Grammar.strict(relations), _Lapses(treebank)
        for rule in grammar.rules[:-1]:
            kind = rule["kind"]
            rule["barred_tags"] &= lapses.rare(lapses.tags, len(UNIVERSAL), kind)
            rule["barred_children"] &= lapses.rare(lapses.children, len(KINDS), kind)
            rule["is_rightward"] &= lapses.is_rare(lapses.leftward, kind)
            rule["shuns_nominals"] &= lapses.is_rare(lapses.under_nominal, kind)
            rule["slot"] *= lapses.is_rare(lapses.doubled, kind, MOST_DOUBLED)
        return grammar

    @property
    def has_leaves(self) -> bool:
        """Whether only punctuation may depend on punctuation."""
        return bool(self.rules["barred_children"][self.rules["kind"] == PUNCTUATION].any())

    def check(self) -> None:
        require(len(self.relations) == len(self.rules) > 1)
        require(all(name.split() == [name] for name in self.relations))
        require_within(self.rules, kind=len(KINDS), slot=N_SLOTS)


def kind_of(relation: str) -> int:
    base = relation.partition(":")[0]
    return KINDS.index(base) if base in KINDS else 0


def tags_allowed(relation: str) -> frozenset[str] | None:
    """The UPOS values that UD allows a word with this relation; None for any."""
    base = relation.partition(":")[0]
    if base in ("_", "root"):
        return None
    allowed = frozenset(_ONLY_TAGS.get(base, " ".join(UNIVERSAL)).split())
    return allowed - {*_BARRED_TAGS.get(base, "").split(), "PUNCT" * (base != "punct")}


class _Lapses:
    """How a treebank's words stand to the rules."""

    def __init__(self, table: Table) -> None:
        names, numbers = np.unique(table.deprel.tolist(), return_inverse=True)
        self.kinds = kinds = np.array([kind_of(name) for name in names.tolist()])[numbers]
        parents, tags = table.parents(), upos_codes(table.upos, table.feats)
        below = np.zeros(table.n_words + 1, np.int64)  # roots go to the spare last place
        np.bitwise_or.at(below, parents, 1 << kinds)
        self.children = below[:-1]
        self.tags = np.where(self.children >> FIXED & 1, 0, 1 << tags)
        self.leftward = table.head > table.ids()
        is_nominal = (NOMINAL_TAGS >> tags & NOMINAL_KINDS >> kinds & 1) == 1
        self.under_nominal = (is_nominal & (self.children & CLAUSAL_CHILDREN == 0))[parents]
        slots = [_SLOTS.get(n.partition(":")[0], 0) * ("outer" not in n) for n in names.tolist()]
        places = (parents + 1) * N_SLOTS + np.array(slots)[numbers]
        self.doubled = np.ones(table.n_words, np.bool_)
        self.doubled[np.unique(places, return_index=True)[1]] = False

    def is_rare(self, lapses: Bools, kind: int, share: float = TOLERANCE) -> bool:
        own = lapses[self.kinds == kind]
        return bool(own.sum() <= share * len(own))

    def rare(self, bits: Array, count: int, kind: int) -> int:
        """The bits that are rare among words of this kind."""
        own = bits[self.kinds == kind]
        return sum(1 << n for n in range(count) if (own >> n & 1).sum() <= TOLERANCE * len(own))
