"""Work on whole sentences: which are trees, notes on them, and keeping only some."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise

import numpy as np

from udlite.document.metadata import HEADER_LINE
from udlite.document.spacing import without_attribute
from udlite.document.table import NO_HEAD, Table
from udlite.errors import InputError
from udlite.kernels.arrays import Array, Bools, Ints, owners
from udlite.text.strings import Strings, paste

_NEWDOC = re.compile(r"^# *newdoc\b.*\n", re.MULTILINE)
_NEWPAR = re.compile(r"^# *newpar\b.*\n", re.MULTILINE)


def per_sentence(table: Table, counts: Array) -> Ints:
    """The sum of a number per word."""
    return np.bincount(owners(table.bounds), counts, table.n_sentences).astype(np.int64)


def are_trees(table: Table) -> Bools:
    """Which sentences have one root that every word leads to."""
    astray = _in_cycles(table) | (table.head == NO_HEAD)
    return (per_sentence(table, astray) == 0) & (per_sentence(table, table.head == 0) == 1)


def require_forest(table: Table, name: str) -> None:
    """The heads that there are must be part of a tree."""
    roots = np.cumsum(table.head == 0)
    earlier = np.append(0, roots)[table.bounds[:-1]].repeat(table.lengths)
    is_second = (table.head == 0) & (roots - earlier > 1)
    refuse_words(table, is_second, name, "a second word of the sentence has HEAD 0")
    refuse_words(table, _in_cycles(table), name, "this word's HEAD makes a cycle")


def refuse_words(
    table: Table, faulty: Bools, name: str, cause: str, error: type[InputError] = InputError
) -> None:
    """Raise an error with the place of the first faulty word, if there is one."""
    for word in faulty.nonzero()[0][:1]:
        place = f"sentence {owners(table.bounds)[word] + 1}"
        place = place if table.line_numbers is None else f"line {table.line_numbers[word]}"
        raise error(f"{name}, {place}: {cause}")


def _in_cycles(table: Table) -> Bools:
    ancestors = np.append(table.parents(), -1)
    for _ in range(int(table.lengths.max(initial=0)).bit_length()):  # twice as high each time
        ancestors = ancestors[ancestors]
    return np.isin(np.arange(table.n_words), ancestors)


def with_notes(table: Table, name: str, notes: Mapping[int, str]) -> Table:
    """Give these sentences the comment `# name = note`, and take it from all others."""
    comments = table.comments.tolist()
    stale = re.compile(rf"^# {name} = .*\n", re.MULTILINE)
    comments = [stale.sub("", lines) if name in lines else lines for lines in comments]
    for sentence, note in notes.items():
        comments[sentence] += f"# {name} = {' '.join(note.split())}\n"
    return table._replace(comments=Strings.of(comments))


def sift(batches: Iterable[tuple[Table, Bools]]) -> Iterator[Table]:
    """The chosen sentences of each table, still in their paragraphs, and under their headers."""
    header = newpar = ""
    is_first = True  # so it opens a document, whatever it says
    filled = (batch for batch in batches if batch[0].n_sentences)
    for batch, following in pairwise(chain(filled, [None])):
        assert batch is not None
        table, chosen = batch
        before_gap = chosen & ~np.append(chosen[1:], following is None or following[1][0])
        comments = table.comments.tolist()
        for sentence, is_chosen in enumerate(chosen.tolist()):
            lines, opens, is_first = comments[sentence], is_first, False
            if is_chosen and not (header or newpar):
                continue
            if opens or _NEWDOC.search(lines):
                header, newpar = "".join(HEADER_LINE.findall(lines)), ""
                lines = HEADER_LINE.sub("", lines)
            if opening := _NEWPAR.search(lines):
                newpar = opening[0]
            if is_chosen:
                comments[sentence] = header + newpar + _NEWPAR.sub("", lines)
                header = newpar = ""
        table = _end_with_space(table, before_gap.nonzero()[0])
        yield table._replace(comments=Strings.of(comments)).select(chosen.nonzero()[0])


def _end_with_space(table: Table, sentences: Ints) -> Table:
    """These sentences no longer touch the next one, which may now open a paragraph."""
    extras = table.extras
    closing = extras.after + extras.covers == table.lengths[extras.sentence]
    ranges = (closing & (extras.covers > 0) & np.isin(extras.sentence, sentences)).nonzero()[0]
    rows = [line.rpartition("\t") for line in extras.lines.take(ranges).tolist()]
    cells = without_attribute(Strings.of(row[2] for row in rows), "SpaceAfter")
    lines = paste(Strings.of(row[0] for row in rows), "\t", cells)
    last = table.bounds[sentences + 1] - 1
    return table._replace(
        misc=table.misc.replace(last, without_attribute(table.misc.take(last), "SpaceAfter")),
        extras=extras._replace(lines=extras.lines.replace(ranges, lines)),
    )
