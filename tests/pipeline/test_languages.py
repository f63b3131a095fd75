"""Each document gets its own language's model."""

import csv
import io
import pickle
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

import udlite
from udlite import formats
from udlite.document.batch import Opens, Passage
from udlite.pipeline import streaming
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


GERMAN = "Wir gehen heute nicht zum Markt, weil es regnet.\n\n"
ENGLISH = "We are not going to the market today, because it rains.\n\n"


def in_parts(text, rng, is_live):
    cuts = sorted({0, len(text), *rng.choices(range(len(text)), k=6)})
    for start, end in pairwise(cuts):
        opens = Opens.SENTENCE if start else Opens.DOCUMENT
        yield Passage(text[start:end], None, opens, end == len(text), is_live=is_live)
        yield from [None] * (is_live and rng.random() < 0.5)


@pytest.mark.parametrize(
    ("text", "of_file", "of_pipe"),
    [
        ("Thomas Mann\n\n1\n\n" + GERMAN * 3, "de", "de"),
        (ENGLISH + GERMAN * 900, "de", "en"),
        (GERMAN + ENGLISH * 20, "en", "de"),
        ("12\n\n" * 2000, "en", "en"),
    ],
    ids=["title", "preface", "motto", "numbers"],
)
def test_neither_parts_nor_pauses_change_the_language(models, text, of_file, of_pipe):
    auto, rng = udlite.load("auto"), random.Random(0)
    for is_live, code in (False, of_file), (True, of_pipe):
        parts = (in_parts(text, rng, is_live) for _ in range(5))
        [result] = {written(auto.stream(own, Options("tokenize"))) for own in parts}
        recorded = result.replace("# language = de\n", "", 1)
        assert (recorded, result != recorded) == (
            models[code].tokenize(text).to_conllu(),
            code == "de",
        )


@pytest.mark.parametrize("text", [GERMAN, ENGLISH, "hello\n\n"])
def test_a_pipe_is_answered_while_it_waits(text):
    def items():
        yield from (Passage(text, closes=False, is_live=True), None)
        pytest.fail("it read on")

    assert next(udlite.load("auto").stream(items(), Options())).table.n_sentences == 1


def test_given_words_are_told_apart_too(models):
    auto, texts = udlite.load("auto"), {"de": GERMAN * 70, "en": ENGLISH, "fr": TEXTS["fr"]}
    given = "".join(models[code].tokenize(text).to_conllu() for code, text in texts.items())
    table = udlite.Document.from_conllu(given).table
    sentences = [table.select(table.bounds[:1] + n) for n in range(table.n_sentences)]
    [result] = {written(auto.stream(tables, Options())) for tables in ([table], sentences)}
    assert re.findall("# language = (.*)", result) == ["de", "fr"]
    wanted = "".join(models[code](text).to_conllu() for code, text in texts.items())
    assert re.sub("# language = .*\n", "", result) == wanted


def test_the_default_on_the_command_line(cli, models):
    Path("a.csv").write_text(f'text\n"{GERMAN}"\n"{ENGLISH}"\n42\n', "utf-8")
    assert re.findall("# language = (.*)", cli("parse", "a.csv").out) == ["de", "en", "en"]
    assert cli("parse", "a.csv").out == cli("parse", "a.csv", "-m", "auto").out
    assert cli("parse", "-m", "en", stdin=GERMAN).out == models["en"](GERMAN).to_conllu()
    Path("terms.tsv").write_text("Markt\tMesse\tNOUN\t_\t_\n")
    assert "\tMarkt\tMesse\t" in cli("tag", "a.csv", "--lexicon", "terms.tsv").out


def test_the_stages_can_be_run_apart(auto, nlp):
    passages = [Passage(text) for text in [*TEXTS.values()] * 2]
    table = udlite.Document.from_conllu(written(auto.stream(passages, Options("tokenize")))).table
    whole = written(auto.stream(passages, Options()))
    sentences = [table.select(table.bounds[:1] + n) for n in range(table.n_sentences)]
    for tables in [table], sentences:
        assert written(auto.stream(tables, Options())) == whole
    assert written(nlp.stream([table], Options())) != whole  # a named model keeps to itself
