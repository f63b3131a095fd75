"""Chinese and Japanese, wrapped at any character."""

import re

import pytest
from checks import analysis, assert_valid, forms
from hypothesis import given
from hypothesis import strategies as st

import udlite

PROSE = {
    "ja": "昨日の午後、川の近くにある小さな図書館で友達と一緒に歴史の本を読みました"
    "けれども、難しい言葉が多くてなかなか先へ進むことができなかったので、"
    "来週もう一度先生に質問してから続きを読むつもりです。",
    "zh": "昨天下午我们在河边的小图书馆里一起阅读了一本关于古代历史的著作，"
    "可是里面有很多困难的词语，大家都觉得不太容易理解，"
    "所以打算下个星期先去请教老师，然后再继续阅读剩下的部分。",
}


@pytest.fixture(scope="module", params=PROSE)
def case(request):
    return udlite.load(request.param), PROSE[request.param]


def wrap(text, width, gap="\n"):
    return gap.join(text[at : at + width] for at in range(0, len(text), width))


@given(width=st.integers(15, 66), gap=st.sampled_from(["\n", "\r\n", "\n  ", " \n"]))
def test_wrapping_changes_no_analysis_and_loses_nothing(case, width, gap):
    nlp, text = case
    wrapped = wrap(text, width, gap)
    doc = nlp(wrapped)
    assert analysis(doc) == analysis(nlp(text))
    assert udlite.Document.from_conllu(doc.to_conllu()).text == wrapped
    assert [re.sub(r"\s", "", wrapped[w.start : w.end]) for w in doc.words] == forms(doc)


def test_the_output_is_valid(case):
    nlp, text = case
    assert_valid(nlp("\n\n".join(wrap(text, width) for width in range(15, 30))).to_conllu())


def test_paragraphs_are_judged_apart(case):
    nlp, text = case
    parts = wrap(text, 20), wrap(text, 5), text, wrap(text, 40)
    assert forms(nlp("\n\n".join(parts))) == [form for part in parts for form in forms(nlp(part))]


@pytest.mark.parametrize(
    "lines",
    [
        ["図書館のお知らせ", *wrap(PROSE["ja"], 30).split()],
        ["今日は朝からずっと雨が降っています", "明日は晴れたら公園へ行きたいですね", "そうですね"],
    ],
    ids=["heading", "chat"],
)
def test_other_lines_still_end_sentences(lines):
    assert udlite.load("ja").tokenize("\n".join(lines)).sentences[0].text == lines[0]


def test_latin_words_stay_apart():
    text = wrap(PROSE["ja"][:29] + "NewYork" + PROSE["ja"][29:], 32)
    assert {"New", "York"} <= set(forms(udlite.load("ja").tokenize(text)))
