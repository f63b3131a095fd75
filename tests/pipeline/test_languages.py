"""Each document gets its own language's model."""

import csv
import io
import pickle
import random
from pathlib import Path

import pytest

import udlite
from udlite import formats
from udlite.document.batch import Opens, Passage
from udlite.pipeline import languages, streaming
from udlite.pipeline.options import Options

TEXTS = {
    "en": "We didn't go to the market. It rained.",
    "de": "Wir gehen zum Markt. Es regnet.",
    "fr": "Je vais au marché.\n\nIl pleut.",
}


def detect(text):
    return "de" if "zum" in text else "fr" if " au " in text else None


@pytest.fixture(scope="module")
def models():
    return {code: udlite.load(code) for code in TEXTS}


@pytest.fixture
def auto(nlp):
    return udlite.Pipeline(nlp.model, nlp.card, detect)


def analysis(doc):
    return [(w.form, w.lemma, w.upos, w.head, w.deprel, w.start) for w in doc]


def written(batches):
    return b"".join(formats.write(batches)).decode()


@pytest.mark.parametrize(("jobs", "batch"), [(1, 1 << 12), (3, 100)])
def test_rows_get_their_models_whatever_the_batches(nlp, models, monkeypatch, jobs, batch):
    monkeypatch.setattr(streaming, "FIRST_BATCH", batch)
    rng = random.Random(0)
    rows = [(rng.choice([*TEXTS.values(), ""]), rng.choice([*TEXTS, ""])) for _ in range(60)]
    rows.insert(30, ("Wir gehen z. B. zum Markt. " * 1500, "de"))
    csv.writer(table := io.StringIO()).writerows([("text", "in"), *rows])
    raw = udlite.read(io.BytesIO(table.getvalue().encode()), "csv", language_column="in")
    rows = [row for row in rows if any(row)]
    for (text, code), doc in zip(rows, nlp.pipe(raw, jobs=jobs), strict=True):
        assert doc.language == (code or "en")
        assert analysis(doc) == analysis(models[code or "en"](text))


def test_the_column_on_the_command_line(cli):
    Path("a.csv").write_text("text,in\nWir gehen zum Markt.,German\nJe vais au marché.,\n", "utf-8")
    result = cli("tokenize", "a.csv", "--language-column", "in", "-m", "fr", "--to", "horizontal")
    assert result.out == "Wir gehen zu dem Markt .\nJe vais à le marché .\n"


def test_a_detector_decides_where_no_language_is_given(auto, models):
    auto = pickle.loads(pickle.dumps(auto))
    for docs in map(auto, TEXTS.values()), auto.pipe(TEXTS.values()):
        for (code, text), doc in zip(TEXTS.items(), docs, strict=True):
            assert (doc.language, analysis(doc)) == (code, analysis(models[code](text)))
    given = written(auto.stream([Passage(TEXTS["de"], language="fr")], Options()))
    assert given.startswith("# newdoc\n# language = fr\n")


def test_the_detector_sees_the_same_opening_however_the_text_arrives(nlp):
    text, seen = "Otters swim. " * 500, []
    watched = udlite.Pipeline(nlp.model, nlp.card, seen.append)
    parts = [Passage(text[at : at + 99], None, Opens.SENTENCE, False) for at in range(0, 6500, 99)]
    parts[0] = parts[0]._replace(opens=Opens.DOCUMENT)
    results = {written(watched.stream(p, Options("tokenize"))) for p in (parts, [Passage(text)])}
    assert (len(results), seen) == (1, [text[: languages.OPENING]] * 2)


def test_the_stages_can_be_run_apart(auto, nlp):
    passages = [Passage(text) for text in [*TEXTS.values()] * 2]
    table = udlite.Document.from_conllu(written(auto.stream(passages, Options("tokenize")))).table
    whole = written(auto.stream(passages, Options()))
    sentences = [table.select(table.bounds[:1] + n) for n in range(table.n_sentences)]
    for tables in [table], sentences:
        assert written(auto.stream(tables, Options())) == whole
    assert written(nlp.stream([table], Options())) != whole  # a named model keeps to itself
