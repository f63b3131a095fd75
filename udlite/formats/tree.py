"""Trees drawn in box characters, for a terminal."""

from collections.abc import Iterable, Iterator

from udlite.document.batch import Batch
from udlite.document.cells import Cells
from udlite.document.pictures import trees
from udlite.drawing.terminal import draw_text


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    for batch in batches:
        yield "".join(map(draw_text, trees(Cells(batch.table)))).encode()
