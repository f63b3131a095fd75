"""CoNLL-U files, a block of sentences at a time."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch
from udlite.document.reader import read_conllu
from udlite.document.table import Table, join_tables
from udlite.document.writer import write_conllu
from udlite.formats.outline import comment
from udlite.formats.source import Source, whole_sentences
from udlite.text.strings import Strings, paste

BLOCK = 600_000  # characters: about 12,000 words, whose cells fit in a processor's cache
_SENTENCE_END = r"[^#\s].*\n[ \t]*\n"
_NEWDOC = re.compile(r"^# *newdoc( +id *=.*| *)$", re.MULTILINE)
_COLUMNS = re.compile(r"# *global\.columns")  # must stay the first line


def read(source: Source) -> Iterator[Table | None]:
    id = source.id
    for block in whole_sentences(source, _SENTENCE_END, BLOCK):
        if block is None:
            yield None
        elif (table := read_conllu(block.text, source.name, block.line)).n_sentences:
            yield table if id is None else _open_document(table, id)
            id = None


def read_whole(source: Source) -> Table:
    return join_tables([table for table in read(source) if table is not None])


def _open_document(table: Table, id: str) -> Table:
    """Make the first sentence open a document with an id: its own, if it has one."""
    comments, newdoc = table.comments.item(0), f"# newdoc id = {' '.join(id.split())}"
    if match := _NEWDOC.search(comments):
        if "=" not in match[1]:
            comments = comments[: match.start()] + newdoc + comments[match.end() :]
    else:
        at = comments.index("\n") + 1 if _COLUMNS.match(comments) else 0
        comments = f"{comments[:at]}{newdoc}\n{comments[at:]}"
    return table._replace(comments=table.comments.replace(np.array([0]), Strings.of([comments])))


def write(batches: Iterable[Batch]) -> Iterator[bytes]:
    return (write_conllu(batch.table) for batch in batches)


def with_unique_ids(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Give each sentence whose `sent_id` came before the lowest number that is still free."""
    count = 0  # 1 to `count` are taken, so that plain numbering needs no memory
    others: set[str] = set()
    for batch in batches:
        table = batch.table
        found, ids = comment(table, "sent_id")
        names = ids.tolist()
        for sentence in found.nonzero()[0].tolist():
            name = names[sentence]
            is_number = name.isascii() and name.isdigit() and name[0] != "0" and len(name) < 19
            if name in others or (is_number and int(name) <= count + 1):
                count += 1
                while others and str(count) in others:
                    count += 1
                names[sentence] = str(count)
            else:
                others.add(name)
        data, spans = table.comments
        cuts = np.where(found[:, None], ids.spans, spans[:, 1:])
        before = Strings(data, np.column_stack((spans[:, 0], cuts[:, 0])))
        after = Strings(data, np.column_stack((cuts[:, 1], spans[:, 1])))
        comments = paste(before, Strings.of(names), after)
        yield batch._replace(table=table._replace(comments=comments))
