"""Corrections of typical parser errors. Each enforces a convention of Universal Dependencies."""

from udlite import Word
from udlite.corpus.rules import Change, rule

PAIRS = {")": "(", "]": "[", "}": "{"}
LONGEST_PAIR = 100  # words


@rule(deprel=("nsubj", "csubj"))
def subject_of_passive(word: Word) -> Change | None:
    if word.parent and any(child.deprel == "aux:pass" for child in word.parent.children):
        return Change(word, deprel=f"{word.deprel}:pass")
    return None


@rule(deprel="fixed")
def fixed_expression_is_flat(word: Word) -> Change | None:
    if word.parent and word.parent.deprel == "fixed":
        return Change(word, head=word.parent.parent)
    return None


@rule(form=PAIRS, deprel="punct")
def brackets_go_with_their_content(word: Word) -> list[Change]:
    """If one word inside brackets heads the others, it heads the brackets too."""
    inside: list[Word] = []
    for other in reversed(word.sentence.words[max(word.id - LONGEST_PAIR, 0) : word.id - 1]):
        if other.form == PAIRS[word.form] and other.deprel == "punct":
            tops = [w for w in inside if not other.id <= (w.head or 0) <= word.id]
            tops = [w for w in tops if w.deprel != "punct"]
            if len(tops) == 1 and not (other.children or word.children):
                return [Change(other, head=tops[0]), Change(word, head=tops[0])]
            break
        if other.form == word.form:
            break
        inside.append(other)
    return []
