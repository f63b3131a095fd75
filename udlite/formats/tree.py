"""Trees drawn in box characters, for a terminal."""

from collections.abc import Iterable, Iterator

from udlite.document.batch import Batch
from udlite.document.views import Document
from udlite.document.words import to_tree
from udlite.drawing.terminal import draw_text


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    for batch in batches:
        sentences = Document.from_table(batch.table).sentences
        yield "".join(draw_text(to_tree(sentence)) for sentence in sentences).encode()
