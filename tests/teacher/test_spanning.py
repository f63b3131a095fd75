from itertools import product

import numpy as np
from checks import is_tree
from hypothesis import given
from hypothesis import strategies as st

from udlite.teacher.spanning import best_tree


@given(st.integers(1, 5), st.integers(0, 2**31), st.sampled_from([2, 1000]))
def test_the_decoder_equals_enumeration(n_words, seed, spread):
    scores = np.random.default_rng(seed).integers(-spread, spread, (n_words, n_words)) * 1.0

    def total(heads):
        return sum(scores[word, head - 1 if head else word] for word, head in enumerate(heads))

    every = filter(is_tree, map(list, product(range(n_words + 1), repeat=n_words)))
    found = best_tree(scores).tolist()
    assert is_tree(found) and total(found) == max(map(total, every))
