"""Lists of words: morphological dictionaries, lemma lists, and lists of tokens."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats.source import Source, numbered_lines, open_source
from udlite.text.strings import Strings
from udlite.text.unicode import compose

COLUMNS = ["FORM", "LEMMA", "UPOS", "XPOS", "FEATS"]
_HEADER = re.compile(r"(word ?)?form|word", re.IGNORECASE)
_FEATS = re.compile(r"_|[^\s=|]+=[^\s|]+(\|[^\s=|]+=[^\s|]+)*")


class Dictionary(NamedTuple):
    analyses: Table | None  # in UD's own terms, as the words of one sentence
    lemmas: list[tuple[str, str, str]]  # FORM, LEMMA, and tags in any scheme or `_`

    def by_form(self) -> dict[str, set[str]]:
        """Each form's lemmas, all in lower case."""
        lemmas: dict[str, set[str]] = {}
        for form, lemma, _ in self.lemmas:
            lemmas.setdefault(form.lower(), set()).add(lemma.lower())
        return lemmas


NO_DICTIONARY = Dictionary(None, [])


def read_dictionary(path: PathLike, needs_analyses: bool = False) -> Dictionary:
    """Either five columns throughout, or FORM and LEMMA with or without a column of tags."""
    source, is_full = open_source(path), needs_analyses
    rows: list[tuple[str, ...]] = []
    for number, cells in _rows(source):
        if (
            not rows
            and _HEADER.fullmatch(cells[0])
            and [c.upper() for c in cells[1:2]] == ["LEMMA"]
        ):
            continue
        is_full |= not rows and any(cells[3:])
        rows.append((_analysis if is_full else _pair)(source, number, cells))
    if not rows:
        raise InputError(f"{path}: the dictionary is empty")
    if not is_full:
        return Dictionary(None, rows)  # type: ignore[arg-type]
    forms, lemma, upos, xpos, feats = (Strings.of(cells) for cells in zip(*rows, strict=True))
    table = Table.of_forms(
        forms, np.array([0, len(rows)]), lemma=lemma, upos=upos, xpos=xpos, feats=feats
    )
    return Dictionary(table, [(row[0], row[1], " ".join(row[2:])) for row in rows if row[1] != "_"])


def read_tokens(path: PathLike) -> dict[str, list[str]]:
    """A token on each line, followed by its words if it has several. `# ` begins a comment."""
    source, tokens = open_source(path), {}
    for number, cells in _rows(source):
        token, *words = " ".join(cells).split()
        if token != "#":
            if len(words) == 1:
                raise source.error(
                    number, "expected a token alone, or followed by two words or more"
                )
            tokens[token] = words
    return tokens


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    for number, line in filter(None, numbered_lines(source)):
        cells = (line := compose(line)).split("\t")
        if line[:1] == '"' and all(c[:1] == c[-1:] == '"' and len(c) > 1 for c in cells):
            [cells] = csv.reader([line], delimiter="\t")  # as a spreadsheet may save it
        cells = [" ".join(cell.split()) for cell in cells]
        if any(cells):
            yield number, cells


def _pair(source: Source, number: int, cells: list[str]) -> tuple[str, ...]:
    if len(cells) < 2 or not cells[0] or not cells[1] or any(cells[3:]):
        wanted = "FORM, LEMMA and perhaps tags, with tabs between them"
        raise source.error(number, f"expected {wanted}, found {len(cells)} columns")
    return cells[0], cells[1], "".join(cells[2:3]) or "_"


def _analysis(source: Source, number: int, cells: list[str]) -> tuple[str, ...]:
    if len(cells) < len(COLUMNS) or any(cells[len(COLUMNS) :]):
        wanted = f"{', '.join(COLUMNS)} with tabs between them"
        raise source.error(number, f"expected {wanted}, found {len(cells)} columns")
    form, lemma, upos, xpos, feats = (cell or "_" for cell in cells[: len(COLUMNS)])
    if not cells[0] or not upos.isalpha() or " " in xpos or not _FEATS.fullmatch(feats):
        shown = "a form, its lemma, a UPOS like NOUN, an XPOS, and FEATS like Number=Sing"
        raise source.error(number, f"expected {shown}")
    return form, lemma, upos.upper(), xpos, "|".join(sorted(feats.split("|"), key=str.lower))
