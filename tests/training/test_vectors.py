import gzip

import numpy as np
import pytest

from udlite import InputError
from udlite.training.vectors import cluster, read_classes, read_vectors

pytest.importorskip("gensim")

WORDS = ["the", "Ö", "1990", "#", "Santa Fe"]
VECTORS = np.array([[0.5, -1, 2], [1e-3, 0, 3], [4, 5, 6], [7, 8, 9], [1, 1, 1]], np.float32)
ROWS = [(word.replace(" ", "\xa0"), vector) for word, vector in zip(WORDS, VECTORS, strict=True)]
BODY = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in ROWS)
TEXT = "5 3\n" + BODY


def binary(end):
    return b"5 3\n" + b"".join(f"{word} ".encode() + row.tobytes() + end for word, row in ROWS)


FILES = {
    "plain.vec": TEXT.encode(),
    "fasttext.vec": TEXT.replace("\n", " \n").encode(),
    "windows.txt": (TEXT + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs.txt": TEXT.replace(" ", "\t").encode(),
    "spaced.txt": TEXT.replace("\xa0", " ").rstrip().encode(),
    "decomposed.txt": TEXT.replace("Ö", "O\u0308").encode(),
    "repeated.txt": (TEXT + "the 0 0 0\n").encode(),
    "head.vec": ("2000000 3\n" + BODY).encode(),
    "glove.txt": BODY.encode(),
    "word2vec.bin": binary(b"\n"),
    "gensim.bin.gz": gzip.compress(binary(b"")),
    "plain.vec.gz": gzip.compress(TEXT.encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_have_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    words, vectors = read_vectors(tmp_path / name)
    assert words == WORDS
    assert np.array_equal(vectors, VECTORS)
    assert read_vectors(tmp_path / name, limit=2)[0] == WORDS[:2]


@pytest.mark.parametrize("is_binary", [False, True])
def test_a_long_file_that_gensim_wrote(tmp_path, is_binary):
    keyed = pytest.importorskip("gensim.models").KeyedVectors(300)
    vectors = np.random.default_rng(0).normal(size=(1500, 300)).astype(np.float32)
    keyed.add_vectors([f"å{number}" for number in range(1500)], vectors)
    keyed.save_word2vec_format(str(tmp_path / "vectors"), binary=is_binary)
    words, read = read_vectors(tmp_path / "vectors")
    assert words == keyed.index_to_key
    assert np.array_equal(read, vectors)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a word2vec"),
        (b"Some prose.\n", "not a word2vec"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "use its .vec"),
        (b"0 3\n", "no vectors"),
        (b"1 999999999\n", "dimensions"),
        (b"2 3\na 1 2 3\nb 1 2\n", "line 3 is not a word and 3 numbers"),
        (b"1 2\na 0,5 1,5\n", "0,5"),
        (b"2 2\na 1 2\nb nan 1\n", "'b' is not finite"),
        (binary(b"\n")[:-5], "cut short"),
    ],
)
def test_bad_files_get_their_cause(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=f"bad: .*{message}"):
        read_vectors(tmp_path / "bad")


def test_clusters_never_mix_distant_groups_and_repeat():
    rng = np.random.default_rng(0)
    groups = np.arange(800) % 8
    vectors = (rng.normal(size=(8, 100))[groups] + rng.normal(0, 0.1, (800, 100))).astype("f")
    words = list(map(str, range(800)))
    classes = cluster(words, vectors, 3)
    assert classes == cluster(words, vectors, 3)
    levels = list(zip(*classes.values(), strict=True))
    sizes = [len(set(level)) for level in levels]
    assert 8 <= sizes[0] < sizes[1] < sizes[2]
    assert [len(set(zip(level, groups, strict=True))) for level in levels] == sizes


def test_one_word_is_clustered():
    assert cluster(["a"], np.zeros((1, 3), np.float32), 1) == {"a": (0, 0, 0)}


def test_classes_in_both_layouts(tmp_path):
    path = tmp_path / "classes"
    path.write_text('# mine\r\n"May" \tmonth\t\r\n\r\n[name]\r\nMay\r\nMary  Ann', "utf-8-sig")
    assert read_classes(path) == {"May": "month|name", "Mary Ann": "name"}
    path.write_text("May\tmonth\nJune month\n")
    with pytest.raises(InputError, match="line 2: expected a word, a tab"):
        read_classes(path)
