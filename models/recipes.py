"""The data of each bundled model, as `recipes.toml` names it."""

import json
import lzma
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from udlite import formats
from udlite.document.batch import Passage
from udlite.document.table import Table
from udlite.formats.dictionary import Dictionary, read_dictionary
from udlite.grammar.rules import tags_allowed
from udlite.text.languages import detect
from udlite.text.strings import Strings
from udlite.training.treebanks import Treebank, open_treebank, read_files

RECIPES = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text("utf-8"))
PRONOUNS = tomllib.loads(Path(__file__).with_name("pronouns.toml").read_text("utf-8"))
BLOCK = 10  # sentences are held out in runs, as a rare word tends to recur within a passage


@dataclass
class Language:
    code: str
    root: Path  # holds text/ and lexicons/; the treebanks' folders lie in it or one level down

    @property
    def recipe(self) -> dict[str, Any]:
        return RECIPES[self.code]

    @cached_property
    def test(self) -> Treebank:
        return self._read(self.recipe["test"])

    @cached_property
    def dev(self) -> Treebank | None:
        return self._read(self.recipe["dev"]) if "dev" in self.recipe else None

    @cached_property
    def gold(self) -> list[Treebank]:
        return [self._unscored(data) for data in self.recipe["gold"]]

    @cached_property
    def sisters(self) -> list[Treebank]:
        return [self._unscored(data) for data in self.recipe.get("sisters", [])]

    def text(self) -> Iterator[formats.Item]:
        for path in sorted((self.root / "text" / self.code).iterdir()):
            if path.name in self.recipe.get("mixed", []):
                lines = lzma.decompress(path.read_bytes()).decode().splitlines()
                yield Passage("\n".join(line for line in lines if detect(line) == self.code))
            else:
                yield from formats.read(path)

    @cached_property
    def dictionary(self) -> Dictionary:
        path = self.root / "lexicons" / f"{self.code}.tsv.xz"
        rows = read_dictionary(path).lemmas if "lemmas" in self.recipe else []
        return Dictionary(None, [row for row in rows if row[0] == row[1] or _is_plain(row[1])])

    def releases(self) -> tuple[Treebank, Treebank]:
        """The first treebank's training file of an earlier release, and its dev file of today's."""
        older = self.recipe["older"]
        return self._unscored(older), self._unscored(older.replace(":train", ":dev"))

    def split(self) -> tuple[list[Treebank], Treebank]:
        """Treebanks to train on while settings are chosen, and the dev data to choose them by."""
        if self.dev:
            return self.gold, self.dev
        main, *others = self.gold
        is_held = np.arange(main.table.n_sentences) // BLOCK % 10 == 5
        kept, held = (main.table.select(np.flatnonzero(rows)) for rows in (~is_held, is_held))
        dev = main._replace(name=f"a tenth of {main.name}", table=held)
        return [main._replace(table=kept), *others], dev

    def updated(self, table: Table) -> Table:
        """With today's relations, and without odd lemmas or features that UD now refuses."""
        relabel, allowed = self.recipe.get("relabel", {}), _allowed_features()[self.code]

        @cache
        def kept(upos: str, feats: str) -> str:
            def is_allowed(name: str, values: str) -> bool:
                known = allowed.get(name, {}).get("byupos", {}).get(upos, {})
                return all(known.get(value) for value in values.split(","))

            pairs = (pair for pair in feats.split("|") if is_allowed(*pair.partition("=")[::2]))
            return "|".join(pairs) or "_"

        columns = table.form.tolist(), table.lemma.tolist(), table.upos.tolist()
        return table._replace(
            lemma=Strings.of(map(self._learnable, *columns)),
            feats=Strings.of(map(kept, table.upos.tolist(), _with_ext_pos(table))),
            deprel=Strings.of(relabel.get(name, name) for name in table.deprel.tolist()),
        )

    def with_pronouns(self, silver: Table) -> Table:
        own = PRONOUNS.get(self.code, {})
        lemmas = {form: lemma for lemma, forms in own.items() for form in forms.split()}
        words = zip(silver.form.tolist(), silver.upos.tolist(), strict=True)
        found = (
            lemmas.get(form.lower().replace("’", "'"), "_")
            if upos in ("PRON", "DET", "AUX")
            else "_"
            for form, upos in words
        )
        return silver._replace(lemma=Strings.of(found))

    def _learnable(self, form: str, lemma: str, upos: str) -> str:
        if upos == "VERB" and "joints" in self.recipe:
            # A particle that stands elsewhere in the sentence could only be guessed.
            *particles, verb = lemma.split(mark := self.recipe["joints"])
            lemma = mark.join([*(p for p in particles if p.lower() in form.lower()), verb])
        return lemma if lemma == form or _is_plain(lemma) else "_"

    def _unscored(self, data: str) -> Treebank:
        treebank, scored = self._read(data), set(texts(self.test.table))
        kept = np.flatnonzero([text not in scored for text in texts(treebank.table)])
        return treebank._replace(table=self.updated(treebank.table.select(kept)))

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


def _with_ext_pos(table: Table) -> Iterator[str]:
    """FEATS. UD now wants ExtPos on a fixed expression such as `na pewno`, for it to be advmod."""
    relations = table.deprel.tolist()
    heads = set(table.parents()[np.array(relations) == "fixed"].tolist())
    for word, (upos, feats) in enumerate(
        zip(table.upos.tolist(), table.feats.tolist(), strict=True)
    ):
        is_adverb = word in heads and relations[word].startswith("advmod")
        if is_adverb and upos not in (tags_allowed("advmod") or ()) and "ExtPos" not in feats:
            feats = "|".join(sorted({*feats.split("|"), "ExtPos=ADV"} - {"_"}, key=str.lower))
        yield feats


def _is_plain(lemma: str) -> bool:
    """Not a choice of lemmas, nor one with a note."""
    return not re.search(r"[^\W\d][|`:][^\W\d]", lemma)


@cache
def _allowed_features() -> dict[str, Any]:
    return json.loads(resources.files("udtools").joinpath("data/feats.json").read_bytes())[
        "features"
    ]


def texts(table: Table) -> list[str]:
    """Each sentence's letters and digits in lower case, by which a copy of it is known."""
    tokens = table.tokens()
    forms, bounds = tokens.form.tolist(), tokens.bounds.searchsorted(table.bounds).tolist()
    joined = ("".join(forms[start:end]).casefold() for start, end in pairwise(bounds))
    return ["".join(filter(str.isalnum, text)) or text for text in joined]
