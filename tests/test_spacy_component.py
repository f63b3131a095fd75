import pickle
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import udlite.spacy_component

ROOT = Path(__file__).parents[1]
GERMAN = "Der alte Mann geht zum\nBahnhof.  Er kauft eine Karte."


@pytest.fixture(scope="module")
def german():
    nlp = spacy.blank("de")
    nlp.add_pipe("udlite")
    return nlp


def english(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("udlite", config=config)
    return nlp


def test_the_entry_point_is_enough_and_costs_other_pipelines_nothing(tmp_path):
    (setup := ConfigParser()).read(ROOT / "setup.cfg")
    (info := tmp_path / "sample-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: sample\nVersion: 1\n")
    points = setup["options.entry_points"]["spacy_factories"]
    (info / "entry_points.txt").write_text(f"[spacy_factories]{points}\n")
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import spacy; nlp = spacy.blank('en');"
        "assert 'numba' not in sys.modules; nlp.add_pipe('udlite');"
        "assert nlp('Otters swim.')[0].lemma_ == 'otter'"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_spacys_own_tools_work(german):
    doc = german(GERMAN)
    assert (doc.text, doc.vocab, len(list(doc.sents))) == (GERMAN, german.vocab, 2)
    assert [token.is_stop for token in doc[:3]] == [True, False, False]
    assert (doc[4].text, doc[4].pos_, doc[4].head.text) == ("zum", "ADP", "Bahnhof")
    chunks = ["Der alte Mann", "Bahnhof", "Er", "eine Karte"]
    (stored,) = DocBin(docs=[doc]).get_docs(german.vocab)
    for copy in doc, stored, pickle.loads(pickle.dumps(doc)):
        assert [chunk.text for chunk in copy.noun_chunks] == chunks
    matcher = spacy.matcher.Matcher(german.vocab)
    matcher.add("buying", [[{"LEMMA": "kaufen"}, {"DEP": "det"}, {"POS": "NOUN"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["kauft eine Karte"]
    assert "nsubj" in spacy.displacy.render(doc, jupyter=False)


@given(
    st.lists(st.sampled_from(["zum", "im", "Haus", "a\u0308", ".", " ", " ", "\n", "\xa0", "\0"]))
)
def test_the_text_is_kept_and_each_sentence_is_a_tree(german, pieces):
    doc = german(text := "".join(pieces))
    assert doc.text == text
    for sentence in doc.sents if any(token.dep_ for token in doc) else ():
        assert sorted(sentence.root.subtree) == list(sentence)


def test_noun_chunks_are_the_noun_phrases(nlp):
    doc = nlp("The old\nman fed Ann's two dogs in the park.  It rained.")
    chunks = [chunk.text for chunk in doc.to_spacy().noun_chunks]
    assert chunks == [phrase.text for phrase in doc.noun_phrases] != []


def test_pipe_keeps_contexts_and_earlier_entities():
    nlp = english(jobs=2)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "GPE", "pattern": "York"}])
    texts = [("We saw York.", 1), ("", 2), ("Dogs swim.", 3)]
    found = [(n, len(d), [e.label_ for e in d.ents]) for d, n in nlp.pipe(texts, as_tuples=True)]
    assert found == [(1, 4, ["GPE"]), (2, 0, []), (3, 3, [])]


def test_given_tokens_can_be_kept():
    nlp = english(keep_tokens=True)
    words = ["\n", "Santa Fe", "is", "dry", ".", "We", "left", "it", "."]
    doc = nlp(Doc(nlp.vocab, words))
    assert [token.text for token in doc] == words
    assert [sentence.root.lemma_ for sentence in doc.sents] == ["dry", "leave"]
    whole = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * 8))
    assert len(list(whole.sents)) == 1
    assert [len(nlp(text)) for text in ("", " ")] == [0, 1]


def test_a_pipeline_is_saved_and_loaded(german, tmp_path):
    german.to_disk(tmp_path)
    assert spacy.load(tmp_path)(GERMAN).to_json() == german(GERMAN).to_json()


def test_a_language_without_a_model_needs_one_named():
    with pytest.raises(udlite.ModelError, match="config="):
        spacy.blank("xx").add_pipe("udlite")
    assert spacy.blank("xx").add_pipe("udlite", config={"model": "french"})
