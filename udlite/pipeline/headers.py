"""The comments that place new sentences in their documents."""

from udlite.document.batch import Batch, Opens, Passage, add_headers
from udlite.text.strings import Strings
from udlite.tokenizer.passages import Tokenized


def with_headers(
    passages: list[Passage], tokenized: Tokenized, numbered: int, restart: bool
) -> tuple[Batch, int]:
    """Number the sentences after `numbered`. Also returns the last number."""
    table, opens, cuts = tokenized
    numbers: list[int] = []
    headers = {}
    notes: list[str] = []
    for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
        if passage.opens == Opens.DOCUMENT:
            numbered = 0 if restart else numbered
            if (passage.id is not None or passage.language or passage.metadata) and first < stop:
                headers[first] = passage.header
        if passage.markup and table.offsets is not None:
            starts, bounds = table.offsets[:, 0], table.bounds[first : stop + 1]
            notes += [""] * (first - len(notes))
            notes += passage.markup.comments(starts[bounds[:-1]], starts[bounds[1:] - 1])
        numbers += range(numbered + 1, numbered + 1 + stop - first)
        numbered += stop - first
    if notes:
        notes += [""] * (table.n_sentences - len(notes))
        table = table._replace(comments=table.comments.after(Strings.of(notes)))
    return Batch(add_headers(table, opens, headers, numbers), passages, cuts), numbered
