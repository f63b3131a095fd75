"""What comments and MISC say about documents, paragraphs, sentences and spaces."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Batch, Opens, Passage
from udlite.document.spacing import spacing
from udlite.document.table import Table, Tokens, join_tables
from udlite.errors import UsageError
from udlite.formats.columns import distinct_strings, is_last, join_rows, look_up, only, pick
from udlite.kernels.arrays import Bools, Ints, bounds_of, owners, spans_of
from udlite.text.hashing import hash_strings
from udlite.text.strings import Strings, paste

_NOT_A_RANGE = re.compile(r"^(?![0-9]{1,18}:[0-9]{1,18}$).*\n", re.MULTILINE)


class Part(NamedTuple):
    """The sentences start:stop of a table, which all lie in one document. There may be none."""

    id: str | None  # the document's
    start: int
    stop: int
    opens: bool
    closes: bool
    before: int  # how many of the document's sentences came in earlier parts
    text: str | None  # the raw text, if the input was that


def unannotated(items: Iterable[Passage | Table | None], format: str) -> Iterator[Batch]:
    """What a reader gave, as batches for the writer of `format`, with no model in between."""
    nothing = join_tables([])
    for item in items:
        if isinstance(item, Table):
            yield Batch(item)
        elif item is not None and format in ("text", "jsonl"):
            yield Batch(nothing, [item], [0, 0])
        elif item is not None and item.text.strip():
            raise UsageError(
                f"the input is raw text, and {format} needs its words: use 'udlite tokenize', "
                "or --from horizontal if spaces already part them"
            )


def comment(table: Table, name: str) -> tuple[Bools, Strings]:
    """Which sentences have the comment `# name = value`, and their values."""
    return look_up(table.comments, f"# {name} = ", "\n")


def openings(table: Table) -> Ints:
    """The `Opens` of each sentence."""
    opens = np.zeros(table.n_sentences, np.int64)
    for name, unit in ("newpar", Opens.PARAGRAPH), ("newdoc", Opens.DOCUMENT):
        found, rest = look_up(table.comments, f"# {name} ", "\n")
        opens[found & (rest.lengths == 0) | comment(table, f"{name} id")[0]] = unit
    return opens


def sentence_ids(table: Table, count: int) -> Strings:
    """Each `sent_id`, or else the sentence's place in a stream that had `count` before."""
    found, ids = comment(table, "sent_id")
    missing = (~found).nonzero()[0]
    return ids.replace(missing, Strings.numbers(missing + count + 1)) if len(missing) else ids


def documents(batches: Iterable[Batch]) -> Iterator[tuple[Table, list[Part]]]:
    """Cut each batch by document. Every document, even an empty one, opens once and closes once."""
    is_open, id, before = False, None, 0
    for batch in batches:
        parts = []
        for new_id, start, stop, opens, closes, text in _stretches(batch):
            if opens and is_open:
                parts.append(Part(id, start, start, False, True, before, ""))
            if opens := opens or not is_open:
                id, before = new_id, 0
            parts.append(Part(id, start, stop, opens, closes, before, text))
            is_open, before = not closes, before + stop - start
        yield batch.table, parts
    if is_open:
        yield join_tables([]), [Part(id, 0, 0, False, True, before, "")]


def _stretches(batch: Batch) -> Iterator[tuple[str | None, int, int, bool, bool, str | None]]:
    table, cuts = batch.table, batch.cuts
    for passage, start, stop in zip(batch.passages, cuts, cuts[1:], strict=False):
        yield passage.id, start, stop, passage.opens == Opens.DOCUMENT, passage.closes, passage.text
    if not batch.passages and table.n_sentences:
        opens = openings(table) == Opens.DOCUMENT
        starts = np.union1d([0], opens.nonzero()[0])
        ids = comment(table, "newdoc id")[1].take(starts).tolist()
        for id, start, stop in zip(ids, starts, [*starts[1:], table.n_sentences], strict=True):
            yield id or None, start, stop, bool(opens[start]), False, None


def first_sentences(parts: Iterable[Part]) -> list[int]:
    """The sentences that open a document."""
    return [part.start for part in parts if part.stop > part.start and not part.before]


def has_space_after(tokens: Tokens) -> Bools:
    return ~look_up(tokens.misc, "SpaceAfter=No", "|")[0]


def are_spelt(table: Table, tokens: Tokens) -> Bools:
    """Which tokens are their words end to end, as `didn't` is and French `au` is not."""
    multiword = (np.diff(tokens.bounds) > 1).nonzero()[0]
    spelt = np.ones(tokens.form.size, np.bool_)
    joined = join_rows(paste(table.form), tokens.bounds).take(multiword)
    spelt[multiword] = hash_strings(joined) == hash_strings(tokens.form.take(multiword))
    return spelt


def recorded_offsets(table: Table) -> Ints:
    """Each word's span, by its token's `TokenRange`; -1 where there is none."""
    if b"TokenRange=" not in table.misc.data.tobytes() + table.extras.lines.data.tobytes():
        return np.full((table.n_words, 2), -1)
    tokens = table.tokens()
    lines = look_up(tokens.misc, "TokenRange=", "|")[1].lines()
    numbers = _NOT_A_RANGE.sub("-1:-1\n", lines).replace(":", " ")
    spans = np.fromstring(numbers, np.int64, sep=" ").reshape(-1, 2)
    token_of = owners(tokens.bounds)

    # Words that spell their token share its span out, unless it was longer in the raw text.
    form = paste(table.form)
    edges = bounds_of(form.data >> 6 != 0b10)[bounds_of(form.lengths)]  # in characters
    fits = np.diff(edges[tokens.bounds]) == spans[:, 1] - spans[:, 0]
    shifts = spans[:, 0] - edges[tokens.bounds[:-1]]
    own = spans_of(edges) + shifts[token_of, None]
    return np.where((fits & are_spelt(table, tokens))[token_of, None], own, spans[token_of])


def plain_sentences(table: Table) -> Strings:
    """Each sentence on one line, with single spaces."""
    tokens = table.tokens()
    bounds = tokens.bounds.searchsorted(table.bounds)
    gaps = pick(has_space_after(tokens) & ~is_last(bounds), "", " ")
    return join_rows(paste(tokens.form, gaps), bounds)


def exact_sentences(table: Table) -> Strings:
    """Each sentence with the spaces in and around it, end to end."""
    tokens = table.tokens()
    miscs, rows = distinct_strings(tokens.misc)
    spacings = [spacing(misc) for misc in miscs]
    before, original, after = (Strings.of(s[i] for s in spacings).take(rows) for i in range(3))
    pasted = paste(before, original, only(original.lengths == 0, tokens.form), after)
    return join_rows(pasted, tokens.bounds.searchsorted(table.bounds))


def paragraph_breaks(batches: Iterable[Batch], wanted: bool) -> Iterator[tuple[Table, Strings]]:
    """Each table, with a newline for each sentence that opens a paragraph after the first."""
    is_first = True
    for batch in batches:
        table = batch.table
        breaks = openings(table) > 0 if wanted else np.zeros(table.n_sentences, np.bool_)
        if is_first and table.n_sentences:
            breaks[0] = is_first = False
        yield table, pick(breaks, "", "\n")
