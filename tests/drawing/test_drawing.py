"""Drawings are read back, as a viewer would read them, and compared with the tree."""

import io
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES
from wcwidth import wcswidth

from udlite import Document, formats
from udlite.drawing.layout import LONGEST_ARC, lay_out
from udlite.drawing.page import PAGE_END, PAGE_START, draw_figure
from udlite.drawing.svg import draw_svg
from udlite.drawing.terminal import draw_text
from udlite.drawing.tree import Node, Tree
from udlite.formats.outline import unannotated

SVG = "{http://www.w3.org/2000/svg}"
OTTERS = Tree(
    [
        Node("The", 2, "det", "DET", "the"),
        Node("otters", 3, "nsubj", "NOUN", "otter", "Number=Plur"),
        Node("swim", 0, "root", "VERB", "swim"),
        Node(".", 3, "punct", "PUNCT", "."),
    ],
    "The otters swim.",
    "s1",
)


@st.composite
def heads(draw):
    """The heads of a tree, projective or not."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 12)) + 1)))
    chosen = {word: draw(st.sampled_from(order[:i] or [0])) for i, word in enumerate(order)}
    return [chosen[word] for word in sorted(chosen)]


@st.composite
def wild_trees(draw):
    """Any text, and any heads that CoNLL-U can hold: cycles, gaps, several roots."""
    size, text = draw(st.integers(1, 6)), st.text(max_size=6)
    node = st.builds(Node, st.text(min_size=1), st.none() | st.integers(0, size), *[text] * 4)
    return Tree(draw(st.lists(node, min_size=size, max_size=size)), draw(text), draw(text))


def tree_of(heads):
    return Tree([Node(f"w{i}", head, "dep") for i, head in enumerate(heads, 1)])


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_terminal():
    assert draw_text(OTTERS) == (
        "[s1] The otters swim.\n"
        "   ╭─ 1  The     the    DET    det    2\n"
        " ╭─┴─ 2  otters  otter  NOUN   nsubj  3\n"
        "─┼─── 3  swim    swim   VERB   root   0\n"
        " ╰─── 4  .       .      PUNCT  punct  3\n"
        "\n"
    )


@given(heads())
def test_following_the_terminal_lines_gives_the_tree(heads):
    rows = [re.match(r"\D*", line)[0] for line in draw_text(tree_of(heads)).split("\n")[1:-2]]

    def joints(row):
        return [match.start() for match in re.finditer("[╭├╰┬┼┴]", rows[row])]

    def head(row):
        if rows[row].startswith("─"):
            return 0
        column = joints(row)[0]
        while rows[row][column] not in "╭┬":
            row -= 1
        while rows[row][column] not in "┬┼┴":
            assert rows[row][column] in "╭│├"
            row += 1
        return row + 1

    assert list(map(head, range(len(heads)))) == heads


@pytest.mark.parametrize(
    "form",
    [
        "東京都",
        "ｶﾀ",
        "cafe\u0301",
        "\u1112\u1161\u11ab",
        "ที่",
        "🦦",
        "👩🏾\u200d🔧",
        "❤\ufe0f",
        "שלום",
    ],
)
def test_terminal_columns_line_up(form):
    lines = draw_text(Tree([Node(form, 0, tag="X"), Node("a", 1, tag="X")])).split("\n")[1:3]
    assert wcswidth(lines[0].partition("X")[0]) == wcswidth(lines[1].partition("X")[0])


def test_control_characters_are_shown_not_obeyed():
    text = "\x1b[2J\x07\x9b\u202e"
    tree = Tree([Node(text, 0, text, text, text, text)], text, text)
    for drawing in draw_text(tree), draw_figure(tree):
        assert "␛[2J␇��" in drawing
        assert not set(drawing) & set("\x1b\x07\x9b\u202e")


def test_svg_shows_each_word_with_its_labels():
    assert texts(draw_svg(OTTERS))[4:8] == ["nsubj", "otters", "NOUN", "otter"]
    assert "Number=Plur" in draw_svg(OTTERS)


def test_markup_stays_text():
    text = '"><script>&amp;'
    figure = draw_figure(Tree([Node(text, 0, text, text, text, text)], text, text))
    root = ElementTree.fromstring(figure.replace("&ensp;", " "))
    assert not [element for element in root.iter() if "script" in element.tag]
    assert [element.text for element in root.iter(f"{SVG}text")] == [text] * 4
    assert root.find(f".//{SVG}svg").get("aria-label") == text


@given(wild_trees())
def test_any_annotation_can_be_drawn(tree):
    assert len(ElementTree.fromstring(draw_svg(tree))) == len(tree.nodes)
    assert len(draw_text(tree).splitlines()) == len(tree.nodes) + 2


@given(heads(), st.data())
def test_layout_keeps_words_labels_and_arcs_apart(heads, data):
    sizes = st.lists(st.integers(1, 90), min_size=len(heads), max_size=len(heads))
    widths, labels = data.draw(sizes), dict(enumerate(data.draw(sizes)))
    layout = lay_out(widths, {word: head - 1 for word, head in enumerate(heads)}, labels)
    boxes = [(x - w / 2, x + w / 2) for x, w in zip(layout.centres, widths, strict=True)]
    assert all(a[1] <= b[0] for a, b in pairwise([(0, 0), *boxes, (layout.width, 0)]))

    def nearest(x):
        return min(range(len(heads)), key=lambda word: abs(layout.centres[word] - x))

    links = {word: arc for word, arc in layout.arcs.items() if heads[word]}
    for word, arc in links.items():
        assert abs(nearest(arc.end) - word) + abs(nearest(arc.start) + 1 - heads[word]) == 0
        left, right = sorted(arc[:2])
        assert left <= arc.label - labels[word] / 2 < arc.label + labels[word] / 2 <= right
    for one, other in combinations(links, 2):
        (a, b), (c, d) = sorted(links[one][:2]), sorted(links[other][:2])
        assert b < c or d < a or links[one].level != links[other].level
        (i, j), (k, m) = sorted((one + 1, heads[one])), sorted((other + 1, heads[other]))
        assert (a < c < b < d or c < a < d < b) == (i < k < j < m or k < i < m < j)


def test_a_label_steps_aside_from_a_crossing_line():
    arcs = lay_out([60] * 4, {0: 2, 1: -1, 2: 1}, {0: 30, 1: 30, 2: 30}).arcs
    assert abs(arcs[0].label - arcs[1].end) > 15


def test_right_to_left_text_starts_on_the_right():
    svg = ElementTree.fromstring(draw_svg(Tree([Node("שלום"), Node("עולם")])))
    first, second = (float(text.get("x")) for text in svg.iter(f"{SVG}text"))
    assert first > second


def test_an_arc_that_is_too_long_names_its_head():
    assert texts(draw_svg(tree_of([0] + [1] * (LONGEST_ARC + 1))))[-4:] == [
        *("dep", f"w{LONGEST_ARC + 1}"),
        *("dep of 1", f"w{LONGEST_ARC + 2}"),
    ]


@pytest.mark.parametrize("draw", [draw_svg, draw_text])
def test_a_drawing_grows_in_proportion_to_its_words(draw):
    small, large = (len(draw(tree_of(range(size)))) for size in (500, 2000))
    assert large < 4.4 * small
    assert len(draw(Tree([Node("x" * 10**6)]))) < 1000


def convert(format):
    items = formats.read(io.BytesIO(TWO_SENTENCES.replace("id = d", "id = <d>").encode()), "conllu")
    return b"".join(formats.write(unannotated(items, format), format)).decode()


def test_the_tree_format():
    assert convert("tree").split("\n\n")[1].split("\n") == [
        "[b] Va au lit",
        "─┬─── 1  Va   aller  VERB  root  0",
        " │ ╭─ 2  à    à      ADP   case  4",
        " │ ├─ 3  le   le     DET   det   4",
        " ╰─┴─ 4  lit  lit    NOUN  obl   1",
    ]


def test_the_html_format_is_one_page_with_the_notebook_figures():
    figures = Document.from_conllu(TWO_SENTENCES)._repr_html_()
    section = f"<section>\n<h2>&lt;d&gt;</h2>\n{figures}</section>\n"
    assert convert("html") == PAGE_START + section + PAGE_END
    assert b"".join(formats.write([], "html")).decode() == PAGE_START + PAGE_END


def test_the_svg_format_stacks_the_trees_in_one_picture():
    picture = ElementTree.fromstring(convert("svg"))
    alone = re.findall(r"(?s)<svg.*?</svg>", convert("html"))
    sizes = [[int(ElementTree.fromstring(s).get(x)) for s in alone] for x in ("width", "height")]
    assert [int(picture.get(x)) for x in ("width", "height")] == [max(sizes[0]), sum(sizes[1])]
    assert [tree.get("aria-label") for tree in picture] == ["Otters don't swim.", "Va au lit"]
    assert texts(convert("svg")) == [text for svg in alone for text in texts(svg)]
    assert " style=" not in convert("svg")
    assert len(ElementTree.fromstring(b"".join(formats.write([], "svg")))) == 0


def test_a_contraction_stands_under_its_words():
    tree = ElementTree.fromstring(convert("svg"))[1]
    x = {text.text: float(text.get("x")) for text in tree.iter(f"{SVG}text")}
    assert x["à"] < x["au"] < x["le"]
