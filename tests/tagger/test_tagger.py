from itertools import pairwise, product

import numpy as np
import pytest
from checks import forms
from hypothesis import given
from hypothesis import strategies as st

import udlite
from udlite.kernels.arrays import records
from udlite.kernels.ranking import RANKED
from udlite.tagger.candidates import CANDIDATE
from udlite.tagger.counts import Counts
from udlite.tagger.edits import AS_TYPED, CAPITALIZE, IN_LOWER_CASE, derive
from udlite.tagger.scoring import N_TRIGRAMS, Weights, add_features, trigram
from udlite.tagger.tagset import Tagset, choose_parts
from udlite.tagger.viterbi import MOST_KEPT, Trellis, viterbi

TAGS = [
    (upos, upos[0], f"Case={case}") for upos in ("NOUN", "ADJ", "DET") for case in ("Nom", "Acc")
]
TAGSET = Tagset.of(TAGS, choose_parts(TAGS, np.ones(len(TAGS)), 64))
CANDIDATES = records(CANDIDATE, tag=np.arange(len(TAGS)))


def parts(tag):
    return TAGSET.codes["parts"][tag, : TAGSET.codes["n_parts"][tag]].astype(int)


def random_weights(rng):
    return Weights(rng.integers(-20, 20, (1, 6000)).astype(np.int8), 64, TAGSET.codes)


@given(st.integers(0, 2**31), st.lists(st.integers(1, 3), min_size=1, max_size=6))
def test_viterbi_finds_the_best_of_all_paths(seed, counts):
    rng = np.random.default_rng(seed)
    weights, kept = random_weights(rng), np.empty((len(counts), MOST_KEPT), RANKED)
    kept["item"] = [rng.permutation(len(TAGS))[:MOST_KEPT] for _ in counts]
    kept["score"] = rng.integers(-40, 40, kept.shape)
    square = MOST_KEPT, MOST_KEPT
    back, paths = np.empty((len(counts), *square), np.int8), np.empty((2, *square), np.float32)
    pairs = weights.values[0, : 64 * 64].reshape(64, 64).astype(int)

    def score(tags):
        own = sum(dict(kept[n].tolist())[tag] for n, tag in enumerate(tags))
        own += sum(pairs[np.ix_(parts(a), parts(b))].sum() for a, b in pairwise(tags))
        triples = product(zip(tags, tags[1:], tags[2:], strict=False), range(N_TRIGRAMS))
        return own + sum(
            int(weights.values[0, trigram(weights, *three, n)]) for three, n in triples
        )

    chosen = np.empty(len(counts), np.int64)
    viterbi(weights, CANDIDATES, Trellis(np.array(counts), kept, back, paths), chosen)
    every = product(
        *(row[:count] for row, count in zip(kept["item"].tolist(), counts, strict=True))
    )
    assert score(chosen.tolist()) == max(map(score, every))


@given(st.integers(0, 2**31))
def test_a_tag_scores_the_sum_over_features_and_parts(seed):
    rng = np.random.default_rng(seed)
    weights, features = random_weights(rng), rng.integers(0, 5900, 7)
    scores = np.ones(6, np.float32)
    add_features(weights, features, CANDIDATES, np.empty((1, 64), np.float32), scores)
    expected = [1 + weights.values[0, features[:, None] + parts(tag)].sum() for tag in range(6)]
    assert scores.tolist() == expected


@given(st.text("abAB", min_size=1, max_size=9), st.text("abAB", min_size=1, max_size=9))
def test_a_derived_edit_gives_the_lemma(form, lemma):
    (cut_front, front, cut_back, back), casings = derive(form, form.lower(), lemma, lemma.lower())
    assert form.lower().startswith(cut_front) and form.lower().endswith(cut_back)
    stem = form[len(cut_front) : len(form) - len(cut_back)]
    lower = front + stem.lower() + back
    results = {
        IN_LOWER_CASE: lower,
        CAPITALIZE: lower[0].upper() + lower[1:],
        AS_TYPED: front + stem + back,
    }
    assert casings and {results[casing] for casing in casings} == {lemma}


def test_edits_are_relative_where_they_can_be():
    assert derive("Tries", "tries", "try", "try")[0] == ("", "", "ies", "y")
    assert derive("gesagt", "gesagt", "sagen", "sagen")[0] == ("ge", "", "t", "en")


def test_counts_list_the_most_frequent_values_first():
    a, b = 1 << 30, 2 << 30
    counts = Counts.of(np.array([a, b, a, a, a, 0]), np.array([7, 1, 8, 8, 9, 3]), most=2)
    first = counts.firsts.rows(np.array([a, b, 3 << 30]))
    assert counts.entries[first[0] : first[0] + 2].tolist() == [(8, 2, 2), (7, 1, 1)]
    assert counts.entries[first[1]].tolist() == (1, 1, 1) and first[2] == -1


def test_new_words_are_guessed_and_lemmatized(toy_model):
    words = toy_model.tag("The marmots startled gophers.").words
    assert [(w.lemma, w.upos) for w in words[1:4]] == [
        ("marmot", "NOUN"),
        ("startl", "VERB"),
        ("gopher", "NOUN"),
    ]


@pytest.fixture
def lexicon(tmp_path):
    path = tmp_path / "lexicon.tsv"
    rows = ["wug\twugge\tNOUN\tNN\tNumber=Sing", "wug\twuggle\tVERB\tVB\tVerbForm=Inf"]
    rows += ["table\tTABLE\tSYM\tNEW\tFoo=Bar", "Wyd.\twydanie\tNOUN\tNN\tAbbr=Yes\t"]
    rows[0] = "\t".join(f'"{cell}"' for cell in rows[0].split("\t"))
    path.write_bytes(("\ufeff" + "\r\n\r\n".join(rows)).encode())
    return path


def test_the_tagger_picks_among_a_lexicons_analyses(nlp, lexicon):
    tagged = nlp.with_lexicon(lexicon).tag("A wug can wug the table.")
    found = {(w.lemma, w.xpos) for w in tagged.words}
    assert {("wugge", "NN"), ("wuggle", "VB"), ("TABLE", "NEW")} <= found
    assert nlp.tag("the table").words[1].lemma == "table"


def test_listed_abbreviations_stay_whole(lexicon):
    document = udlite.load("en", lexicon)("We bought the Wyd. from him.")
    assert "Wyd." in forms(document) and len(document.sentences) == 1


@pytest.mark.parametrize("line", ["b b X _ _", "Number=Sing\tNN\tNOUN\tb\tb", "b\tb\t_\t_\t_"])
def test_a_malformed_lexicon_is_named_with_its_line(tmp_path, line):
    (path := tmp_path / "bad.tsv").write_text(f"a\ta\tX\t_\t_\n{line}\n")
    with pytest.raises(udlite.InputError, match=r"bad.tsv, line 2: expected"):
        udlite.load("en", path)
