"""What comments and MISC say about documents, paragraphs, sentences and spaces."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Batch, Opens, Passage
from udlite.document.spacing import spell_out, word_spans
from udlite.document.table import Table, Tokens, join_tables
from udlite.errors import UsageError
from udlite.formats.columns import is_last, join_rows, look_up, pick
from udlite.kernels.arrays import Bools, Ints
from udlite.text.strings import Strings, paste

_NOT_A_RANGE = re.compile(r"^(?![0-9]{1,18}:[0-9]{1,18}$).*\n", re.MULTILINE)
_END = Passage("", opens=Opens.SENTENCE)


class Part(NamedTuple):
    """The sentences start:stop of a table, which all lie in one document. There may be none."""

    id: str | None  # the document's
    start: int
    stop: int
    opens: bool
    closes: bool
    before: int  # how many of the document's sentences came in earlier parts
    passage: Passage | None  # if the input was raw text


class Namer:
    """A document without an id is known by the last id before it, and its place from there."""

    def __init__(self) -> None:
        self._prefix, self._count = "", 0

    def name(self, id: str | None) -> str:
        if name := " ".join((id or "").split()):
            self._prefix, self._count = f"{name}:", 0
        self._count += 1
        return name or f"{self._prefix}{self._count}"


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
        for new_id, start, stop, opens, closes, passage in _stretches(batch):
            if opens and is_open:
                parts.append(Part(id, start, start, False, True, before, _END))
            if opens := opens or not is_open:
                id, before = new_id, 0
            parts.append(Part(id, start, stop, opens, closes, before, passage))
            is_open, before = not closes, before + stop - start
        yield batch.table, parts
    if is_open:
        yield join_tables([]), [Part(id, 0, 0, False, True, before, _END)]


def _stretches(batch: Batch) -> Iterator[tuple[str | None, int, int, bool, bool, Passage | None]]:
    table, cuts = batch.table, batch.cuts
    for passage, start, stop in zip(batch.passages, cuts, cuts[1:], strict=False):
        yield passage.id, start, stop, passage.opens == Opens.DOCUMENT, passage.closes, passage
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


def recorded_offsets(table: Table) -> Ints:
    """Each word's span, by its token's `TokenRange`; -1 where there is none."""
    if not any(b"TokenRange=" in paste(c).data.tobytes() for c in (table.misc, table.extras.lines)):
        return np.full((table.n_words, 2), -1)
    tokens = table.tokens()
    lines = look_up(tokens.misc, "TokenRange=", "|")[1].lines()
    numbers = _NOT_A_RANGE.sub("-1:-1\n", lines).replace(":", " ")
    return word_spans(table, tokens, np.fromstring(numbers, np.int64, sep=" ").reshape(-1, 2))


def plain_sentences(table: Table) -> Strings:
    """Each sentence on one line, with single spaces."""
    tokens = table.tokens()
    bounds = tokens.bounds.searchsorted(table.bounds)
    gaps = pick(has_space_after(tokens) & ~is_last(bounds), "", " ")
    return join_rows(paste(tokens.form, gaps), bounds)


def exact_sentences(table: Table) -> Strings:
    """Each sentence with the spaces in and around it, end to end."""
    tokens = table.tokens()
    return join_rows(spell_out(tokens)[0], tokens.bounds.searchsorted(table.bounds))


def paragraph_breaks(batches: Iterable[Batch], wanted: bool) -> Iterator[tuple[Table, Strings]]:
    """Each table, with a newline for each sentence that opens a paragraph after the first."""
    is_first = True
    for batch in batches:
        table = batch.table
        breaks = openings(table) > 0 if wanted else np.zeros(table.n_sentences, np.bool_)
        if is_first and table.n_sentences:
            breaks[0] = is_first = False
        yield table, pick(breaks, "", "\n")
