"""Do a language's further treebanks help? python -m models.sisters DATA WORK CODE…

Small models, with some of the silver data, are scored on held-out words of the first treebank.
"""

import argparse
from pathlib import Path

import udlite
from models.build import Build
from models.recipes import Language
from udlite.cli.tables import tabulate
from udlite.corpus.self_training import lemmatized

METRICS = "UPOS", "UFeats", "Lemmas", "LAS"
SILVER_SENTENCES = 6000
QUICK = {"parser_epochs": 8, "tagger_epochs": 4, "tagger_folds": 2}


def compare(build: Build, one_by_one: bool) -> list[list[str | float]]:
    (first, *others), dev = build.language.split()
    choices = {"none": [], "all": others}
    if one_by_one:
        choices |= {treebank.name: [treebank] for treebank in others}
    silver, rows = build.silver.select(build.silver.lengths[:SILVER_SENTENCES].nonzero()[0]), []
    for name, chosen in choices.items():
        options = {"dictionary": build.dictionary, **QUICK}
        tagger = udlite.train(first, *chosen, parts=["tagger"], **options)
        options |= {"silver": lemmatized(silver, tagger), "dev": dev}
        nlp = udlite.train(first, *chosen, parts=["tagger", "parser"], **options)
        rows.append([name, *(nlp.card["scores"]["dev"][metric] / 100 for metric in METRICS)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("codes", nargs="+", metavar="CODE")
    parser.add_argument("--each", action="store_true", help="also try them one by one")
    args = parser.parse_args()
    for code in args.codes:
        rows = compare(Build(Language(code, args.root), args.work / code), args.each)
        print(*tabulate([code, *METRICS], rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
