"""Gold data, given as CoNLL-U files, UD folders or Documents."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from udlite import formats
from udlite.document.table import Table, join_tables
from udlite.training.treebanks import Data, open_treebank


def training_data(treebanks: Iterable[Data]) -> Table:
    return join_tables([open_treebank(data).table for data in treebanks])


def files_of(treebanks: Iterable[Data], part: str = "") -> list[str]:
    """The CoNLL-U files in these folders; with `dev` or `test`, only those."""
    folders = [Path(p) for p in treebanks if isinstance(p, str | os.PathLike) and os.path.isdir(p)]
    return [
        str(file)
        for folder in folders
        for file in sorted(folder.iterdir())
        if formats.format_of(file) == "conllu"
        and (not part or part in re.split("[-_.]", file.name))
    ]
