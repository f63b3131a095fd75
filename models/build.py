"""Rebuild the bundled models: python -m models.build UD_FOLDER [NAME…] [--raw FOLDER]

UD_FOLDER holds the treebanks' own folders. The raw folder holds the plain text, named as in
RECIPES, for word vectors, which need gensim, and for self-training.
"""

import argparse
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import udlite
from udlite import formats
from udlite.cli import main as run_command
from udlite.corpus.self_training import gather_silver
from udlite.corpus.settings import SilverSettings
from udlite.corpus.silver import Harvest
from udlite.document.table import Table, join_tables
from udlite.training.card import summary
from udlite.training.treebanks import Treebank, open_treebank, read_files


@dataclass
class Recipe:
    """Data is named as `Treebank:split+split`. The first treebank sets the XPOS."""

    train: str
    test: str
    dev: str | None = None
    raw: tuple[str, str, str] | None = None  # file, format, credit
    silver_words: int = 0  # of the raw text, parsed by a first model and trained on


RECIPES = {
    "en": Recipe(
        *("English-EWT:train", "English-EWT:test", "English-EWT:dev"),
        raw=("en.txt", "text", "US presidential addresses and public-domain books, from NLTK"),
    ),
    "pt": Recipe("Portuguese-Bosque:train", "Portuguese-Bosque:test", "Portuguese-Bosque:dev"),
    "ja": Recipe("Japanese-GSD:train", "Japanese-GSD:test", "Japanese-GSD:dev"),
    "fr": Recipe("French-Sequoia:train", "French-Sequoia:test", "French-Sequoia:dev"),
    "cs": Recipe(
        "Czech-CAC:dev Czech-CLTT:train+dev+test Czech-PUD:test Czech-Poetry:test", "Czech-CAC:test"
    ),
    "sv": Recipe(
        *("Swedish-Talbanken:dev Swedish-SweLL:test Swedish-PUD:test", "Swedish-Talbanken:test"),
        raw=("sv.horizontal.txt", "horizontal", "Europarl (Koehn, 2005), from NLTK"),
        silver_words=300_000,
    ),
    "pl": Recipe("Polish-PUD:test", "Polish-PDB:test"),
    "de": Recipe("German-GSD:dev German-PUD:test", "German-GSD:test"),
    "es": Recipe("Spanish-GSD:dev Spanish-PUD:test", "Spanish-GSD:test"),
}


def read(root: Path, data: str) -> Treebank:
    name, splits = data.split(":")
    folder = root / f"UD_{name}"
    files = [file for split in splits.split("+") for file in folder.glob(f"*-ud-{split}.conllu")]
    if not files:
        raise SystemExit(f"{folder} has no {splits} file")
    return open_treebank(files[0])._replace(
        name=f"{folder.name} ({splits})", table=read_files(files)
    )


def without(treebank: Treebank, test: Table) -> Treebank:
    """Leave out the sentences that also stand in the test set."""

    def texts(table: Table) -> list[tuple[str, ...]]:
        return [tuple(w.form for w in s) for s in udlite.Document.from_table(table).sentences]

    known = set(texts(test))
    kept = np.flatnonzero([text not in known for text in texts(treebank.table)])
    return treebank._replace(table=treebank.table.select(kept))


def build(name: str, root: Path, raw: Path | None) -> udlite.Pipeline:
    recipe = RECIPES[name]
    test = read(root, recipe.test)
    treebanks = [without(read(root, data), test.table) for data in recipe.train.split()]
    options = {"dev": recipe.dev and read(root, recipe.dev)}
    with tempfile.TemporaryDirectory() as scratch:
        if recipe.raw:
            if raw is None:
                raise SystemExit(f"{name} needs --raw, a folder with {recipe.raw[0]}")
            options["vectors"] = vectors = f"{scratch}/words.vec"
            source = [str(raw / recipe.raw[0]), "--from", recipe.raw[1]]
            if run_command(["corpus", "vectors", *source, "-j1", "-o", vectors]):
                raise SystemExit(1)
        nlp = udlite.train(*treebanks, **options)
        if recipe.silver_words:
            settings = SilverSettings(max_words=recipe.silver_words)
            harvest = Harvest(join_tables([t.table for t in treebanks]), test.table, settings)
            gather_silver(formats.read(source[0], source[2]), [], nlp, harvest, settings)
            nlp = udlite.train(*treebanks, silver=harvest.silver(), **options)
    nlp.card["name"] = name
    if recipe.raw:
        nlp.card["plain_text"] = recipe.raw[2]
    nlp.card.setdefault("scores", {})["test"] = {"data": test.name, **summary(nlp, test.table)}
    return nlp


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("root", type=Path, metavar="UD_FOLDER")
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(RECIPES))
    parser.add_argument("--raw", type=Path, metavar="FOLDER")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path(__file__).parent, metavar="FOLDER"
    )
    args = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    for name in args.names:
        nlp = build(name, args.root, args.raw)
        nlp.save(args.output / f"{name}.udlite")
        print(name, nlp.card["scores"], flush=True)


if __name__ == "__main__":
    main()
