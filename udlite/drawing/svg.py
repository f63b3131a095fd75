"""A tree as an SVG picture that needs no style sheet. Words take the colour of the text around."""

from functools import lru_cache
from html import escape
from typing import NamedTuple

from udlite.drawing.layout import Arc, is_linked, lay_out
from udlite.drawing.tree import Node, Tree, cells, harmless, label, reads_leftwards

FONTS = "system-ui,'Segoe UI',Roboto,'Noto Sans',sans-serif"
RELATION_SIZE, TOKEN_SIZE = 11.5, 13
LEVEL_HEIGHT, FIRST_BASELINE, LINE_HEIGHT, TOKEN_HEIGHT = 24, 21, 17, 26
CORNER = 10
MARGIN = 8

# The lines of text for a word: the node's field, its size, and how else it looks.
_LINES = (
    ("form", 17, ""),
    ("tag", 10.5, ' font-weight="600" opacity=".75"'),
    ("lemma", 12, ' opacity=".72"'),
    ("mark", 11.5, ' font-weight="700"'),
)
# Each has a contrast of over 4.5:1 on white.
_PLAIN = "#5f6878"
_KINDS = {
    "#1f66e0": "root nsubj obj iobj csubj ccomp xcomp expl",
    "#007d66": "obl advcl advmod nmod amod nummod acl appos vocative dislocated discourse",
    "#a85c00": "aux cop mark det clf case",
    "#8f45d6": "conj cc fixed flat compound list parataxis",
}
_COLOURS = {relation: colour for colour, names in _KINDS.items() for relation in names.split()}
_HIGHLIGHT = 'rx="5" fill="#ffc400" fill-opacity=".22"'

Line = tuple[str, float, str]


class Picture(NamedTuple):
    """Arcs end at y = 0, and words hang below it."""

    shapes: str
    label: str  # the attributes that describe it to a screen reader
    width: int
    height: int
    ascent: int  # the height above y = 0


def draw_svg(tree: Tree) -> str:
    """For a page or a notebook, whether light or dark."""
    shapes, label, width, height, ascent = draw_picture(tree, adapts=True)
    attributes = f' class="udlite-tree" {label} style="max-width:none"'
    return f"{open_svg(width, height, ascent, attributes)}\n{shapes}\n</svg>"


def open_svg(width: int, height: int, ascent: int = 0, attributes: str = "") -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 {-ascent} {width} {height}" font-family="{FONTS}" text-anchor="middle" '
        f'fill="currentColor"{attributes}>'
    )


def draw_picture(tree: Tree, adapts: bool = False) -> Picture:
    """If it `adapts`, its colours lean towards the text's, in a way that only browsers know."""
    nodes = tree.nodes
    heads = {word: node.head - 1 for word, node in enumerate(nodes) if node.head is not None}
    relations = {word: _relation(word, nodes[word]) for word in heads}
    lines = [line for line in _LINES if any(getattr(node, line[0]) for node in nodes)]
    widths = [_width(node, lines) for node in nodes]
    for form, start, stop in tree.contractions:
        share = _measure(label(form)) * TOKEN_SIZE / (stop - start)
        widths[start:stop] = (max(width, share) for width in widths[start:stop])
    labels = {word: _measure(text) * RELATION_SIZE for word, text in relations.items()}
    layout = lay_out(widths, heads, labels)
    centres, arcs, width = layout.mirrored() if is_mirrored(tree) else layout

    bottom = FIRST_BASELINE + LINE_HEIGHT * (len(lines) - 1) + 6
    shapes = []
    for word, node in enumerate(nodes):
        arrow = _arrow(arcs[word], relations[word], node.relation, adapts) if word in arcs else ""
        patch = _patch(centres[word], widths[word], bottom) if node.mark else ""
        text = _word(centres[word], node, lines)
        shapes.append(f"<g>{_tooltip(word, node)}{patch}{arrow}{text}</g>")
    for form, start, stop in tree.contractions:
        sides = [centres[w] + way * widths[w] / 2 for w in (start, stop - 1) for way in (-1, 1)]
        shapes.append(_contraction(form, min(sides), max(sides), bottom))
    top = max((arc.level * LEVEL_HEIGHT + RELATION_SIZE + 2 for arc in arcs.values()), default=0)
    ascent = round(MARGIN + top)
    height = ascent + bottom + TOKEN_HEIGHT * bool(tree.contractions) + MARGIN // 2
    described = f'role="img" aria-label="{_text(tree.text)}"'
    return Picture("\n".join(shapes), described, round(width), height, ascent)


def is_mirrored(tree: Tree) -> bool:
    """Whether the first word goes on the right, as in Arabic or Hebrew."""
    return reads_leftwards("".join(label(node.form) for node in tree.nodes))


def _relation(word: int, node: Node) -> str:
    """An arc's label, with the head's number if the arc cannot come from there."""
    named = node.head and not is_linked(word, node.head - 1)
    return label(node.relation) + (f" of {node.head}" if named else "")


def _width(node: Node, lines: list[Line]) -> float:
    return max((_measure(label(getattr(node, name))) * size for name, size, _ in lines), default=0)


def _word(x: float, node: Node, lines: list[Line]) -> str:
    return "".join(
        f'<text x="{x:.1f}" y="{FIRST_BASELINE + row * LINE_HEIGHT}" font-size="{size}"{look}>'
        f"{escape(label(text))}</text>"
        for row, (name, size, look) in enumerate(lines)
        if (text := getattr(node, name))
    )


def _patch(x: float, width: float, bottom: int) -> str:
    left, width = x - width / 2 - MARGIN / 2, width + MARGIN
    return f'<rect x="{left:.1f}" y="3" width="{width:.1f}" height="{bottom - 3}" {_HIGHLIGHT}/>'


def _contraction(form: str, left: float, right: float, y: int) -> str:
    """A bracket under the words, and the token as it was written."""
    return (
        f'<g class="udlite-token" opacity=".75"><path d="M{left:.1f} {y + 1}v4.5H{right:.1f}v-4.5" '
        f'fill="none" stroke="currentColor"/><text x="{(left + right) / 2:.1f}" y="{y + 20}" '
        f'font-size="{TOKEN_SIZE}" font-style="italic">{escape(label(form))}</text></g>'
    )


def _arrow(arc: Arc, text: str, relation: str, adapts: bool) -> str:
    start, end, y = round(arc.start) + 0.5, round(arc.end) + 0.5, 0.5 - arc.level * LEVEL_HEIGHT
    if arc.start == arc.end:
        path = f"M{end} {y}V-6"
    else:
        turn = min(CORNER, abs(end - start) / 2) * (1 if end > start else -1)
        path = (
            f"M{start} 0V{y + CORNER}Q{start} {y} {start + turn} {y}"
            f"H{end - turn}Q{end} {y} {end} {y + CORNER}V-6"
        )
    colour = _COLOURS.get(relation.partition(":")[0], _PLAIN)
    blend = f' style="color:color-mix(in srgb,{colour} 65%,currentColor)"' if adapts else ""
    return (
        f'<g color="{colour}" fill="currentColor"{blend}>'
        f'<path d="{path}" fill="none" stroke="currentColor" stroke-width="1.2"/>'
        f'<path d="M{end} 1l-3.4-8h6.8z"/><text x="{arc.label:.1f}" y="{y - 5}" '
        f'font-size="{RELATION_SIZE}">{escape(text)}</text></g>'
    )


def _tooltip(word: int, node: Node) -> str:
    lines = [f"{word + 1}. {label(node.form)}", *node.features.split("|")]
    return "<title>" + "\n".join(_text(line) for line in lines if line) + "</title>"


def _text(text: str) -> str:
    return escape(harmless(text))


@lru_cache(1 << 12)
def _measure(text: str) -> float:
    """A generous guess at a text's width in ems, since the reader's browser picks the font."""
    return sum(map(_advance, text))


def _advance(character: str) -> float:
    if character in "fijlrtI.,:;!'’()[]- ":
        return 0.38
    if character in "mwMW@%—…жмшщюЖМШЩЮ":
        return 0.95
    if character.isupper():
        return 0.72
    return (0, 0.62 if character < "\u0900" else 0.8, 1.05)[min(cells(character), 2)]
