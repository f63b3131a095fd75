"""Scripts for `ufal.udpipe`, run with that package and with `udlite.udpipe`."""

import pytest
from samples import TWO_SENTENCES
from toy import toy_treebank

import udlite.udpipe as ours
from udlite.udpipe import Model, Pipeline, ProcessingError

TEXT = "Otters don't swim.\n\nDogs bark."
COLUMNS = "id form lemma upostag xpostag feats head deprel deps misc".split()


@pytest.fixture(scope="module")
def theirs():
    return pytest.importorskip("ufal.udpipe")


@pytest.fixture(scope="module")
def model():
    return Model.load("en")


def read(udpipe, reader, text):
    reader.setText(text)
    sentences = udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def described(sentence):
    words = [
        [getattr(word, name) for name in COLUMNS]
        + [list(word.children), word.getSpaceAfter(), word.getSpacesAfter(), word.getSpacesBefore()]
        for word in sentence.words
    ]
    tokens = [(t.idFirst, t.idLast, t.form, t.misc) for t in sentence.multiwordTokens]
    nodes = [(n.id, n.index, n.form, n.deps) for n in sentence.emptyNodes]
    about = sentence.getText(), sentence.getSentId(), sentence.getNewDocId(), sentence.getNewPar()
    return words, tokens, nodes, about, list(sentence.comments)


@pytest.mark.parametrize(
    ("format", "texts"),
    [
        ("conllu", [TWO_SENTENCES] * 2),
        ("generic_tokenizer", ["Go now. We went. ", "Stop it. Go.\n\n", "Go\n"]),
        ("horizontal", ["a b\nc\n", "d\n"]),
    ],
)
def test_readers(theirs, format, texts):
    def script(udpipe):
        reader = udpipe.InputFormat.newInputFormat(format)
        found = [read(udpipe, reader, text) for text in texts]
        reader.resetDocument("next")
        found.append(read(udpipe, reader, texts[0]))
        return [described(sentence) for sentences in found for sentence in sentences]

    assert script(ours) == script(theirs)


@pytest.mark.parametrize(
    "format", "conllu conllu=v1 epe matxin plaintext vertical=paragraphs".split()
)
def test_writers(theirs, format):
    def script(udpipe):
        sentences = read(udpipe, udpipe.InputFormat.newConlluInputFormat(), TWO_SENTENCES * 2)
        writer, written = udpipe.OutputFormat.newOutputFormat(format), []
        for _ in range(2):
            written += [*map(writer.writeSentence, sentences), writer.finishDocument()]
        return written

    assert script(ours) == script(theirs)


def test_building_a_sentence(theirs):
    def script(udpipe):
        sentence = udpipe.Sentence()
        sentence.addWord("Go").setSpacesAfter("\t|")
        sentence.addWord("on").setSpacesAfter("")
        sentence.words[1].setTokenRange(3, 5)
        for arc in (2, 0, "root"), (1, 0, "root"), (2, 1, "advmod"):
            sentence.setHead(*arc)
        sentence.setSentId("a")
        sentence.setNewDoc(True, "d")
        sentence.setSentId("b\nc")
        written = udpipe.OutputFormat.newConlluOutputFormat().writeSentence(sentence)
        return described(sentence), sentence.words[1].getTokenRangeEnd(), written

    assert script(ours) == script(theirs)


def test_a_pipeline_gives_what_the_command_gives(cli, model):
    pipeline = Pipeline(model, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    expected = cli("udpipe", "--tokenize", "--tag", "--parse", "en", stdin=TEXT).out
    assert pipeline.process(TEXT) == pipeline.process(TEXT, ProcessingError()) == expected
    pipeline.setParser(Pipeline.NONE)
    pipeline.setDocumentId("mine")
    assert pipeline.process(TEXT).startswith("# newdoc id = mine\n")
    assert "root" not in pipeline.process(TEXT)


def test_a_sentence_at_a_time_gives_the_same(model):
    sentences = read(ours, model.newTokenizer(Model.DEFAULT), TEXT + "\n")
    first = sentences[0].words[1]
    for sentence in sentences:
        assert model.tag(sentence, Model.DEFAULT)
        assert model.parse(sentence, Model.DEFAULT)
    written = "".join(map(ours.OutputFormat.newOutputFormat("conllu").writeSentence, sentences))
    assert written == Pipeline(model, "tokenize", "", "", "conllu").process(TEXT)
    assert first.lemma == "otter"
    assert 1 in sentences[0].words[first.head].children


def test_failures_are_reported_and_not_raised(model, caplog):
    error = ProcessingError()
    pipeline = Pipeline(model, "conllu", "", "", "conllu")
    assert pipeline.process("1\tbroken\n", error) == ""
    assert error.occurred()
    assert "line 1" in error.message
    assert pipeline.process(TWO_SENTENCES, error)
    assert not error.occurred()
    assert Pipeline(None, "tokenize", "", "", "conllu").process(TEXT) == ""
    assert Model.load("missing.udlite") is ours.OutputFormat.newOutputFormat("pdf") is None
    assert all(cause in caplog.text for cause in ("need a model", "missing.udlite", "pdf"))


def test_a_udpipe_model_stands_for_its_language(caplog):
    assert Model.load("models/french-gsd-ud-2.5-191206.udpipe").nlp.card["language"] == "fr"
    assert "its own model 'fr' is used" in caplog.text
    assert Model.load("mine.udpipe") is None


def test_training_and_scoring(tmp_path):
    sentences = read(ours, ours.InputFormat.newConlluInputFormat(), gold := toy_treebank(100))
    data = ours.Trainer.train("morphodita_parsito", sentences, [], "none", "iterations=2", "none")
    (tmp_path / "toy").write_bytes(data)
    toy = Model.load(tmp_path / "toy")
    assert toy.newTokenizer("") is None
    assert "upostag" in ours.Evaluator(toy, "none", "", "none").evaluate(gold)
