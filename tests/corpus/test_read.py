import io
import pickle

import pytest
from samples import TWO_SENTENCES, conllu

import udlite
from udlite.formats import conllu as conllu_files
from udlite.formats import source

DOCUMENTS = [TWO_SENTENCES, conllu("# newdoc\n1 Go"), conllu("# newdoc id = e\n1 On\n\n1 Up")]


@pytest.mark.parametrize("block", [1, 150, 10**6])
def test_conllu_is_cut_at_each_newdoc(monkeypatch, block):
    monkeypatch.setattr(source, "CHUNK", block)
    monkeypatch.setattr(conllu_files, "BLOCK", block)
    documents = list(udlite.read(io.BytesIO("".join(DOCUMENTS).encode())))
    assert [document.to_conllu() for document in documents] == DOCUMENTS
    assert [document.id for document in documents] == ["d", None, "e"]


def test_documents_come_before_the_file_ends():
    file = io.BytesIO("".join(DOCUMENTS).encode() * 10_000)
    assert next(udlite.read(file)).id == "d"
    assert file.tell() < len(file.getvalue()) / 2


def test_raw_text_is_parsed_only_when_its_words_are_wanted(tmp_path, nlp):
    (path := tmp_path / "a.csv").write_text("key,body\na,Otters swim.\nb,\n")
    options = {"id_column": "key", "text_column": "body"}
    unparsed = pickle.loads(pickle.dumps(list(udlite.read(path, model="missing", **options))))
    assert [(d.id, d.text) for d in unparsed] == [("a", "Otters swim."), ("b", "")]
    parsed = udlite.read(path, model=nlp, **options)
    assert [[word.lemma for word in d] for d in parsed] == [["otter", "swim", "."], []]
    first, _ = nlp.pipe(udlite.read(path, **options))
    assert (first.id, len(first)) == ("a", 3)


def test_a_folder_and_its_formats(tmp_path):
    (tmp_path / "a.lines").write_text("Stop. Go.\nOn")
    (tmp_path / "b.txt").write_text(text := "Otters swim. " * 20_000)
    lines, prose = udlite.read(tmp_path)
    assert [sentence.text for sentence in lines.sentences] == ["Stop. Go.", "On"]
    assert (prose.id, prose.text) == (str(tmp_path / "b.txt"), text)


def test_from_conllu_points_here_when_given_a_file(tmp_path):
    for file in "en.conllu", "my data/en", tmp_path:
        with pytest.raises(udlite.InputError, match=r"udlite\.read"):
            udlite.Document.from_conllu(file)


@pytest.mark.parametrize("file", [io.StringIO("Go."), ["a.txt"]])
def test_what_is_no_path_or_binary_stream_is_refused(file):
    with pytest.raises(udlite.UsageError, match="one path or one binary stream"):
        next(udlite.read(file))
