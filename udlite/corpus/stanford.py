"""An example of conversion: the commonest basic Stanford Dependencies, to UD's relations.

Tags are expected in UPOS. A sentence with a relation that no rule covers is refused.
"""

from collections.abc import Iterator

from udlite import Word
from udlite.corpus.rules import Change, Refuse, rule
from udlite.evaluation.metrics import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_relation

UD_RELATIONS = CONTENT_RELATIONS | FUNCTION_RELATIONS | {"punct"}
RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dobj": "obj",
    "mwe": "fixed",
    "nn": "compound",
    "nsubjpass": "nsubj:pass",
    "num": "nummod",
    "number": "compound",
    "poss": "nmod:poss",
    "possessive": "case",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "rcmod": "acl:relcl",
    "tmod": "obl:unmarked",
}


@rule(deprel=RENAMED)
def rename(word: Word) -> Change:
    return Change(word, deprel=RENAMED[str(word.deprel)])


@rule(deprel="neg")
def negation(word: Word) -> Change:
    return Change(word, deprel="det" if word.upos == "DET" else "advmod")


@rule(deprel="aux", upos="PART")
def infinitive_marker(word: Word) -> Change:
    return Change(word, deprel="mark")


@rule(deprel="prep")
def noun_heads_its_preposition(word: Word) -> Iterator[Change | Refuse]:
    objects = [child for child in word.children if child.deprel == "pobj"]
    if len(objects) != 1 or word.parent is None:
        yield Refuse("a preposition needs one object and a head")
        return
    is_nominal = word.parent.upos in ("NOUN", "PROPN", "PRON", "NUM")
    yield Change(objects[0], head=word.parent, deprel="nmod" if is_nominal else "obl")
    yield Change(word, head=objects[0], deprel="case")
    for child in word.children:
        if child != objects[0] and child.deprel != "fixed":
            yield Change(child, head=objects[0])


@rule(deprel="cc")
def conjunction_joins_next_conjunct(word: Word) -> Change | None:
    for sibling in word.parent.children if word.parent else []:
        if sibling.deprel == "conj" and sibling.id > word.id:
            return Change(word, head=sibling)
    return None


@rule
def nothing_left_over(word: Word) -> Refuse | None:
    if universal_relation(word.deprel or "_") in UD_RELATIONS:
        return None
    return Refuse(f"no rule converts {word.deprel or '_'}")
