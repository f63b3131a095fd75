"""XML, HTML, Markdown and subtitles as input."""

import html
import io
import json
import random
import re
from pathlib import Path

import pytest

import udlite
from udlite import formats
from udlite.formats import source
from udlite.formats.markup import subtitles
from udlite.pipeline.options import Options
from udlite.tokenizer import cutter

TEI = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="mill" xml:lang="en">
  <teiHeader><fileDesc>
    <titleStmt><title>The <hi>M</hi>ill</title><title>A Tale</title>
      <author><forename>Ann</forename><surname>Roe</surname></author></titleStmt>
    <publicationStmt><date>1700</date></publicationStmt>
    <sourceDesc><bibl><date>1990</date></bibl>
      <bibl><date when="1860">then</date></bibl></sourceDesc>
  </fileDesc></teiHeader>
  <text><body><pb n="1"/><head>One</head>
    <p>The <hi>d</hi>og<note>A spaniel.</note> saw <choice>
        <sic>teh</sic> <corr>the</corr>
      </choice> <del>big </del>ri
      <lb break="no"/>ver.

      It ran <pb n="2"/>to<lb/>the mill. The door was open.</p>
    <sp who="#ann"><speaker>A.</speaker><lg><l>Come in</l><l>and sit down.</l></lg></sp>
    <sp><speaker>Tom:</speaker><p>Thank you.</p></sp><p>They sat.</p>
  </body></text>
</TEI>
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}We took <i>the
early</i>

2
00:00:02,100 --> 00:00:03,500
train to town.

3
00:00:03,600 --> 00:00:05,000
- Is 1 < 2?
- Yes.

4
00:01:00,000 --> 00:01:01,000
1984
"""
VTT = """WEBVTT - a talk

NOTE not spoken

intro
00:01.000 --> 00:02.000 align:start
<v.loud Ann Roe>Tea &amp; <c.red>toast</c>

00:02.000 --> 00:03.000
<v Ann Roe>are <00:02.500>ready.</v>
<v Tom>Thank you.

NOTE nor this

1:00:03.000 --> 1:00:04.000
It rains.
"""
ROLLING = """WEBVTT

00:00.000 --> 00:02.000 align:start position:0%
\x20
no<00:00:01.000><c> way</c>

00:02.000 --> 00:02.010
no way
\x20

00:02.010 --> 00:04.000
no way
&gt;&gt; no<00:00:03.000><c> way</c><c> out</c>

00:04.000 --> 00:05.000
&gt;&gt; no way out
of here
"""


def cues(*texts):
    times = (f"00:00:{n:02},000 --> 00:00:{n:02},900" for n in range(len(texts)))
    return "".join(f"{n}\n{time}\n{texts[n]}\n\n" for n, time in enumerate(times))


def tei(body):
    return f"<TEI><text><body>{body}</body></text></TEI>"


def read(text, format, **options):
    return list(udlite.read(io.BytesIO(text.encode()), format, **options))


def paragraphs(text, format):
    [doc] = read(text, format)
    return doc.text.removesuffix("\n").split("\n\n")


def notes(doc, *names):
    return [tuple(map(sentence.metadata.get, names)) for sentence in doc.sentences]


def test_tei(nlp):
    [doc] = read(TEI, "xml", model=nlp)
    assert paragraphs(TEI, "xml") == [
        "One",
        "The dog saw the river. It ran to the mill. The door was open.",
        "Come in and sit down.",
        "Thank you.",
        "They sat.",
    ]
    expected = {"lang": "en", "title": "The Mill", "author": "Ann Roe", "date": "1860"}
    assert (doc.id, doc.metadata) == ("mill", expected)
    assert notes(doc, "page", "speaker") == [
        *[("1", None)] * 3,
        *[("2", None), ("2", "ann"), ("2", "Tom"), ("2", None)],
    ]


def test_a_corpus_has_several_documents():
    tei = TEI.partition("\n")[2]
    header = "<teiHeader><titleStmt><title>All</title></titleStmt></teiHeader>"
    docs = read(f"<teiCorpus>{header}{tei}{tei.replace('xml:id', 'n')}</teiCorpus>", "xml")
    assert [(doc.id, doc.metadata["title"]) for doc in docs] == [
        ("mill", "The Mill"),
        ("2", "The Mill"),
    ]
    reviews = (
        '<all shop="x"><p>Hi</p><review id="a" stars="5">Good</review><review id="b"/>Bye</all>'
    )
    assert [(doc.id, doc.text, doc.metadata) for doc in read(reviews, "xml")] == [
        (None, "Hi\n", {"shop": "x"}),
        ("a", "Good\n", {"shop": "x", "stars": "5"}),
        ("b", "", {"shop": "x"}),
        ("4", "Bye\n", {"shop": "x"}),
    ]


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("xml", "<note><to>Al</to><from>Bo</from></note>", "Al|Bo"),
        (
            "xml",
            "<r><x><y>W</y>ord <y>and</y> <y>more</y></x><x>Next</x></r>",
            "Word and more|Next",
        ),
        ("xml", "<r><![CDATA[&amp; <b>]]> &lt;</r>", "&amp; <b> <"),
        ("xml", '<!DOCTYPE r SYSTEM "r.dtd" [<!ENTITY me "I">]><r>&me; &eacute;</r>', "I é"),
        ("html", "<title>T</title><h1>A</h1>b<i>c</i><p>d<p>e<br>f<br> <br>g", "A|bc|d|e f|g"),
        ("html", "a<script>'<p>'</script><style>b{}</style><!-- c -->d<pre>e</pre>f", "ad|f"),
        ("html", "<nav><nav>a</nav>b</nav><p hidden>c<p>d <code>e</code>", "d e"),
        ("html", '<ul><li style="display: none">a<li>b</ul><div><nav>c</div>d', "b|d"),
        ("html", "<title/><script src='a'/><p>a</p><svg><title>b</title></svg>", "a"),
        ("html", "<ruby>水<rp>(<rt>みず<rp>)</ruby>だ", "水だ"),
        (
            "markdown",
            "# A\nb*c*d\n[e](f) ![g](h)`i`\n\n- j\n- k\n\n```\nl\n```\n    m",
            "A|bcd e i|j|k",
        ),
        ("markdown", "|a|b|\n|-|-|\n|c<br>d|e[^1]|\n\n[^1]: f", "a|b|c d|e|f"),
        ("markdown", "> <div>\n> a <b>b</b>\n> </div>\n\n<script>\nc\n</script>\n\nd", "a b|d"),
        ("markdown", "---\nA tale\n\n---\nb\n\n---\nc: d\n\n---", "A tale|b|c: d"),
        ("xml", tei('<p>ri-<lb break="no"/>ver, bro-<lb/>\n ken</p>'), "river, broken"),
        ("xml", tei("<p>A¬<lb/>B c&#173;<cb/>d Nord-<lb/>Ost</p>"), "AB cd Nord-Ost"),
        ("xml", tei('<p>a -<lb/>b c-<lb break="yes"/>d e-</p><p><lb/>f</p>'), "a - b c- d e-|f"),
        ("xml", tei("<s><w>It</w><w>ran</w><pc>.</pc></s>"), "It ran."),
        ("xml", tei("<div><label>a</label> <quote>b</quote><p>c <q>d</q></p></div>"), "a|b|c d"),
        ("xml", tei("<p>a <choice><orig>vs</orig><orig>us</orig></choice>.</p>"), "a vs."),
        ("xml", "<rss><item><title>A</title><author>B</author></item></rss>", "A|B"),
        ("xml", "<p>東京大\n 学 水\nだ a\nb 물\n물</p>", "東京大学 水だ a b 물 물"),
        ("html", "<p>大\n学 hy&shy;phen &lrm; a", "大学 hyphen a"),
        ("html", "<p>a<p hidden><font>b<p>c<ul><li hidden><a>d<ul><li>e</ul><li>f</ul>", "a|c|f"),
        ("markdown", "a <script>b</script> c <style> d 大\n学", "a c d 大学"),
        ("markdown", "<div hidden>\n\na\n\n</div>\n\n<table><td><pre>\nb\n\nc</pre>d", "d"),
        ("markdown", "> a `b\n> c` d", "a b c d"),
        ("markdown", "---\n\nlast change: 2020\n---\na", "a"),
        ("markdown", "---\n\nHe said: no: never\n\n---\na", "He said: no: never|a"),
        ("xml", tei('<l>a-<pb/>b c<lb break="no"/>-d e-</l>\n<lb/><l>f</l>'), "a-b c-d e- f"),
        ("xml", tei("<s><w>I </w><w>do</w><w>n't</w></s>"), "I don't"),
        ("xml", tei("<s><w join='right'>l'</w><w>a</w></s>"), "l'a"),
        ("xml", tei("<l><w>我</w><w>们</w><lb/>水</l>\n<l>水</l>"), "我们水 水"),
        ("markdown", "a <style> b\n\n<svg>\n\nc\n\n<svg></svg><style>d</style>", "a b|c"),
        ("html", "水<br>\n水", "水 水"),
        ("markdown", "a <script> b `</script>`\n\n<video src=x>\n\nc", "a b </script>|c"),
        ("markdown", "---\n\n# A\n\nShe said: go\n\n---\nb", "A|She said: go|b"),
        ("srt", cues("a", "a\nb", "a\nb\nc", "b\nc\nd"), "a b c d"),
        ("srt", cues(*["A: b"] * 4, "So it is this: c"), "b b b b|So it is this: c"),
        ("srt", cues("At\n00:00:01.000", "In\n1:23.456"), "At 00:00:01.000 In 1:23.456"),
        ("vtt", ROLLING, "no way|no way out of here"),
        ("srt", cues("No.", "No.", "No."), "No. No. No."),
        ("srt", cues("Look: a", "b", "Look: c"), "Look: a b Look: c"),
        ("srt", cues('<font color="red">- a</font>\n{\\an8}&lrm;- b\n>> c'), "a|b|c"),
        ("srt", cues("&lrm;a<br>{i}b{/i}\\N<s>c</s>\n水\n水"), "a b c 水 水"),
        ("srt", "00:01,000 --> 00:02,000 X1:4 a\n\nb\n00:02,000 --> 00:03,000\nc", "a b c"),
        (
            "srt",
            cues("12.05.2020 - 13.05.2020", "2:03.450 it is"),
            "12.05.2020 - 13.05.2020 2:03.450 it is",
        ),
        ("srt", SRT, "We took the early train to town.|Is 1 < 2?|Yes.|1984"),
        ("vtt", VTT, "Tea & toast are ready.|Thank you.|It rains."),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_the_text_is_read(monkeypatch, format, text, expected, line_end):
    for size in 1, 2, 3, 10_000:
        monkeypatch.setattr(source, "CHUNK", size)
        assert paragraphs(text.replace("\n", line_end), format) == expected.split("|")


def test_subtitles_with_doubled_carriage_returns():
    assert paragraphs(SRT.replace("\n", "\r\r\n"), "srt") == paragraphs(SRT, "srt")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_names_before_most_cues_are_speakers(nlp, line_end):
    text = cues("Ann Roe: We are going to", "Ann Roe: start now.", "Tom: Good.")
    text = text.replace("\n", line_end)
    [talk] = read(text, "srt", model=nlp)
    assert talk.text == "We are going to start now.\n\nGood.\n"
    assert (notes(talk, "speaker"), talk[0].start) == ([("Ann Roe",), ("Tom",)], text.index("We"))


def test_stage_directions_have_no_speaker_and_pages_one_edition(nlp):
    speech = '<p>Come <pb n="9" ed="B"/>in.</p><stage>She sits.</stage><p>Go on.</p>'
    [play] = read(
        tei(f'<pb n="i"/><pb n="4" ed="A"/><sp who="#ann">{speech}</sp>'), "xml", model=nlp
    )
    assert notes(play, "speaker", "page") == [("ann", "4"), (None, "4"), ("ann", "4")]
    [book] = read('<p><span epub:type="pagebreak">7</span>On', "html", model=nlp)
    assert (book.text, notes(book, "page")) == ("On\n", [("7",)])


def test_the_main_title_and_the_bare_name_are_kept():
    titles = '<title type="sub">A</title><title type="main">B</title>'
    header = f"<titleStmt>{titles}<author><name>C</name><idno>Q1</idno></author></titleStmt>"
    [doc] = read(f"<TEI><teiHeader>{header}</teiHeader><p>Go</p></TEI>", "xml")
    assert doc.metadata == {"title": "B", "author": "C"}


def test_html_that_hides_the_rest_of_markdown_is_reported(caplog):
    assert paragraphs("a\n\n<!-- b\n\nc\n", "markdown") == ["a"]
    assert "line 3: malformed HTML: a comment is never closed" in caplog.text


def test_an_included_file_is_reported(caplog):
    assert paragraphs(tei('<p>a</p>\n<xi:include href="b.xml"/>'), "xml") == ["a"]
    assert "line 2: the included file 'b.xml' is not read" in caplog.text


def test_a_folder_gives_its_texts_without_their_assets(cli):
    Path("site").mkdir()
    for name in "a.html", "b.css", "c.png":
        Path("site", name).write_text("Go")
    result = cli("convert", "site", "--to", "text")
    assert result.out.split() == ["Go"] and "b.css and 1 more" in result.err


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("html", '<title>A &amp;\nB</title><meta name="Author" content="x|y"><p>Go'),
        ("markdown", "---\r\ntitle: A & B\r\nauthor: [x, y]\r\n---\r\nGo"),
        ("markdown", '+++\ntitle = "A & B"\nauthor = ["x", "y"]\n+++\nGo'),
    ],
)
def test_metadata(format, text):
    [doc] = read(text, format)
    assert (doc.text, doc.metadata) == ("Go\n", {"title": "A & B", "author": "x|y"})
    assert doc[0].start == len(text) - 2


def test_speakers_times_and_pages(nlp):
    [talk] = read(VTT, "vtt", model=nlp)
    assert notes(talk, "speaker", "start_time", "end_time") == [
        ("Ann Roe", "00:00:01.000", "00:00:03.000"),
        ("Tom", "00:00:02.000", "00:00:03.000"),
        (None, "01:00:03.000", "01:00:04.000"),
    ]
    [book] = read('<p>Go<p><span role="doc-pagebreak" title="7">[7]</span>On', "html", model=nlp)
    assert (book.text, notes(book, "page")) == ("Go\n\nOn\n", [(None,), ("7",)])


def test_notes_reach_the_outputs(cli):
    Path("a.tei").write_text(TEI)
    assert '<s id="6" page="2" speaker="Tom">\nThank' in cli("tokenize", "a.tei", "--to", "vrt").out
    sentences = json.loads(cli("tokenize", "a.tei", "--to", "jsonl").out)["sentences"]
    assert [sentence.get("speaker") for sentence in sentences[-3:]] == ["ann", "Tom", None]
    assert "<dt>speaker</dt><dd>Tom</dd>" in cli("tokenize", "a.tei", "--to", "html").out
    table = cli("tokenize", "a.tei", "--to", "tsv", "--keep-columns", "date,page").out
    assert table.endswith("\t1860\t2\n")
    hit = cli("search", "W[form=door]", "a.tei", "--columns", "meta.page").out
    assert hit.endswith(f"  mill:4:{TEI.index('door')}-{TEI.index('door') + 4}  2\n")


def marked_up(rng, format):
    """Some paragraphs of words, and a file that holds them."""
    plain, blocks = [], []
    for number in range(rng.randint(1, 60)):
        words = rng.choices(["otters", "café", "cafe\u0301", "😀", "물", "R&D", "swim."], k=9)
        spelt = []
        for word in words:
            letters = [f"&#{ord(c)};" if rng.random() < 0.1 else html.escape(c) for c in word]
            if rng.random() < 0.3:
                letters[-1] = f"<b>{letters[-1]}</b>"
            spelt.append("".join(letters) + rng.choice([" ", "  ", "\n", "\r\n"]))
        plain.append(" ".join(words))
        body = (
            "o "
            + "".join(spelt).replace("\n", "\n" if format != "markdown" else "\n<i></i>").strip()
        )
        times = f"{number:02}:00:00.000 --> {number:02}:00:01.000"
        cue = f"{number}\n{times}\n{body}\n\n"
        blocks.append(
            {"markdown": f"{body}\n\n", "srt": cue, "vtt": cue}.get(format, f"<p>{body}</p>")
        )
    frame = {"xml": "<r é='é'>{}</r>", "vtt": "WEBVTT\n\n{}"}.get(format, "{}")
    return "\n\n".join(f"o {line}" for line in plain) + "\n", frame.format("".join(blocks))


@pytest.mark.parametrize("format", ["xml", "html", "markdown", "srt", "vtt"])
def test_offsets_point_into_the_file(nlp, monkeypatch, format):
    rng = random.Random(0)
    monkeypatch.setattr(cutter, "WINDOW", 500)
    for _ in range(12):
        monkeypatch.setattr(source, "CHUNK", rng.choice([7, 100, 100_000]))
        monkeypatch.setattr(subtitles, "STRETCH", rng.choice([1, 30, 100_000]))
        plain, text = marked_up(rng, format)
        items = formats.read(io.BytesIO(text.encode()), format)
        batches = list(nlp.stream(items, Options("tokenize")))
        spans = [span for batch in batches for span in batch.table.offsets.tolist()]
        found = [html.unescape(re.sub("</?b>", "", text[start:end])) for start, end in spans]
        assert found == [plain[word.start : word.end] for word in nlp.tokenize(plain)]
        assert "".join(passage.text for batch in batches for passage in batch.passages) == plain


@pytest.mark.parametrize(("format", "text"), [("srt", SRT), ("vtt", VTT)])
def test_times_and_speakers_outlast_a_cut_between_cues(nlp, monkeypatch, format, text):
    def parsed():
        return [doc.to_conllu() for doc in read(text, format, model=nlp)]

    whole = parsed()
    monkeypatch.setattr(subtitles, "STRETCH", 1)
    assert parsed() == whole and "# start_time" in whole[0]


def test_spacy_gets_the_text_without_its_markup(nlp):
    [raw] = read("<p>The <b>dog</b> ran.</p>", "html", model=nlp)
    for doc in raw, nlp(raw), nlp.parse(nlp.tokenize(raw)):
        assert (doc.text, doc[1].start) == ("The dog ran.\n", 10)
        assert [token.text for token in doc.to_spacy()][:3] == ["The", "dog", "ran"]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("xml", "<r>\n<p>a\n</r>", "line 3: malformed XML: mismatched tag; <p> is still open"),
        ("xml", "<r>\nR & D</r>", "line 2: .*write &amp;"),
        ("xml", "<r>\n<p>a</p>", "line 2: .*cut short"),
        ("xml", "<doc/>\n<doc/>", "line 2: .*one element"),
        ("xml", '<!DOCTYPE r SYSTEM "r.dtd">\n<r>&mine;</r>', "line 2: the entity &mine;"),
        ("html", "<p>a\r\n<script>b\n<p>c", "line 2: malformed HTML: <script> is never closed"),
        ("html", "<p>a\n<!-- b\n<p>c", "line 2: .*a comment"),
        ("html", '<p>a\n<a href="b>c</a>', "line 2: .*a tag"),
        ("markdown", "---\na: b\nc: d: e\n---\n", "line 3: malformed front matter"),
        ("srt", SRT.replace("100 -->", "100 ->"), "line 7: malformed times"),
        ("vtt", VTT.replace("00:01.000", "00:0x.000"), "line 6: malformed times"),
        ("vtt", "WEBVTT\n\nNOTE a\n\n00:01.000 -> 00:02.000\nLost", "line 5: malformed times"),
        *(
            ("srt", SRT.replace("100 -->", f"100 {arrow}"), "line 7: malformed times")
            for arrow in ("-- >", "→", "--&gt;", "")
        ),
        ("srt", SRT.replace("00:00:02,100", "00.00.02,100"), "line 7: malformed times"),
        ("srt", SRT.replace(" --> 00:00:03,500", ""), "line 7: malformed times"),
        ("srt", SRT[: SRT.index("00:01:01")], "line 16: malformed times"),
        ("srt", "\nJust words.", "line 2: expected a cue"),
    ],
)
def test_malformed_markup_gets_its_line(format, text, message):
    with pytest.raises(udlite.InputError, match=f"^<input>, {message}"):
        read(text, format)


def test_no_other_file_is_read(cli):
    Path("more.txt").write_text("Otters")
    Path("more.dtd").write_text('<!ENTITY more "Otters">')
    for declaration in '[<!ENTITY more SYSTEM "more.txt">]', 'SYSTEM "more.dtd"':
        text = f"<!DOCTYPE r {declaration}><r>&more;</r>"
        status, out, err = cli("convert", "--from", "xml", "--to", "text", stdin=text)
        assert (status, out, "udlite does not read" in err) == (1, "", True)


def test_entities_may_not_grow_without_bound():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    with pytest.raises(udlite.InputError, match="amplification"):
        read(f'<!DOCTYPE r [<!ENTITY e0 "{"a" * 1000}">{entities}]><r>&e8;</r>', "xml")


def test_a_file_without_text_is_reported(caplog):
    assert [doc.text for doc in read('<r><row text="Go"/></r>', "xml")] == [""]
    assert caplog.messages == ["<input>, line 1: the markup holds no text to parse"]
