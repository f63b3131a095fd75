"""Do a language's further treebanks help? python -m models.sisters DATA WORK CODE…

Small models, with some of the silver data, are scored on held-out words of the first treebank.
"""

import argparse
from pathlib import Path

import numpy as np

from models.build import Build
from models.recipes import Language
from udlite.cli.tables import tabulate

METRICS = "UPOS", "UFeats", "Lemmas", "LAS"
SILVER_SENTENCES = 6000
QUICK = {"parser_epochs": 8, "tagger_epochs": 4, "tagger_folds": 2}


def compare(build: Build) -> list[list[str | float]]:
    (first, *others), dev = build.language.gold, build.language.dev
    if not dev:  # a scattered tenth of so small a treebank would be too few words, and too familiar
        thirds = np.array_split(np.arange(first.table.n_sentences), 3)
        dev = first._replace(table=first.table.select(thirds[2]))
        first = first._replace(table=first.table.select(np.concatenate(thirds[:2])))
    silver = build.silver.select(np.arange(build.silver.n_sentences)[:SILVER_SENTENCES])
    rows: list[list[str | float]] = []
    for name, chosen in {"alone": [], "with the others": others}.items():
        scores = build.learn(first, chosen, silver, dev=dev, **QUICK).card["scores"]["dev"]
        rows.append([name, *(scores[metric] / 100 for metric in METRICS)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("codes", nargs="+", metavar="CODE")
    args = parser.parse_args()
    for code in args.codes:
        rows = compare(Build(Language(code, args.root), args.work / code))
        print(*tabulate([code, *METRICS], rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
