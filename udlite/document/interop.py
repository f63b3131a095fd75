"""Documents in the shapes that pandas and `conllu` take."""

import re
from collections.abc import Iterable
from typing import Any

from udlite.document.cells import Cells
from udlite.document.reader import NAMES, read_conllu
from udlite.document.table import Table
from udlite.errors import InputError
from udlite.optional import import_optional


def to_pandas(table: Table) -> Any:
    pandas = import_optional("pandas", "to_pandas")
    cells = Cells(table)

    def strings(column: list[Any], unset: str | None = None) -> Any:
        return pandas.array([None if cell == unset else cell for cell in column], "string")

    columns = {
        "sentence": pandas.array(cells.sentence_of, "int64") + 1,
        "id": table.ids(),
        **{name: strings(getattr(cells, name)) for name in ("form", "lemma", "upos", "xpos")},
        "feats": strings(cells.feats, "_"),
        "head": pandas.array(cells.head, "Int64"),
        "deprel": strings(cells.deprel),
        "deps": strings(table.deps.tolist(), "_"),
        "misc": strings(cells.misc, "_"),
        "start": pandas.array(cells.starts, "int64"),
        "end": pandas.array(cells.ends, "int64"),
        "head_lemma": strings(cells.lemma).take(table.parents(), allow_fill=True),
    }
    if table.confidence is not None:
        columns["confidence"] = table.confidence
    return pandas.DataFrame(columns)


def read_tokenlists(sentences: Iterable[Any]) -> Table:
    import conllu

    names, blocks = [name.lower() for name in NAMES], []
    for sentence in sentences:
        if not isinstance(sentence, conllu.TokenList):
            raise InputError(
                "from_tokenlists takes a list of conllu.TokenList: "
                "Document.from_tokenlists(conllu.parse(text))"
            )
        # Lists made by hand may lack columns, and those from CoNLL-U Plus have others.
        rows = [conllu.Token({name: token.get(name) for name in names}) for token in sentence]
        blocks.append(conllu.TokenList(rows, sentence.metadata).serialize())
    # The package turns an empty value into `_`, which is no kind of space.
    text = re.sub(r"(?<=[\t|]SpacesAfter=)_(?=[|\n])", "", "".join(blocks))
    return read_conllu(text, "from_tokenlists")


def to_tokenlists(text: str) -> Any:
    import conllu

    return conllu.parse(text)
