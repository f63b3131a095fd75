"""Gold data, given as CoNLL-U files or as UD folders."""

import os
from collections.abc import Iterable

from udlite.corpus.folders import find_files
from udlite.document.table import Table, join_tables
from udlite.errors import UsageError
from udlite.evaluation.metrics import Annotation, as_table


def files_of(treebanks: Iterable[str], part: str) -> list[str]:
    files = []
    for path in treebanks:
        found = [path]
        if os.path.isdir(path):
            found = [file for file in find_files([path]) if f"{part}.conllu" in file]
            if not found:
                raise UsageError(f"{path} has no {part} file; name a CoNLL-U file")
        files += found
    return files


def read_all(annotations: Iterable[Annotation]) -> Table:
    return join_tables([as_table(annotation) for annotation in annotations])
