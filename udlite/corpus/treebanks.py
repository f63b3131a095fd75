"""Gold data, given as CoNLL-U files, UD folders or Documents."""

from collections.abc import Iterable

from udlite.document.table import Table, join_tables
from udlite.training.treebanks import Data, files_of, open_treebank

__all__ = ["files_of", "training_data"]


def training_data(treebanks: Iterable[Data]) -> Table:
    return join_tables([open_treebank(data).table for data in treebanks])
