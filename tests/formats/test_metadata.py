"""A table's other columns follow its texts into every output that can hold them."""

import csv
import io
import json
import pickle
import random
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import udlite
from udlite.document.trees import sift

REVIEWS = (
    "id,Stars,text,lang,Année de visite\n"
    "a,5,The soup was hot. We liked it.,en-GB,2023\n"
    "b,,,,2023\n"
    'c,1,It was cold.,Portuguese,"late\n2024"\n'
)
FIRST = {"Stars": "5", "lang": "en-GB", "Année de visite": "2023"}


@pytest.fixture
def reviews(cli):
    Path("reviews.csv").write_text(REVIEWS, "utf-8")
    return "reviews.csv", "--language-column", "LANG"


def read(text, format="csv", **options):
    return list(udlite.read(io.BytesIO(text.encode()), format, **options))


def test_conllu_has_them_in_the_header(cli, reviews):
    assert cli("tokenize", *reviews).out.startswith(
        "# newdoc id = a\n# language = en\n# meta::Stars = 5\n# meta::lang = en-GB\n"
        "# meta::Année de visite = 2023\n# newpar\n# sent_id = 1\n"
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "vrt",
            '<doc id="c" language="pt" stars="1" lang="Portuguese" annee_de_visite="late 2024">',
        ),
        ("jsonl", '{"id":"c","language":"pt","Stars":"1","lang":"Portuguese","Année de visite":'),
        (
            "html",
            '<section lang="pt">\n<h2>c</h2>\n<dl class="udlite-metadata"><dt>Stars</dt><dd>1',
        ),
        ("tsv --keep-columns stars,language", "\tend\tstars\tlanguage\n"),
        ("tsv --keep-columns stars,language", "\t7\t11\t1\tpt\n"),
    ],
)
def test_other_formats_have_them_directly_and_from_conllu(cli, reviews, options, expected):
    parsed = cli("tokenize", *reviews, "--ranges").out
    assert expected in cli("tokenize", *reviews, "--to", *options.split()).out
    assert expected in cli("convert", "--to", *options.split(), stdin=parsed).out


def test_any_name_and_value_stays_text(cli):
    rng = random.Random(0)
    pieces = [*'="<&#é \n\t\r\u2028', "1", "a", "language", "sentences", "meta_", "# text = "]

    def some():
        return "".join(rng.choices(pieces, k=rng.randint(1, 3)))

    for _ in range(25):
        names, values = ([some() for _ in range(6)] for _ in range(2))
        csv.writer(table := io.StringIO()).writerows([["text", *names], ["Go", *values]])
        kept = [" ".join(v.split()) for n, v in zip(names, values, strict=True) if n.strip()]

        def written(format, table=table):
            options = "-m", "en", "--from", "csv", "--to", format
            return cli("tokenize", *options, stdin=table.getvalue()).out

        doc = udlite.Document.from_conllu(written("conllu"))
        assert (list(doc.metadata.values()), doc.language, doc.text) == (kept, None, "Go")
        assert list(ElementTree.fromstring(written("vrt")).attrib.values())[1:] == kept
        assert list(json.loads(written("jsonl")).values())[1:-2] == kept


def test_json_fields_are_flattened():
    line = (
        '{"text": "Go", "n": 1.50, "ok": true, "by": {"name": "Al"}, "tags": ["x", 2], "z": [{}]}'
    )
    [doc] = read(line, "jsonl")
    assert doc.metadata == {"n": "1.50", "ok": "true", "by.name": "Al", "tags": "x|2"}


def test_languages_by_code_tag_or_name():
    cells = ["de", " pt-BR", "sv_FI", "FRENCH", "English (UK)", "", "und"]
    docs = read("text,l\n" + "".join(f"Go,{cell}\n" for cell in cells), language_column="l")
    assert [doc.passage.language for doc in docs] == ["de", "pt", "sv", "fr", "en", None, None]
    for cell in "Elvish", "xx":
        with pytest.raises(udlite.InputError, match=f"line 3: .* no model .* '{cell}'.* de, "):
            read(f"text,l\nGo,de\nGo,{cell}\n", language_column="l")
    with pytest.raises(udlite.InputError, match=r"no column is called 'x'.*--language-column"):
        read("text,l\nGo,de\n", language_column="x")


def test_documents_know_their_language_and_metadata(nlp):
    raw = read(REVIEWS, language_column="lang", model=nlp)
    for docs in raw, list(nlp.pipe(raw)), pickle.loads(pickle.dumps(list(nlp.pipe(raw)))):
        assert [(doc.id, doc.language) for doc in docs] == [("a", "en"), ("b", "en"), ("c", "pt")]
        assert (docs[0].metadata, docs[1].metadata["Stars"]) == (FIRST, "")
    given = udlite.Document.from_words([["Go"]])
    assert (given.language, nlp(given).language, nlp("Go").language) == (None, "en", "en")
    assert "language" not in nlp("Go").to_conllu()


def test_a_long_text_has_one_header(nlp):
    [doc] = read(f"text,year\n{'Otters swim. ' * 4000},1813\n")
    assert nlp.tokenize(doc).to_conllu().count("# meta::year = 1813\n") == 1


def test_the_header_outlives_the_first_sentence(cli, reviews):
    table = udlite.Document.from_conllu(cli("tokenize", *reviews).out).table
    tables = [(table.select(np.array([n])), np.array([n == 1])) for n in range(3)]
    doc = udlite.Document.from_table(list(sift(tables))[1])
    assert (doc.id, doc.language, doc.metadata) == ("a", "en", FIRST)


def test_search_groups_by_them(cli, reviews):
    fields = 'meta.Stars,meta.language,meta."Année de visite"'
    out = cli("search", 'W[form="."]', *reviews, "--count", fields, "--to", "tsv").out
    assert out.splitlines()[1:] == ["5\ten\t2023\t2", "1\tpt\tlate 2024\t1"]


def test_a_kept_column_that_is_not_there(cli, reviews):
    result = cli("tokenize", *reviews, "--to", "csv", "--keep-columns", "star")
    assert "no document has 'star'; there are 'Stars'" in result.err
    assert "goes with csv" in cli("tokenize", *reviews, "--keep-columns", "Stars").err


def test_receipts_notice_the_options(cli, reviews):
    command = "corpus annotate reviews.csv -o out --to tsv --stage tokenize"
    for options in "", "--keep-columns language", "--keep-columns language --language-column lang":
        assert "1 annotated" in cli(*command.split(), *options.split()).err
        assert "1 up to date" in cli(*command.split(), *options.split()).err
    assert Path("out/reviews.tsv").read_text("utf-8").endswith("\tpt\n")
