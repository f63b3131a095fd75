"""A table's sentences as the trees that `udlite.drawing` takes."""

from collections.abc import Iterable, Iterator

from udlite.document.cells import Cells
from udlite.document.spacing import attributes
from udlite.drawing.page import draw_figure
from udlite.drawing.tree import Contraction, Node, Tree

NOTEBOOK_SENTENCES = 20
MATCH = "Match"  # in MISC, the names under which a search found the word


def trees(cells: Cells, sentences: Iterable[int] | None = None) -> Iterator[Tree]:
    for sentence in range(cells.table.n_sentences) if sentences is None else sentences:
        first, stop = cells.bounds[sentence : sentence + 2]
        nodes = [_node(cells, row) for row in range(first, stop)]
        bounds = cells.token_bounds
        contractions = [
            Contraction(cells.token_form[token], bounds[token] - first, bounds[token + 1] - first)
            for token in range(*cells.sentence_tokens[sentence : sentence + 2])
            if bounds[token + 1] - bounds[token] > 1
        ]
        id = cells.comment(sentence, "sent_id") or ""
        yield Tree(nodes, cells.sentence_text(sentence), id, contractions)


def _node(cells: Cells, row: int) -> Node:
    misc, feats = cells.misc[row], cells.feats[row]
    return Node(
        cells.form[row],
        cells.head[row],
        cells.deprel[row] or "",
        cells.upos[row] or "",
        cells.lemma[row] or "",
        "" if feats == "_" else feats,
        attributes(misc).get(MATCH, "") if MATCH in misc else "",
    )


def to_notebook(cells: Cells, sentences: range) -> str | None:
    """HTML for the first trees. With none, a notebook falls back on the `repr`."""
    figures = list(map(draw_figure, trees(cells, sentences[:NOTEBOOK_SENTENCES])))
    if len(sentences) > NOTEBOOK_SENTENCES:
        figures.append(f"<p>The first {NOTEBOOK_SENTENCES} of {len(sentences):,} sentences.</p>")
    return "".join(figures) or None
