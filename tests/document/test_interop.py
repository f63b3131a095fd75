"""Documents in notebooks, pandas, spaCy and the `conllu` package."""

import sys

import conllu as package
import pytest
from samples import TWO_SENTENCES, TWO_SENTENCES_TEXT, conllu

import udlite
from udlite import Document, InputError, UsageError
from udlite.document.pictures import NOTEBOOK_SENTENCES


@pytest.fixture
def doc():
    return Document.from_conllu(TWO_SENTENCES)


def test_a_notebook_draws_the_first_trees(doc):
    assert doc._repr_html_() == "".join(sentence._repr_html_() for sentence in doc.sentences)
    assert ">nsubj</text>" in doc.sentences[0]._repr_html_()
    long = Document.from_conllu(TWO_SENTENCES * 50)._repr_html_()
    assert long.count("<svg") == NOTEBOOK_SENTENCES
    assert "of 100 sentences" in long
    assert Document.from_words([])._repr_html_() is None


def test_pandas(doc):
    frame = doc.to_pandas()
    assert frame.iloc[0].to_dict() == {
        **{"sentence": 1, "id": 1, "form": "Otters", "lemma": "otter", "upos": "NOUN"},
        **{"xpos": "NNS", "feats": "Number=Plur", "head": 4, "deprel": "nsubj"},
        **{"deps": "4:nsubj", "misc": r"SpacesBefore=\t", "start": 1, "end": 7},
        "head_lemma": "swim",
    }
    assert frame["head_lemma"].isna().tolist() == (frame["head"] == 0).tolist()
    assert frame.groupby("sentence").size().tolist() == [5, 4]
    assert frame["feats"].isna().sum() == 7


def test_pandas_types_do_not_depend_on_the_text(doc):
    unparsed = Document.from_words([["NaN", "None", "_", "007"]]).to_pandas()
    assert unparsed["form"].tolist() == ["NaN", "None", "_", "007"]
    assert unparsed["head"].isna().all()
    for frame in unparsed, Document.from_words([]).to_pandas():
        assert frame.dtypes.equals(doc.to_pandas().dtypes)


def test_spacy(doc):
    converted = doc.to_spacy()
    assert converted.text == TWO_SENTENCES_TEXT.replace("au", "à le")
    words = [token for token in converted if not token.is_space]
    assert [(t.text, t.lemma_, t.pos_, t.tag_, t.morph.to_dict(), t.head.text) for t in words] == [
        (w.form, w.lemma, w.upos, w.xpos or "", w.feats, (w.parent or w).form) for w in doc
    ]
    assert [token.dep_ for token in words[:4]] == ["nsubj", "aux", "advmod", "ROOT"]
    assert [span.text.strip() for span in converted.sents] == ["Otters don't  swim.", "Va à le lit"]


def test_spacy_without_annotation_still_has_sentences():
    converted = Document.from_words([["Santa Fe", "!"], ["Dry"]]).to_spacy()
    assert [[token.text for token in span] for span in converted.sents] == [
        ["Santa Fe", "!"],
        ["Dry"],
    ]
    assert not any(map(converted.has_annotation, ["DEP", "POS", "TAG", "LEMMA", "MORPH"]))
    assert len(Document.from_words([]).to_spacy()) == 0


def test_spacy_takes_odd_tags_and_missing_labels():
    text = conllu("1 a _ Noun _ _ 2\n2 b _ VERB _ _ 0")
    converted = Document.from_conllu(text).to_spacy()
    assert [(token.pos_, token.dep_) for token in converted] == [("", "dep"), ("VERB", "ROOT")]


def test_spacy_matchers_work_on_a_shared_vocabulary(doc):
    import spacy

    vocab = spacy.blank("en").vocab
    matcher = spacy.matcher.Matcher(vocab)
    matcher.add("negation", [[{"POS": "AUX"}, {"LEMMA": "not"}]])
    assert [span.text for span in matcher(doc.to_spacy(vocab), as_spans=True)] == ["don't"]


def test_tokenlists_there_and_back(doc):
    lists = doc.to_tokenlists()
    assert lists[0].to_tree().token["form"] == "swim"
    assert Document.from_tokenlists(lists).to_conllu() == TWO_SENTENCES
    lists[0][0]["lemma"] = "stoat"
    assert Document.from_tokenlists(iter(lists)).words[0].lemma == "stoat"


def test_an_empty_gap_survives_tokenlists():
    text = conllu("1 a _ _ _ _ _ _ _ SpacesAfter=")
    assert Document.from_tokenlists(package.parse(text)).to_conllu() == text


def test_tokenlists_made_by_hand_need_only_ids_and_forms():
    lists = [package.TokenList([{"form": "Go", "id": 1, "upostag": "VERB", "mine": 7}])]
    assert Document.from_tokenlists(lists).to_conllu() == conllu("1 Go _ VERB")


@pytest.mark.parametrize("wrong", [package.parse(TWO_SENTENCES)[0], TWO_SENTENCES])
def test_from_tokenlists_shows_the_right_call(wrong):
    with pytest.raises(InputError, match=r"from_tokenlists\(conllu.parse"):
        Document.from_tokenlists(wrong)


@pytest.mark.parametrize("name", ["pandas", "spacy"])
def test_a_missing_package_gives_the_install_command(doc, name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(UsageError, match=f"pip install {name}$"):
        getattr(doc, f"to_{name}")()


def test_lemmas_for_a_scikit_learn_vectorizer():
    from sklearn.feature_extraction.text import TfidfVectorizer

    def content_lemmas(doc):
        return [word.lemma for word in doc if word.upos in ("NOUN", "VERB", "ADJ")]

    texts = ["The children were feeding the dogs.", "A child fed a dog.", "The prices fell."]
    vectorizer = TfidfVectorizer(analyzer=content_lemmas)
    rows = vectorizer.fit_transform(udlite.load("en").pipe(texts, stage="tag")).toarray()
    assert list(vectorizer.get_feature_names_out()) == ["child", "dog", "fall", "feed", "price"]
    assert rows[0] == pytest.approx(rows[1])


def test_conversions_keep_the_callers_own_text_and_offsets():
    texts = ["First.", " The cafe\u0301\xa0isn't  open.\n\nGo home.\n", "", "Last."]
    for text, doc in zip(texts, udlite.load("en").pipe(texts), strict=True):
        assert doc.to_spacy().text == text
        assert doc.to_pandas()["start"].tolist() == [word.start for word in doc]
        assert [t.idx for t in doc.to_spacy() if not t.is_space] == [word.start for word in doc]
