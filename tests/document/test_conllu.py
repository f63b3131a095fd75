"""The CoNLL-U reader and writer."""

import re

import conllu as second_opinion
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TWO_SENTENCES, conllu

from udlite import Document, InputError, LimitError
from udlite.document.reader import read_conllu
from udlite.document.writer import write_conllu
from udlite.limits import MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS

RARE = conllu("""
    # newpar
    # second pass
    #a=1
    #
    0.1 so
    1-2 Dont _ _ _ Typo=Yes _ _ _ SpaceAfter=No
    1 Do _ _ _ _ _ _ _ _|Checked|Note=a=b
    1.1 go
    1.2 on
    2 nt
    3 # # SYM _ _ 3 loop
    4 _
    4.1 it
""").replace("a=b", "a=b c\x00\x0c\x85\u2028")


def rewrite(text):
    return write_conllu(read_conllu(text)).decode()


@given(st.lists(st.integers(1, 70), min_size=3, max_size=3))
def test_cells_of_any_length_are_written_whole(lengths):
    form, lemma, misc = (letter * n for letter, n in zip("aéc", lengths, strict=True))
    text = f"1\t{form}\t{lemma}\tX\t_\t_\t0\troot\t_\t{misc}\n\n" * 2
    assert rewrite(text) == text


def assert_agrees_with_the_conllu_package(text):
    ours, theirs = Document.from_conllu(text).sentences, second_opinion.parse(text)
    for sentence, other in zip(ours, theirs, strict=True):
        assert (sentence.id, sentence.text) == (other.metadata["sent_id"], other.metadata["text"])
        assert [
            (w.id, w.form, w.lemma or "_", w.upos, w.xpos, w.feats or None, w.head, w.deprel)
            for w in sentence
        ] == [tuple(token.values())[:8] for token in other if isinstance(token["id"], int)]
        assert [
            (t.words[0].id, t.words[-1].id, t.form) for t in sentence.tokens if t.words[1:]
        ] == [
            (token["id"][0], token["id"][2], token["form"])
            for token in other
            if isinstance(token["id"], tuple) and token["id"][1] == "-"
        ]


@pytest.mark.parametrize("text", ["", TWO_SENTENCES, RARE, RARE + TWO_SENTENCES + RARE])
def test_round_trip(text):
    assert rewrite(text) == text


def test_every_treebank_comes_back_byte_for_byte(treebanks):
    paths = sorted(treebanks.rglob("*.conllu"))
    assert paths
    for path in paths:
        data = path.read_bytes()
        is_same = write_conllu(read_conllu(data.decode(), path.name)) == data
        assert is_same, path


def test_second_opinion():
    assert_agrees_with_the_conllu_package(TWO_SENTENCES)


def test_second_opinion_on_the_start_of_every_treebank(treebanks):
    for path in treebanks.rglob("*.conllu"):
        with open(path, encoding="utf-8") as file:
            assert_agrees_with_the_conllu_package(file.read(60_000).rpartition("\n\n")[0])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TWO_SENTENCES,
        TWO_SENTENCES.replace("\n", "\r\n"),
        TWO_SENTENCES.replace("\n", "\r"),
        TWO_SENTENCES.rstrip("\n"),
        "\n\n" + TWO_SENTENCES.replace("\n\n", "\n\n\n\n"),
        TWO_SENTENCES.replace("\n\n", "\n \t\n"),
        TWO_SENTENCES.replace("# text", "\n# text"),
    ],
    ids=["bom", "crlf", "cr", "no-newline", "extra-blanks", "spaces", "blank-in-comments"],
)
def test_files_as_people_save_them(saved):
    assert rewrite(saved) == TWO_SENTENCES


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1 a _ _ _ _ _ _ _ _", 1, "10 columns with tabs between them, found 1"),
        ("1\ta" + "\t_" * 7, 1, "found 9"),
        ("1\ta" + "\t_" * 9, 1, "found 11"),
        ("1\ta\t" + "\t_" * 7, 1, "LEMMA is empty"),
        ("1\ta" + "\t_" * 7 + "\t", 1, "MISC is empty"),
        (conllu("2 a"), 1, "expected ID 1, found '2'"),
        (conllu("01 a"), 1, "expected ID 1, found '01'"),
        (conllu("1x a"), 1, "expected ID 1, found '1x'"),
        (conllu("1 a\n1 b"), 2, "is a blank line missing?"),
        (conllu("1 a\n2.1 b"), 2, "found '2.1'"),
        (conllu("1 a\n1.0 b"), 2, "found '1.0'"),
        (conllu("1-3 abc\n1 a\n2 b"), 1, "range '1-3'"),
        (conllu("1-1 a\n1 a"), 1, "range '1-1'"),
        (conllu("1 a\n1-2 ab\n2 b"), 2, "range '1-2'"),
        (conllu("1-2 ab\n1 a\n2-3 bc\n2 b\n3 c"), 3, "range '2-3'"),
        (conllu("1 a _ _ _ _ 3\n2 b"), 1, "HEAD '3'"),
        (conllu("1 a _ _ _ _ -1"), 1, "HEAD '-1'"),
        (conllu("1 a _ _ _ _ root"), 1, "HEAD 'root'"),
        (conllu("1 a _ _ _ _ 99999999999999999999"), 1, "HEAD '9999"),
        (conllu("1 a\n# note\n2 b"), 2, "a comment stands inside a sentence"),
        ("# text = nothing\n", 1, "no word follows"),
        (conllu("0.1 a"), 1, "no word follows"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(text, line, cause):
    line += 99 + TWO_SENTENCES.count("\n")
    with pytest.raises(InputError, match=rf"^a\.conllu, line {line}: .*{re.escape(cause)}"):
        read_conllu(TWO_SENTENCES + text, "a.conllu", first_line=100)


def test_half_a_surrogate_pair_is_refused():
    with pytest.raises(InputError, match=r"U\+D800"):
        read_conllu(conllu("1 \ud800"))


def test_limits():
    blanks = "\t_" * 8
    words = "".join(f"{i + 1}\ta{blanks}\n" for i in range(MAX_SENTENCE_WORDS))
    assert read_conllu(words).n_words == MAX_SENTENCE_WORDS
    with pytest.raises(LimitError, match="line 2: a sentence has more than"):
        read_conllu(f"#\n{words}{MAX_SENTENCE_WORDS + 1}\ta{blanks}")
    assert read_conllu(f"1\t{'é' * MAX_TOKEN_CHARACTERS}{blanks}").n_words == 1
    with pytest.raises(LimitError, match="line 1: a word has more than"):
        read_conllu(f"1\ta{'é' * MAX_TOKEN_CHARACTERS}{blanks}")


CELL = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r"), min_size=1, max_size=4)


@st.composite
def sentences(draw):
    def line(name, head="_"):
        cells = draw(st.lists(CELL, min_size=8, max_size=8))
        return "\t".join([name, *cells[:5], str(head), *cells[5:]]) + "\n"

    size, covered = draw(st.integers(1, 4)), 0
    lines = [f"#{comment}\n" for comment in draw(st.lists(CELL, max_size=2))]
    for word in range(1, size + 1):
        if covered < word < size and draw(st.booleans()):
            covered = draw(st.integers(word + 1, size))
            lines.append(line(f"{word}-{covered}"))
        lines.append(line(str(word), draw(st.just("_") | st.integers(0, size))))
        if draw(st.booleans()):
            lines.append(line(f"{word}.1"))
    return "".join(lines) + "\n"


@settings(max_examples=50)
@given(st.lists(sentences(), max_size=3), st.data())
def test_any_sentences_come_back_in_any_order(blocks, data):
    table = read_conllu("".join(blocks))
    assert write_conllu(table).decode() == "".join(blocks)
    order = data.draw(st.permutations(range(len(blocks))))
    chosen = table.select(np.array(order, np.int64))
    assert write_conllu(chosen).decode() == "".join(blocks[i] for i in order)


PIECES = st.sampled_from([*"\t\n\r #_-.0123459\0é", "", "\n\n", "1-2", "9" * 12, "\ufeff"])


@st.composite
def damaged(draw):
    """A good file with some of its cells, separators and lines replaced or repeated."""
    parts = re.split(r"([\t\n.-])", TWO_SENTENCES + RARE)
    for _ in range(draw(st.integers(0, 3))):
        parts[draw(st.integers(0, len(parts) - 1))] = draw(PIECES)
    lines = "".join(parts).split("\n")
    for _ in range(draw(st.integers(0, 2))):
        place = draw(st.integers(0, len(lines) - 1))
        lines[place : place + draw(st.integers(0, 1))] = [draw(st.sampled_from(lines))]
    return "\n".join(lines)


@settings(max_examples=600)
@given(damaged() | st.lists(PIECES).map("".join) | st.text())
def test_any_text_gives_a_result_or_a_clear_error(text):
    lines = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    try:
        document = Document.from_conllu(text)
    except InputError as error:
        message = re.fullmatch(r"<conllu>, line (\d+): .+", str(error))
        assert lines[int(message[1]) - 1].strip(" \t")
        return
    written = document.to_conllu().split("\n")
    assert list(filter(None, written)) == [line for line in lines if line.strip(" \t")]
    assert [word for token in document.tokens for word in token.words] == document.words
    for word in document:
        assert word in word.subtree
        assert 0 <= word.start <= word.end <= len(document.text)
