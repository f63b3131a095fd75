"""The sentences that match, with their matched words marked in a way that the format can hold."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from udlite.document.metadata import METADATA
from udlite.document.pictures import MATCH
from udlite.document.spacing import with_attribute, without_attribute
from udlite.document.table import Table
from udlite.document.trees import per_sentence, sift
from udlite.formats.columns import look_up, mapped
from udlite.kernels.arrays import Bools, Ints
from udlite.search.origins import Origins
from udlite.text.strings import Strings, paste

# These formats write no MISC.
IN_FEATS = ("vrt", "epe", "matxin")
IN_BRACKETS = ("text", "lines", "horizontal", "vertical")


def mark(
    table: Table, found: Iterable[Ints], nodes: Sequence[str], format: str
) -> tuple[Table, Bools]:
    """The table with its marks, and which sentences have any."""
    roles = np.zeros(table.n_words, np.int64)  # a bit for each node
    for matches in found:
        for node, words in enumerate(matches.T):
            roles[words] |= 1 << node
    rows = roles.nonzero()[0]
    kinds, numbers = np.unique(roles[rows], return_inverse=True)
    lists = ([name for at, name in enumerate(nodes) if kind >> at & 1] for kind in kinds.tolist())
    names = Strings.of(map(",".join, lists)).take(numbers)
    if format in IN_BRACKETS:
        table = _in_brackets(table, roles > 0)
    else:
        column = "feats" if format in IN_FEATS else "misc"
        cells = getattr(table, column)
        if look_up(cells, f"{MATCH}=", "|")[0].any():  # from an earlier search
            cells = without_attribute(cells, MATCH)
        cells = cells.replace(rows, with_attribute(cells.take(rows), MATCH, names))
        table = table._replace(**{column: cells})
    return table, per_sentence(table, roles > 0) > 0


def _in_brackets(table: Table, is_marked: Bools) -> Table:
    def bracket_token(line: str) -> str:
        id, form, rest = line.split("\t", 2)
        return f"{id}\t[{form}]\t{rest}"

    rows, extras = is_marked.nonzero()[0], table.extras
    forms = paste(Strings.repeat("[", len(rows)), table.form.take(rows), "]")
    firsts = table.bounds[extras.sentence] + extras.after
    tokens = (rows.searchsorted(firsts + extras.covers) > rows.searchsorted(firsts)).nonzero()[0]
    lines = extras.lines.replace(tokens, mapped(bracket_token, extras.lines.take(tokens)))
    return table._replace(
        form=table.form.replace(rows, forms),
        misc=table.misc.replace(rows, without_attribute(table.misc.take(rows), "SpacesInToken")),
        extras=extras._replace(lines=lines),
    )


def chosen_sentences(marked: Iterable[tuple[Table, Bools, Origins]]) -> Iterator[Table]:
    """They stay in their documents, whose metadata moves to the first sentence that is left."""

    def with_metadata() -> Iterator[tuple[Table, Bools]]:
        is_told = False  # the open document's metadata is written
        for table, chosen, origins in marked:
            sentences = chosen.nonzero()[0]
            documents = origins.document[sentences]
            firsts = sentences[np.diff(documents, prepend=0 if is_told else -1) > 0]
            last = origins.ids.size - 1
            is_told = last in documents[-1:] or (is_told and last == 0)
            headers = origins.headers.take(origins.document[firsts]).tolist()
            comments = map(_with_metadata, table.comments.take(firsts).tolist(), headers)
            yield (
                table._replace(comments=table.comments.replace(firsts, Strings.of(comments))),
                chosen,
            )

    return sift(with_metadata())


def _with_metadata(comments: str, header: str) -> str:
    if comments == header:
        return comments
    return "".join(line[0] for line in METADATA.finditer(header)) + comments
