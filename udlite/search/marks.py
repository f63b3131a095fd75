"""The sentences that match, with their matched words marked in a way that the format can hold."""

from collections.abc import Iterable, Sequence

import numpy as np

from udlite.document.pictures import MATCH
from udlite.document.spacing import with_attribute, without_attribute
from udlite.document.table import Table
from udlite.document.trees import per_sentence
from udlite.formats.columns import look_up, mapped
from udlite.kernels.arrays import Bools, Ints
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
