"""One SVG picture of all the trees, one below another."""

from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile

from udlite.document.batch import Batch
from udlite.document.cells import Cells
from udlite.document.pictures import trees
from udlite.drawing.svg import draw_picture, open_svg
from udlite.formats.source import CHUNK


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    """The file starts with its size, so the trees wait for the last one, on disk if need be."""
    width = height = 0
    with SpooledTemporaryFile(16 * CHUNK) as waiting:
        for batch in batches:
            for picture in map(draw_picture, trees(Cells(batch.table))):
                place = f'transform="translate(0 {height + picture.ascent})"'
                waiting.write(f"<g {place} {picture.label}>\n{picture.shapes}\n</g>\n".encode())
                width, height = max(width, picture.width), height + picture.height
        yield f"{open_svg(max(width, 1), max(height, 1))}\n".encode()
        waiting.seek(0)
        yield from iter(partial(waiting.read, CHUNK), b"")
    yield b"</svg>\n"
