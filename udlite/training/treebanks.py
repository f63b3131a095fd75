"""Find, read and check training data before any learning starts."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from udlite import formats
from udlite.document.table import Table, join_tables
from udlite.document.trees import refuse_words, require_forest
from udlite.document.views import Document
from udlite.errors import InputError
from udlite.files import PathLike
from udlite.formats.folders import find_files
from udlite.text.strings import Strings
from udlite.text.unicode import compose, is_invisible, is_space


class Treebank(NamedTuple):
    name: str
    table: Table
    dev: list[Path]  # the files that its folder offers
    credit: dict[str, Any]  # for the model's card


class Splits(NamedTuple):
    train: list[Path]
    dev: list[Path]
    test: list[Path]  # trained on only if named one by one


Data = PathLike | Document | Table | Treebank


def open_treebank(data: Data, format: str | None = None, **reading: Any) -> Treebank:
    """A UD folder as released, a file, or sentences in memory. See `read_files` for the rest."""
    if isinstance(data, Treebank):
        return data
    if isinstance(data, Document | Table):
        table = checked(data.table if isinstance(data, Document) else data, "the document")
        return Treebank("a document", table, [], {})
    path = Path(data)
    files, dev, test = split_files(path, format) if path.is_dir() else ([path], [], [])
    if not files:
        others = f"; to train on another, name it: {min(dev + test)}" if dev or test else ""
        kind = format if format in formats.PHRASE_FORMATS else "CoNLL-U"
        raise InputError(f"{path} holds no {kind} training file{others}")
    folder = (path if path.is_dir() else path.parent).resolve()
    credit = _credit(folder) if path.is_dir() or folder.name.startswith("UD_") else {}
    if match := re.match(r"([a-z]{2,3})_\w+-ud-", files[0].name):
        credit["language"] = match[1]
    name = folder.name if path.is_dir() else path.name
    return Treebank(name, read_files(files, format, **reading), dev, credit)


def split_files(folder: Path, format: str | None = None) -> Splits:
    """A folder's files, CoNLL-U by default, by what their names say they are for."""
    if format in formats.PHRASE_FORMATS:  # these come as many small files, in sections
        files = list(map(Path, find_files([folder], prefer=format)))
    else:
        files = sorted(path for path in folder.iterdir() if formats.format_of(path) == "conllu")
    dev, test = (
        [f for f in files if re.search(rf"(^|[-_.]){part}[-_.]", f.name)]
        for part in ("dev", "test")
    )
    return Splits([file for file in files if file not in dev + test], dev, test)


def files_of(treebanks: Iterable[Data], part: str = "") -> list[str]:
    """The CoNLL-U files in those of these that are folders; with `dev` or `test`, only those."""
    folders = [Path(p) for p in treebanks if isinstance(p, str | os.PathLike) and os.path.isdir(p)]
    names = [part] if part else Splits._fields
    splits = map(split_files, folders)
    return [str(file) for split in splits for name in names for file in getattr(split, name)]


def read_files(paths: Sequence[Path], format: str | None = None, **reading: Any) -> Table:
    """CoNLL-U, unless `format` or an extension says phrases. `reading` is for `formats.read`."""
    tables = []
    for path in paths:
        named = format or formats.format_of(path)
        items = formats.read(
            path, named if named in formats.PHRASE_FORMATS else "conllu", **reading
        )
        parts = [part for part in items if isinstance(part, Table)]
        tables.append(checked(join_tables(parts), os.fspath(path)))
    return join_tables(tables)


def checked(table: Table, name: str) -> Table:
    """The table in NFC, if it has sentences and its trees are trees as far as they go."""
    if not table.n_words:
        raise InputError(f"{name} holds no sentence")
    text = table.tokens().form.lines()
    if all(is_space(character) or is_invisible(character) for character in text):
        raise InputError(f"{name} holds no word with a visible character")

    require_forest(table, name)
    for column in "upos", "xpos", "feats", "deprel":
        lines = getattr(table, column).lines()
        if " " in lines:
            is_spaced = np.array([" " in cell for cell in lines.split("\n")])
            refuse_words(table, is_spaced, name, f"{column.upper()} holds a space")

    form, lemma, lines = (
        Strings.from_lines(compose(c.lines()))
        for c in (table.form, table.lemma, table.extras.lines)
    )
    return table._replace(form=form, lemma=lemma, extras=table.extras._replace(lines=lines))


def _credit(folder: Path) -> dict[str, Any]:
    """From the metadata at the end of a UD README."""
    text = "".join(path.read_text("utf-8", "replace") for path in sorted(folder.glob("README*")))
    fields = {"licence": "License", "contributors": "Contributors"}
    found = {
        key: re.findall(rf"^{label}: *(\S.*?)\s*$", text, re.MULTILINE)
        for key, label in fields.items()
    }
    credit = {key: values[-1] for key, values in found.items() if values}
    return {"treebank": folder.name, **credit} if credit else {}
