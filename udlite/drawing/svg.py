"""A tree as an SVG picture that needs no style sheet. Words take the colour of the text around."""

from html import escape

from udlite.drawing.layout import Arc, is_linked, lay_out
from udlite.drawing.tree import Node, Tree, cells, harmless, label, reads_leftwards

FONTS = "system-ui,'Segoe UI',Roboto,'Noto Sans',sans-serif"
FORM_SIZE, LEMMA_SIZE, TAG_SIZE, RELATION_SIZE = 17, 12, 10.5, 11.5
LEVEL_HEIGHT = 24
CORNER = 10
MARGIN = 8

# Middle tones, which can be read on white and on black.
_PLAIN = "#7b8494"
_KINDS = {
    "#3d7fe0": "root nsubj obj iobj csubj ccomp xcomp expl",
    "#14937c": "obl advcl advmod nmod amod nummod acl appos vocative dislocated discourse",
    "#bd7418": "aux cop mark det clf case",
    "#a266d6": "conj cc fixed flat compound list parataxis",
}
_COLOURS = {relation: colour for colour, names in _KINDS.items() for relation in names.split()}


def draw_svg(tree: Tree) -> str:
    nodes = tree.nodes
    heads = {word: node.head - 1 for word, node in enumerate(nodes) if node.head is not None}
    relations = {word: _relation(word, nodes[word]) for word in heads}
    layout = lay_out(
        [max(_measure(label(text)) * size for text, size in _lines(node)) for node in nodes],
        heads,
        {word: _measure(text) * RELATION_SIZE for word, text in relations.items()},
    )
    centres, arcs, width = layout.mirrored() if is_mirrored(tree) else layout

    # Arcs end at y = 0, and words hang below it.
    top = MARGIN + max(
        (arc.level * LEVEL_HEIGHT + RELATION_SIZE + 2 for arc in arcs.values()), default=0
    )
    bottom = MARGIN + 22 + 17 * any(n.tag for n in nodes) + 17 * any(n.lemma for n in nodes)
    width, height = round(width), round(top + bottom)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="udlite-tree" width="{width}" '
        f'height="{height}" viewBox="0 {-round(top)} {width} {height}" role="img" '
        f'aria-label="{_text(tree.text)}" font-family="{FONTS}" text-anchor="middle" '
        'fill="currentColor" style="max-width:none">'
    ]
    for word, node in enumerate(nodes):
        arrow = _arrow(arcs[word], relations[word], node.relation) if word in arcs else ""
        parts.append(f"<g>{_tooltip(word, node)}{arrow}{_word(centres[word], node)}</g>")
    return "\n".join([*parts, "</svg>"])


def is_mirrored(tree: Tree) -> bool:
    """Whether the first word goes on the right, as in Arabic or Hebrew."""
    return reads_leftwards("".join(label(node.form) for node in tree.nodes))


def _relation(word: int, node: Node) -> str:
    """An arc's label, with the head's number if the arc cannot come from there."""
    named = node.head and not is_linked(word, node.head - 1)
    return label(node.relation) + (f" of {node.head}" if named else "")


def _lines(node: Node) -> list[tuple[str, float]]:
    return [(node.form, FORM_SIZE), (node.tag, TAG_SIZE), (node.lemma, LEMMA_SIZE)]


def _word(x: float, node: Node) -> str:
    looks = (
        'y="21"',
        'y="38" font-weight="600" opacity=".72"',
        f'y="{55 if node.tag else 38}" opacity=".62"',
    )
    return "".join(
        f'<text x="{x:.1f}" {look} font-size="{size}">{escape(label(text))}</text>'
        for (text, size), look in zip(_lines(node), looks, strict=True)
        if text
    )


def _arrow(arc: Arc, text: str, relation: str) -> str:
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
    return (
        f'<g fill="{colour}"><path d="{path}" fill="none" stroke="{colour}" stroke-width="1.2"/>'
        f'<path d="M{end} 1l-3.4-8h6.8z"/><text x="{arc.label:.1f}" y="{y - 5}" '
        f'font-size="{RELATION_SIZE}">{escape(text)}</text></g>'
    )


def _tooltip(word: int, node: Node) -> str:
    lines = [f"{word + 1}. {label(node.form)}", *node.features.split("|")]
    return "<title>" + "\n".join(_text(line) for line in lines if line) + "</title>"


def _text(text: str) -> str:
    return escape(harmless(text))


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
