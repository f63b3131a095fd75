"""A self-contained page of SVG trees."""

from collections.abc import Iterable, Iterator

from udlite.document.batch import Batch
from udlite.document.cells import Cells
from udlite.document.pictures import trees
from udlite.drawing.page import PAGE_END, PAGE_START, draw_figure, draw_heading
from udlite.formats.outline import documents


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    start = PAGE_START  # held back, so that an input that fails at once prints nothing
    for table, parts in documents(batches):
        cells, pieces = Cells(table), [start]
        for part in parts:
            if part.opens and part.id:
                pieces.append(draw_heading(part.id))
            pieces += map(draw_figure, trees(cells, range(part.start, part.stop)))
        yield "".join(pieces).encode()
        start = ""
    yield (start + PAGE_END).encode()
