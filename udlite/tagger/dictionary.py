"""Morphological dictionaries: FORM, LEMMA, UPOS, XPOS and FEATS, one analysis a line."""

import numpy as np

from udlite.document.table import Table
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats import open_source
from udlite.formats.source import numbered_lines
from udlite.tagger.counting import Entries, Inventory
from udlite.tagger.edits import Edits
from udlite.tagger.model import Tagger
from udlite.tagger.tagset import Tagset
from udlite.text.strings import Strings
from udlite.text.unicode import compose

COLUMNS = ["FORM", "LEMMA", "UPOS", "XPOS", "FEATS"]


def read_dictionary(path: PathLike) -> Table:
    """The analyses, as the words of one sentence."""
    rows: list[tuple[str, ...]] = []
    for number, line in filter(None, numbered_lines(open_source(path))):
        cells = [" ".join(cell.split()) for cell in compose(line).split("\t")]
        if not any(cells) or (not rows and [cell.upper() for cell in cells] == COLUMNS):
            continue
        if len(cells) != len(COLUMNS):
            raise InputError(
                f"{path}, line {number}: expected {', '.join(COLUMNS)} with tabs between them, "
                f"found {len(cells)} columns"
            )
        form, lemma, upos, xpos, feats = (cell or "_" for cell in cells)
        if not cells[0] or upos == "_" or " " in upos + xpos + feats:
            raise InputError(
                f"{path}, line {number}: FORM and UPOS are needed, and tags hold no space"
            )
        rows.append((form, lemma, upos, xpos, "|".join(sorted(feats.split("|"), key=str.lower))))
    if not rows:
        raise InputError(f"{path}: the dictionary is empty")
    forms, lemmas, uposes, xposes, features = (
        Strings.of(column) for column in zip(*rows, strict=True)
    )
    table = Table.of_forms(forms, np.array([0, len(rows)]))
    return table._replace(lemma=lemmas, upos=uposes, xpos=xposes, feats=features)


def restrict(tagger: Tagger, dictionary: Table) -> Tagger:
    """A tagger that gives the dictionary's words only their listed analyses."""
    lexicon = tagger.lexicon
    inventory = Inventory(
        tagger.tagset.tags(), lexicon.edits.tolist(), map(tuple, lexicon.analyses.tolist())
    )
    forced = Entries(dictionary, inventory).listing()
    lexicon = lexicon._replace(
        analyses=inventory.analysis_table(), edits=Edits.of(list(inventory.edits)), forced=forced
    )
    return tagger._replace(
        tagset=Tagset.of(list(inventory.tags), tagger.tagset.part_names), lexicon=lexicon
    )


def abbreviations(dictionary: Table) -> frozenset[str]:
    return frozenset(form for form in dictionary.form.tolist() if form.endswith("."))
