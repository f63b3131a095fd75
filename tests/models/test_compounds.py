"""The recipe's step that marks compounds in a lemma list."""

import random
from itertools import product

from models.compounds import joint_marker


def test_joints_are_learnt_from_the_treebank_and_found_in_other_lemmas():
    rng = random.Random(1)
    simple = ["".join(rng.choices("aeiklmnostu", k=rng.randint(4, 7))) for _ in range(30)]
    compounds = [f"{first}#{last}" for first, last in product(simple, simple)]
    derived = [word + ending for word in simple for ending in ("ppa", "rry", "hhy", "vvä")]
    rng.shuffle(longer := compounds + derived)
    words = simple + longer
    rows = [(plain, plain, "_") for plain in (word.replace("#", "") for word in words)]
    marked = joint_marker(rows, words[::2], "#")
    assert [marked(lemma) for _, lemma, _ in rows] == words
