"""What a tokenizer learns from a toy treebank, raw text and lists."""

import random
from collections import Counter

import pytest
from checks import forms
from hypothesis import given
from hypothesis import strategies as st
from toy import NOUNS, QUICK, VERBS, toy_treebank

import udlite
from udlite import Document
from udlite.document.batch import Passage
from udlite.document.writer import write_conllu
from udlite.pipeline.options import Options
from udlite.tokenizer.multiword import Splitter
from udlite.training.raw import Sample, Unit, units_of
from udlite.training.tokenizer.splits import learn_splitter

NAMES = "Abel Brandt Cole Dunn Ellis Frost Gale".split()


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The treebank has no mark but the full stop, and no abbreviation."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("text")
    objects = [f"Cmdr. {name}" for name in NAMES] + [f"{noun}s" for noun in NOUNS] * 3
    lines = (
        f"The {rng.choice(NOUNS)} {rng.choice(VERBS)}ed {rng.choice(objects)}{' alone' * (n % 3)}."
        for n in range(600)
    )
    (folder / "lines.txt").write_text("\n".join(lines))
    (tokens := folder.parent / "tokens.txt").write_text("# mine\nAmb.\n-ho\ncanna can na\n")
    treebank = Document.from_conllu(toy_treebank(200))
    return udlite.train(treebank, text=folder, tokens=tokens, **QUICK | {"tokenizer_epochs": 6})


def sentences(nlp, text):
    return [sentence.text for sentence in nlp.tokenize(text).sentences]


@pytest.mark.parametrize("title", ["Cmdr.", "Amb."])
def test_an_abbreviation_ends_no_sentence_before_a_name(taught, title):
    expected = [f"The otter helped {title} Zorn.", "The heron greeted otters."]
    assert sentences(taught, " ".join(expected)) == expected


@pytest.mark.parametrize("marks", ['""', "“”", "„“", "«»", "»«", "()", "[]", ("« ", " »"), "「」"])
def test_closing_marks_stay_with_their_sentence(taught, marks):
    expected = ["The otter helped herons.".join(marks), "The heron greeted otters."]
    assert sentences(taught, " ".join(expected)) == expected


@pytest.mark.parametrize("stop", "。？！?!")
def test_a_mark_that_the_treebank_lacks_acts_like_its_kin(taught, stop):
    document = taught(f"The otter helped herons{stop} The heron greeted otters.")
    word = document.words[4]
    assert len(document.sentences) == 2 and (word.upos, word.lemma) == ("PUNCT", stop)


def test_listed_tokens(taught):
    assert forms(taught.tokenize("Canna help-ho herons."))[:4] == ["Can", "na", "help", "-ho"]


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("See **https://example.org/a** now.", "https://example.org/a"),
        ("See _https://example.org/a_ now.", "https://example.org/a"),
        ("See https://example.org/a_ now.", "https://example.org/a_"),
        ("See https://example.org/{id}/x now.", "https://example.org/{id}/x"),
        ("See https://example.org/wiki/東京 now.", "https://example.org/wiki/東京"),
        ("See https://example.orgを now.", "https://example.org"),
        ("The _otter_ swam.", "otter"),
        ("The **otter** swam.", "otter"),
        ("The otter🦦 swam.", "🦦"),
        ("The OtterBox broke.", "OtterBox"),
        ("The otter\u200e swam.", "otter\u200e"),
        ("The \u200fotter swam.", "\u200fotter"),
    ],
)
def test_tokens_that_need_no_training(toy_model, text, token):
    assert token in forms(toy_model.tokenize(text))


def test_one_stray_space_makes_no_tokens_with_spaces():
    text = toy_treebank(200).replace("\theron\theron", "\tgrey heron\tgrey heron", 1)
    nlp = udlite.train(Document.from_conllu(text), parts="tokenizer", **QUICK)
    assert "grey" in forms(nlp.tokenize("The grey heron helped otters."))


def test_marks_of_markdown_stay_in_tokens_if_the_treebank_has_them_there():
    text = toy_treebank(200).replace("\theron\theron", "\t§_7\t§_7")
    nlp = udlite.train(Document.from_conllu(text), parts="tokenizer", **QUICK)
    assert "§_9" in forms(nlp.tokenize("The otter helped §_9."))


def test_a_listed_compound_is_not_cut(tmp_path):
    text = toy_treebank(200).replace("\theron\theron", "\tsea-heron\tsea-heron")
    (path := tmp_path / "lemmas.tsv").write_text("sea-heron\tsea-heron\nThe-the-The\tthe-the\n")
    nlp = udlite.train(Document.from_conllu(text), parts="tokenizer", dictionary=path, **QUICK)
    assert "The-the-The" in forms(nlp.tokenize("The otter helped The-the-The."))


def test_clitics_come_off_known_forms_only():
    lemmas = {
        stem + ending: {f"{stem}ar"}
        for stem in ("mir", "cant", "pel")
        for ending in ("ar", "a", "o", "as", "an", "ando")
    }
    lemmas |= {"pélalo": {"pélalo"}, "mar": {"mar"}}
    patterns = {"*mirarlo": ["mirar", "lo"], "*míralo": ["mira", "lo"]}
    splitter, _ = learn_splitter(Counter(), patterns, lemmas, Counter(), Splitter())
    assert splitter.split("Cántalo", False).words == ["Canta", "lo"]
    assert splitter.split("cantarlo", False).words == ["cantar", "lo"]
    for word in "cantalo", "pélalo", "marlo", "bóbalo":
        assert splitter.split(word, True).words == [word]


@given(st.text("abys", min_size=1, max_size=8))
def test_a_guess_invents_no_word(token):
    gold = Counter({("ays", ("abba", "ys")): 1, ("bbs", ("bb", "s")): 1})
    splitter, _ = learn_splitter(gold, {}, {}, Counter(), Splitter())
    assert token == "ays" or "".join(splitter.split(token, True).words) == token


@pytest.mark.parametrize("lines", [False, True])
@given(st.lists(st.text("Go \n\u0301\u2029\u200b", max_size=5), max_size=4))
def test_pauses_change_nothing(toy_model, lines, parts):
    def output(items):
        batches = toy_model.stream(items, Options("tokenize"))
        return b"".join(write_conllu(batch.table) for batch in batches)

    parts = ["Go", *parts, "on"]
    opens = [2] + [0] * len(parts)
    passages = [Passage(text, None, opens[n], False, lines) for n, text in enumerate(parts)]
    paused = [item for passage in passages for item in (passage, None)]
    assert output(paused) == output([Passage("".join(parts), lines=lines)])


def test_tokenize_refuses_what_tag_would(toy_model):
    with pytest.raises(udlite.LimitError, match="longer than 4,000,000"):
        toy_model.tokenize("a" * 4_010_000)


def test_lines_are_told_from_wrapped_text():
    lines = "The otter swam.\nIt was cold, and the river ran fast.\nWe left.\nNobody saw us go.\n"
    wrapped = "The otter swam, and it\nwas cold, and the river\nran fast. We left it at\nnoon.\n"
    assert [unit.is_line for unit in units_of([Passage(lines)])] == [True] * 4
    assert list(units_of([Passage(wrapped)])) == [Unit(" ".join(wrapped.split()), False)]


def test_a_sample_draws_on_all_of_a_text():
    units = [Unit(f"sentence {n:04}", True) for n in range(2000)]
    drawn = Sample(1300, units + units).units()
    assert len(drawn) == len(set(drawn)) == 100 and drawn == Sample(1300, units[::-1]).units()
    assert 30 < sum(unit in units[:1000] for unit in drawn) < 70
