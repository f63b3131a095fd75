"""The matcher against a search that tries every assignment of words to nodes."""

import random
import re
from itertools import permutations

import pytest
from samples import conllu

from udlite import Document, LimitError
from udlite.search import matcher

VALUES = {
    "form": ["a", "ab", "B", "_"],
    "lemma": ["a", "B", None],
    "upos": ["NOUN", "VERB", None],
    "Case": ["Nom", "Acc", None],
    "deprel": ["obj", "nsubj", "nsubj:pass"],
}


def random_sentence(rng):
    """Mostly a tree, projective or not; sometimes with cycles, several roots or missing heads."""
    size = rng.randint(1, 6)
    order = rng.sample(range(1, size + 1), size)
    heads = {word: rng.choice(order[:at] or [0]) for at, word in enumerate(order)}
    if rng.random() < 0.2:
        heads = {word: rng.choice(["_", *range(size + 1)]) for word in heads}
    lines = []
    for id in range(1, size + 1):
        form, lemma, upos, case, deprel = (rng.choice(values) for values in VALUES.values())
        feats = f"Case={case}" if case else "_"
        lines.append(f"{id} {form} {lemma or '_'} {upos or '_'} _ {feats} {heads[id]} {deprel}")
    return "\n".join(lines)


def value(word, name):
    return word.feats.get(name) if name == "Case" else getattr(word, name)


def ancestors(word):
    found = []
    while (word := word.parent) and word not in found:
        found.append(word)
    return found


def random_clause(rng, nodes):
    """Its text, the nodes that it names, and what it means."""
    a, b = rng.choice(nodes), rng.choice(nodes)
    if len(nodes) > 1 and rng.random() < 0.9:
        a, b = rng.sample(nodes, 2)
    name, other = rng.choice(list(VALUES)), rng.choice(list(VALUES))
    some = rng.sample([v for v in VALUES[name] if v], 2)[: rng.randint(1, 2)]
    labels = rng.sample(VALUES["deprel"], rng.randint(1, 2))
    listed, label = "|".join(f'"{v}"' for v in some), "|".join(labels)

    def compared(m):
        return value(m[a], name), value(m[b], other)

    on_one = {
        f"{a}[]": lambda m: True,
        f"{a}[{name}={listed}]": lambda m: value(m[a], name) in some,
        f"{a}[{name}<>{listed}]": lambda m: value(m[a], name) not in (None, *some),
        f"{a}[{name}, !Case]": lambda m: value(m[a], name) and not m[a].feats,
        f'{a}[{name}=re"a.*|.*j"]': lambda m: re.fullmatch("a.*|.*j", value(m[a], name) or ""),
        f'{a}[form="b"i]': lambda m: m[a].form == "B",
        f"{a} -[{label}]-> *": lambda m: any(c.deprel in labels for c in m[a].children),
        f"* -[{label}]-> {a}": lambda m: m[a].head is not None and m[a].deprel in labels,
    }
    on_two = {
        f"{a} -> {b}": lambda m: m[b].parent == m[a],
        f"{a} -[{label}]-> {b}": lambda m: m[b].parent == m[a] and m[b].deprel in labels,
        f"{a} -[^{label}]-> {b}": lambda m: m[b].parent == m[a] and m[b].deprel not in labels,
        f"{a} -[1=nsubj]-> {b}": lambda m: m[b].parent == m[a] and m[b].deprel != "obj",
        f"{a} ->> {b}": lambda m: m[a] in ancestors(m[b]),
        f"{a} < {b}": lambda m: m[a].id + 1 == m[b].id,
        f"{a} > {b}": lambda m: m[a].id - 1 == m[b].id,
        f"{a} << {b}": lambda m: m[a].id < m[b].id,
        f"{a} >> {b}": lambda m: m[a].id > m[b].id,
        f"{a}[]; {b}[]; {a}.{name} = {b}.{other}": lambda m: (
            all(compared(m)) and len(set(compared(m))) == 1
        ),
        f"{a}[]; {b}[]; {a}.{name} <> {b}.{other}": lambda m: (
            all(compared(m)) and len(set(compared(m))) == 2
        ),
    }
    named, choices = rng.choice([({a}, on_one), ({a, b}, on_two)])
    text = rng.choice(list(choices))
    return text, named, choices[text]


def random_block(rng, nodes):
    texts, named, meanings = zip(
        *(random_clause(rng, nodes) for _ in range(rng.randint(1, 3))), strict=True
    )
    return "; ".join(texts), set().union(*named), meanings


def assignments(sentence, nodes, meanings, given):
    free = sorted(nodes - given.keys())
    for words in permutations([w for w in sentence if w not in given.values()], len(free)):
        match = given | dict(zip(free, words, strict=True))
        if all(meaning(match) for meaning in meanings):
            yield match


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_what_brute_force_finds(seed):
    rng = random.Random(seed)
    doc = Document.from_conllu(conllu("\n\n".join(random_sentence(rng) for _ in range(15))))
    fruitful = 0
    for _ in range(150):
        text, nodes, meanings = random_block(rng, "ABC"[: rng.randint(1, 3)])
        expected = [(s, m) for s in doc.sentences for m in assignments(s, nodes, meanings, {})]
        pattern = rng.choice([text, f"pattern {{ {text} }}"])
        for keyword in rng.choices(["with", "without"], k=rng.randint(0, 2)):
            text, more, meanings = random_block(
                rng, [*sorted(nodes), "X", "Y"][: rng.randint(1, 5)]
            )
            pattern += f" {keyword} {{ {text} }}"
            expected = [
                (s, m)
                for s, m in expected
                if any(assignments(s, more, meanings, m)) == (keyword == "with")
            ]
        found = doc.search(pattern)
        order = list(found[0]) if found else []
        in_order = sorted((m for _, m in expected), key=lambda m: [m[n].start for n in order])
        assert found == in_order, pattern
        fruitful += bool(found)
    assert fruitful > 50


def flat(size):
    return Document.from_words([["a"], ["b"] * size, ["c"]])


def test_a_sentence_may_have_more_matches_than_words():
    assert len(flat(12).search("A[]; B[]; C[]")) == 12 * 11 * 10


def test_too_many_matches_in_a_sentence_are_refused(monkeypatch):
    monkeypatch.setattr(matcher, "MAX_MATCHES", 90)
    assert len(flat(10).search("A[]; B[]")) == 90
    with pytest.raises(LimitError, match="more than 90 matches in the sentence of 11 words"):
        flat(11).search("A[]; B[]")


def test_an_endless_search_for_nothing_is_refused(monkeypatch):
    monkeypatch.setattr(matcher, "MAX_SEARCH_STEPS", 10_000)
    assert flat(50).search("A[]; B[]; C[]; D[form=z]") == []
    with pytest.raises(LimitError, match="more than 10,000 steps"):
        flat(50).search("A[]; B[]; C[]; D[]; C.form <> D.form")
