"""The kinds of input that trip other pipelines. Those about files are in tests/cli."""

import multiprocessing
import tracemalloc
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest
from checks import analysis, assert_trees, assert_valid, forms

import udlite
from udlite import Document
from udlite.document.batch import Passage
from udlite.limits import LONGEST_RAW_SENTENCE, MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS
from udlite.pipeline.options import FileOptions, Options


def restored(document):
    return Document.from_conllu(document.to_conllu()).text


def lemmas(document):
    return [word.lemma for word in document.words]


def as_lines(nlp, text):
    [batch] = nlp.stream([Passage(text, lines=True)], Options())
    return Document.from_table(batch.table)


def test_the_first_example(nlp):
    words = nlp("The otters didn't swim.").words
    assert [(w.form, w.lemma, w.upos, w.head, w.deprel) for w in words] == [
        ("The", "the", "DET", 2, "det"),
        ("otters", "otter", "NOUN", 5, "nsubj"),
        ("did", "do", "AUX", 5, "aux"),
        ("n't", "not", "PART", 5, "advmod"),
        ("swim", "swim", "VERB", 0, "root"),
        (".", ".", "PUNCT", 5, "punct"),
    ]


def test_byte_order_mark(nlp):
    assert forms(nlp("\ufeff Otters swim.")) == ["Otters", "swim", "."]


@pytest.mark.parametrize("end", ["\r\n", "\r", "\u2028", "\x85"])
def test_other_line_ends(nlp, end):
    text = "The kettle is\nempty.\n\nFill it.\n"
    document = nlp(text.replace("\n", end))
    assert analysis(document) == analysis(nlp(text))
    assert document.to_conllu().count("# newpar") == 2 and end not in document.to_conllu()


@pytest.mark.parametrize("gap", ["\n \n", "\n\t\u00a0\u200b\n", "\u2029"])
def test_blank_line_that_holds_spaces(nlp, gap):
    assert nlp(f"Notes{gap}The tide is out.").to_conllu().count("# newpar") == 2


def test_other_spaces(nlp):
    document = nlp(text := "Rain\u00a0fell\u202fhard.")
    assert forms(document) == ["Rain", "fell", "hard", "."] and restored(document) == text
    assert "SpacesAfter=\\u00A0" in document.to_conllu()


def test_invisible_and_control_characters(nlp):
    document = nlp(text := "Ripe \u200b pears\u200b fall \x01 ear\u00adly.")
    assert forms(document) == ["Ripe", "pears\u200b", "fall", "ear\u00adly", "."]
    assert analysis(document) == analysis(nlp("Ripe pears fall early."))
    assert lemmas(document)[1] == "pear" and restored(document) == text
    assert forms(nlp("می\u200cروم")) == ["می\u200cروم"]


def test_a_treebank_with_stray_control_characters_is_scored_from_raw_text(nlp):
    """Text that was once decoded wrongly has them, and so do published treebanks."""
    assert forms(nlp("Ripe pe\x93ars fall.")) == ["Ripe", "pe\x93ars", "fall", "."]
    gold = nlp("Ripe pears fall.").to_conllu().replace("pears", "pe\x93ars\x01")
    scores = udlite.evaluate(udlite.Document.from_conllu(gold), nlp("Ripe pe\x93ars\x01 fall."))
    assert scores["LAS"].f1 == 1


def test_decomposed_accents(nlp):
    document = nlp("The cafe\u0301 is open.", ranges=True)
    assert analysis(document) == analysis(nlp("The café is open."))
    token = document.tokens[1]
    assert (token.form, token.start, token.end, token.misc["TokenRange"]) == ("café", 4, 9, "4:9")


def test_typographic_punctuation(nlp):
    document = nlp("“We can’t stay,” she said — and left…")
    assert analysis(document) == analysis(nlp('"We can\'t stay," she said -- and left...'))
    assert forms(document)[:4] == ["“", "We", "ca", "n’t"]
    assert analysis(nlp("Ann´s dog won´t come.")) == analysis(nlp("Ann's dog won't come."))


@pytest.mark.parametrize("emoji", ["\U0001f469\U0001f3fe\u200d\U0001f527", "🇸🇪", "1\ufe0f\u20e3"])
def test_emoji(nlp, emoji):
    assert any(emoji in form for form in forms(nlp(f"Fixed!{emoji}")))


def test_addresses(nlp):
    document = nlp(
        "Order at tools.example.org (see https://example.org/a?b=1&c=2) or mail desk@example.org."
    )
    assert len(document.sentences) == 1
    expected = "Order at tools.example.org ( see https://example.org/a?b=1&c=2 ) or mail"
    assert forms(document) == [*expected.split(), "desk@example.org", "."]


@pytest.mark.parametrize(
    "address",
    [
        "www.example.de/ä-ö_(x)",
        "o'neil+tag@mail.example.co.uk",
        "ftp://[::1]:21/a.B.c",
        "http://example.org:8080/Wait...what!?x=1#Top",
        "example.com/page.html",
    ],
)
@pytest.mark.parametrize("frame", ["See {}.", "({}), then", '"{}"', "<{}>", "Link:\n{}\nThanks"])
def test_more_addresses(nlp, address, frame):
    assert address in forms(nlp(frame.format(address)))


@pytest.mark.parametrize(
    "run", ["xy-z." * 40_000, "x" * 200_000, "e" + "\u0316\u0301" * 50_000], ids=len
)
def test_huge_token(nlp, run):
    document = nlp(text := f"See {run} now.")
    assert "".join(text[t.start : t.end] for t in document.tokens) == text.replace(" ", "")


def test_huge_sentence(nlp):
    text = "the goat ate hay and " * 2000
    raw, given = nlp(text), as_lines(nlp, text)
    assert max(map(len, raw.sentences)) <= LONGEST_RAW_SENTENCE and len(raw) == 10_000
    [sentence] = given.sentences
    assert len(sentence.root.subtree) == 10_000


def test_past_the_limits(nlp):
    with pytest.raises(udlite.LimitError, match="more than 200,000 words"):
        Document.from_words([["a"] * (MAX_SENTENCE_WORDS + 1)])
    with pytest.raises(udlite.LimitError, match="more than 200,000 words"):
        as_lines(nlp, "a " * (MAX_SENTENCE_WORDS + 1))
    with pytest.raises(udlite.LimitError, match="longer than 4,000,000 characters"):
        nlp("a" * (MAX_TOKEN_CHARACTERS + 200_000))


def test_hard_wrapped_lines(nlp):
    text = "The old bridge across the\nriver was closed for\nrepairs in May."
    assert analysis(nlp(text)) == analysis(nlp(text.replace("\n", " ")))


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["The shop is closed.", "We will come back later."]),
        ("ko", ["가게가 문을 닫았습니다.", "내일 다시 오겠습니다."]),
    ],
)
def test_no_space_after_a_stop(language, sentences):
    doc = udlite.load(language).tokenize("".join(sentences))
    assert [sentence.text for sentence in doc.sentences] == sentences


def test_a_file_gets_the_same_trees_without_their_confidence(nlp):
    text = "The otters didn't swim, but they dived. Tea is ready."
    [batch] = nlp.stream([Passage(text)], FileOptions())
    assert batch.table.confidence is None
    assert analysis(Document.from_table(batch.table)) == analysis(nlp(text))


def test_empty_input(nlp):
    texts = ["Tea is ready.", "", " \n\t ", "So is toast."]
    assert [(len(d.sentences), d.text) for d in nlp.pipe(texts)] == list(
        zip([1, 0, 0, 1], texts, strict=True)
    )
    assert nlp("").to_conllu() == nlp(nlp.tokenize(" ")).to_conllu() == ""


def test_capitals(nlp):
    assert lemmas(nlp("THE DOGS WERE CHASING SQUIRRELS.")) == "the dog be chase squirrel .".split()
    assert lemmas(nlp("FARMERS WERE PLANTING CABBAGES")) == "farmer be plant cabbage".split()
    assert lemmas(nlp("JOHN VISITED PARIS.")) == "John visit Paris .".split()


def test_no_final_punctuation(nlp):
    assert [word.upos for word in nlp("we fed the ducks").words] == ["PRON", "VERB", "DET", "NOUN"]


def test_multiword_token(nlp):
    document = nlp(text := "The zoölogist's maps vanished.")
    words = document.tokens[1].words
    assert [w.form for w in words] == [text[w.start : w.end] for w in words] == ["zoölogist", "'s"]


def test_lemma_of_a_short_or_odd_word(nlp):
    words = ["Add", "ed", "or", "ing", "to", "_", "a s", "\u200b", "."]
    document = nlp(Document.from_words([words]))
    assert forms(document) == words and all(
        lemma and lemma == lemma.strip() for lemma in lemmas(document)
    )


def test_several_clauses_as_one_sentence(nlp):
    document = as_lines(nlp, "Lights off; door locked. Keys found! We left")
    assert len(document.sentences) == 1
    assert_trees(document)


def test_given_words(nlp):
    document = nlp(Document.from_words([["Santa Fe", "is", "dry", "."]]))
    assert forms(document) == ["Santa Fe", "is", "dry", "."]
    assert_valid(document.to_conllu())
    for call in Document.from_words, nlp:
        with pytest.raises(udlite.InputError, match=r"from_words\(\[\["):
            call(["Santa Fe", "is", "dry", "."])


def test_half_a_surrogate_pair_is_a_clear_error(nlp):
    with pytest.raises(udlite.InputError, match="U\\+D83D"):
        nlp("Oops \ud83d")


TEXTS = ["Meet Dr.", "Snow melts fast", "ok.", "www.example", ".org"]


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize("order", [1, -1])
def test_batch_and_thread_count(nlp, jobs, order):
    texts = TEXTS[::order] * 200
    alone = {text: nlp(text).to_conllu() for text in TEXTS}
    assert [d.to_conllu() for d in nlp.pipe(texts, jobs=jobs)] == [alone[text] for text in texts]


def test_one_pipeline_serves_many_threads(nlp):
    with ThreadPoolExecutor(4) as pool:
        assert [d.to_conllu() for d in pool.map(nlp, TEXTS * 20)] == [
            nlp(t).to_conllu() for t in TEXTS
        ] * 20


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_pickling(nlp, method):
    expected = [document.to_conllu() for document in nlp.pipe(TEXTS, jobs=2)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        documents = pool.map(nlp, list(nlp.pipe(TEXTS, stage="tag")), chunksize=3)
    assert [(d.to_conllu(), d.text) for d in documents] == list(zip(expected, TEXTS, strict=True))


def test_endless_new_words_leave_nothing_behind(monkeypatch):
    monkeypatch.setattr("udlite.tokenizer.multiword.REMEMBERED", 10)
    nlp = udlite.load()

    def held_after(start):
        deque(nlp.pipe(f"Parcel q{i:x}z arrived." for i in range(start, start + 10_000)), 0)
        return tracemalloc.get_traced_memory()[0]

    held_after(0)
    tracemalloc.start()
    try:
        assert -held_after(10_000) + held_after(20_000) < 50_000
    finally:
        tracemalloc.stop()


RARE = """\
# newpar
# second pass
# sent_id = r1
# text = Wont!
1-2\tWont\t_\t_\t_\tTypo=Yes\t_\t_\t_\tSpaceAfter=No
1\tWo\t_\t_\t_\t_\t_\t_\t_\tSeen|Note=x=y z
1.1\tstay\t_\t_\t_\t_\t_\t_\t_\t_
2\tnt\t_\t_\t_\t_\t_\t_\t_\t_
3\t!\t_\t_\t_\t_\t_\t_\t_\t_

"""


@pytest.mark.parametrize("text", [RARE, "\n\n" + RARE + "\n\n", RARE.rstrip()])
def test_rare_conllu_passes_through_the_tagger(nlp, text):
    tagged = nlp.tag(Document.from_conllu(text))
    rows = [line.split("\t") for line in tagged.to_conllu().split("\n")]
    blanked = [[*row[:2], *"____", *row[6:]] if row[0].isdigit() else row for row in rows]
    assert "\n".join(map("\t".join, blanked)) == RARE and all(word.upos for word in tagged.words)
