"""Morphological dictionaries: FORM, LEMMA, UPOS, XPOS and FEATS, one analysis a line."""

import csv
import re

import numpy as np

from udlite.document.table import Table
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats import open_source
from udlite.formats.source import numbered_lines
from udlite.text.strings import Strings
from udlite.text.unicode import compose

COLUMNS = ["FORM", "LEMMA", "UPOS", "XPOS", "FEATS"]
_FEATS = re.compile(r"_|[^\s=|]+=[^\s|]+(\|[^\s=|]+=[^\s|]+)*")


def read_dictionary(path: PathLike) -> Table:
    """The analyses, as the words of one sentence."""
    source, rows = open_source(path), []
    for number, line in filter(None, numbered_lines(source)):
        cells = compose(line).split("\t")
        if all(cell[:1] == cell[-1:] == '"' and len(cell) > 1 for cell in cells):
            [cells] = csv.reader([compose(line)], delimiter="\t")  # as a spreadsheet may save it
        cells = [" ".join(cell.split()) for cell in cells]
        if not any(cells) or [cell.upper() for cell in cells[: len(COLUMNS)]] == COLUMNS:
            continue
        if len(cells) < len(COLUMNS) or any(cells[len(COLUMNS) :]):
            wanted = f"{', '.join(COLUMNS)} with tabs between them"
            raise source.error(number, f"expected {wanted}, found {len(cells)} columns")
        form, lemma, upos, xpos, feats = (cell or "_" for cell in cells[: len(COLUMNS)])
        if not cells[0] or not upos.isalpha() or " " in xpos or not _FEATS.fullmatch(feats):
            shown = "a form, its lemma, a UPOS like NOUN, an XPOS, and FEATS like Number=Sing"
            raise source.error(number, f"expected {shown}")
        rows.append(
            (form, lemma, upos.upper(), xpos, "|".join(sorted(feats.split("|"), key=str.lower)))
        )
    if not rows:
        raise InputError(f"{path}: the dictionary is empty")
    forms, lemmas, uposes, xposes, features = (
        Strings.of(cells) for cells in zip(*rows, strict=True)
    )
    table = Table.of_forms(forms, np.array([0, len(rows)]))
    return table._replace(lemma=lemmas, upos=uposes, xpos=xposes, feats=features)
