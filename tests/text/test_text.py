import unicodedata
from functools import reduce

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from udlite.document.spacing import spacing
from udlite.text.hashing import Index, distinct, hash_strings, mix, mix_arrays
from udlite.text.spelling import EXACT, LOWER, N_PREFIXES, N_SUFFIXES, PREFIX, SUFFIX, spell
from udlite.text.strings import Strings, concatenate, paste
from udlite.text.unicode import compose, original_offsets
from udlite.tokenizer.segments import spacing_marks

strings = st.lists(st.text(max_size=20), max_size=20)


@given(strings, st.text(max_size=3))
def test_columns_behave_as_lists(items, joint):
    column = Strings.of(items)
    backwards = column.take(np.arange(len(items))[::-1])
    pasted = [a + joint + b for a, b in zip(items, items[::-1], strict=True)]
    assert paste(column, joint, backwards).tolist() == pasted
    assert concatenate([backwards, column]).tolist() == items[::-1] + items


@given(st.lists(st.integers(-1, 10**15)))
def test_numbers(values):
    expected = ["_" if value < 0 else str(value) for value in values]
    assert Strings.numbers(np.array(values, np.int64)).tolist() == expected


@given(st.lists(st.text("ab\0", max_size=18), max_size=40))
def test_equal_strings_and_no_others_get_one_number(items):
    numbers, firsts = distinct(hash_strings(Strings.of(items)))
    assert [items[first] for first in firsts] == list(dict.fromkeys(items))
    assert [items[firsts[number]] for number in numbers] == items


@given(st.sets(st.text(max_size=5), max_size=60))
def test_index_finds_its_keys_and_no_others(items):
    keys = hash_strings(Strings.of(sorted(items)))
    half = len(keys) // 2
    assert Index.of(keys[:half]).rows(keys).tolist() == [*range(half), *[-1] * (len(keys) - half)]


@given(st.lists(st.integers(1, 255), unique=True, max_size=40), st.integers(-9, 9))
def test_index_copes_with_keys_that_all_want_one_slot(numbers, slot):
    keys = slot << 32 | np.arange(256) << 24
    index = Index.of(keys[numbers])
    expected = [numbers.index(n) if n in numbers else -1 for n in range(256)]
    assert index.rows(keys).tolist() == expected
    assert index.items()[0].tolist() == sorted(keys[numbers])


def test_the_view_folds_what_only_differs_in_typing():
    typed = [
        "Can’t",
        "“",
        "—",
        "wait…",
        "cafe\u0301",
        "pe\u00adars\u200d",
        "a\u00a0b",
        "می\u200cروم",
    ]
    views = ["Can't", '"', "--", "wait...", "café", "pears", "a b", "می\u200cروم"]
    assert spell(Strings.of(typed)).views() == views
    assert (spell(Strings.of(typed)).keys == spell(Strings.of(views)).keys).all()


def test_the_view_has_no_stray_spaces():
    assert spell(Strings.of(["a \u200b b", "\u200b a", "a \u200b"])).views() == ["a b", "a", "a"]


def test_an_accent_does_not_merge_with_an_escape():
    marks = spacing_marks("", " ", token := "a\r\u0301\u0316x\u0301")
    assert compose(marks) == marks and spacing(marks)[1] == token


def test_keys_match_where_spellings_do():
    walking, upper, talking = spell(Strings.of(["walking", "WALKING", "talking"])).keys
    assert walking[LOWER] == upper[LOWER] != talking[LOWER]
    assert (walking[SUFFIX : SUFFIX + 7] == talking[SUFFIX : SUFFIX + 7]).tolist() == [True] * 6 + [
        False
    ]


@given(st.text("e\u0301\u0316\u0344\u0f73 \u212b\u1100\u1161", max_size=10), st.integers(0, 40))
def test_compose_is_nfc(text, repeats):
    text += "\u0301\u0316\u0f73" * repeats + text
    assert compose(text) == unicodedata.normalize("NFC", text)


def test_offsets_move_back_to_the_original():
    original = "cafe\u0301 \u1100\u1161 \u0958 x"
    composed = compose(original)
    spaces = np.array([at for at, character in enumerate(composed) if character == " "])
    assert original_offsets(spaces, composed, original).tolist() == [5, 8, 10]


def plain_mix(key, value):
    mixed = (key * 0x2545F4914F6CDD1D ^ value) * 0x5851F42D4C957F2D % 2**64
    return (mixed ^ mixed >> 32 ^ 2**63) - 2**63


@given(st.integers(-(2**63), 2**63 - 1), st.integers(-(2**63), 2**63 - 1))
def test_mix_is_arithmetic_modulo_two_to_the_64(key, value):
    assert mix(key, value) == mix_arrays(key, value)[0] == plain_mix(key, value)


@given(st.lists(st.text(max_size=12), max_size=4))
def test_a_string_is_hashed_eight_bytes_at_a_time(items):
    def plain(data):
        words = [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data) + 1, 8)]
        return reduce(plain_mix, [len(data) + 1, *words], 0)

    assert hash_strings(Strings.of(items)).tolist() == [plain(item.encode()) for item in items]


@given(st.text("abÉéЖ7-", min_size=1, max_size=11))
def test_feature_keys(word):
    [keys], lower = spell(Strings.of([word])).keys, list(map(ord, word.lower()))
    assert keys[LOWER] == reduce(plain_mix, lower, LOWER)
    assert keys[EXACT] == (reduce(plain_mix, map(ord, word), LOWER) if word != word.lower() else 0)
    for n in range(N_SUFFIXES):
        assert keys[SUFFIX + n] == reduce(plain_mix, lower[::-1][: n + 1], SUFFIX) * (n < len(word))
    for n in range(N_PREFIXES):
        prefix = plain_mix(reduce(plain_mix, lower[: n + 1], LOWER), -PREFIX)
        assert keys[PREFIX + n] == prefix * (n < len(word))
