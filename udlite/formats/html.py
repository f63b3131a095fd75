"""A self-contained page of SVG trees."""

from collections.abc import Iterable, Iterator

from udlite.document.batch import Batch
from udlite.document.cells import Cells
from udlite.document.pictures import trees
from udlite.drawing.page import (
    PAGE_END,
    PAGE_START,
    SECTION_END,
    draw_figure,
    draw_metadata,
    draw_opening,
)
from udlite.formats.carried import about, sentence_notes
from udlite.formats.outline import documents


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    start = PAGE_START  # held back, so that an input that fails at once prints nothing
    for table, parts in documents(batches):
        cells, pieces = Cells(table), [start]
        notes = sentence_notes(table)
        for part in parts:
            if part.opens:
                pieces.append(draw_opening(part.id, *about(table, part)))
            for at, tree in enumerate(trees(cells, range(part.start, part.stop)), part.start):
                pieces.append(draw_metadata({name: notes[name].item(at) for name in notes}))
                pieces.append(draw_figure(tree))
            if part.closes:
                pieces.append(SECTION_END)
        yield "".join(pieces).encode()
        start = ""
    yield (start + PAGE_END).encode()
