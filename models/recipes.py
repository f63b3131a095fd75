"""The data of each bundled model, as `recipes.toml` names it."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from udlite.document.table import Table
from udlite.training.treebanks import Treebank, open_treebank, read_files

RECIPES = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text("utf-8"))
BLOCK = 10  # sentences are held out in runs, as a rare word tends to recur within a passage


@dataclass
class Language:
    code: str
    root: Path  # the treebanks' folders lie in it, or one level further down

    @cached_property
    def test(self) -> Treebank:
        return self._read(RECIPES[self.code]["test"])

    @cached_property
    def gold(self) -> list[Treebank]:
        """All that may be trained on."""
        scored = set(texts(self.test.table))
        treebanks = [self._read(data) for data in RECIPES[self.code]["gold"]]
        kept = (np.flatnonzero([text not in scored for text in texts(t.table)]) for t in treebanks)
        return [t._replace(table=t.table.select(next(kept))) for t in treebanks]

    def split(self) -> tuple[list[Treebank], Treebank]:
        """Treebanks to train on while settings are chosen, and the dev data to choose them by."""
        if "dev" in RECIPES[self.code]:
            return self.gold, self._read(RECIPES[self.code]["dev"])
        main, *others = self.gold
        is_held = np.arange(main.table.n_sentences) // BLOCK % 10 == 5
        kept, held = (main.table.select(np.flatnonzero(rows)) for rows in (~is_held, is_held))
        dev = main._replace(name=f"a tenth of {main.name}", table=held)
        return [main._replace(table=kept), *others], dev

    def _read(self, data: str) -> Treebank:
        name, splits = data.split(":")
        folders = [*self.root.glob(f"UD_{name}"), *self.root.glob(f"*/UD_{name}")]
        if not folders:
            raise SystemExit(f"{self.root} has no UD_{name}")
        folder = max(folders)  # the later of two releases
        files = [f for split in splits.split("+") for f in folder.glob(f"*-ud-{split}.conllu*")]
        if len(files) <= splits.count("+"):
            raise SystemExit(f"{folder} lacks one of {splits}")
        treebank = open_treebank(files[0])
        return treebank._replace(name=f"{folder.name} ({splits})", table=read_files(files))


def texts(table: Table) -> list[str]:
    """Each sentence's letters and digits in lower case, by which a copy of it is known."""
    tokens = table.tokens()
    forms, bounds = tokens.form.tolist(), tokens.bounds.searchsorted(table.bounds).tolist()
    joined = ("".join(forms[start:end]).casefold() for start, end in pairwise(bounds))
    return ["".join(filter(str.isalnum, text)) or text for text in joined]
