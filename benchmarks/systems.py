"""Test LAS of each transition system and oracle, from gold tokens with predicted tags."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

import numpy as np

import udlite
from benchmarks.malt import train_and_parse
from udlite.bundle import Model
from udlite.cli.tables import tabulate
from udlite.evaluation.metrics import as_table
from udlite.formats.dictionary import NO_DICTIONARY
from udlite.pipeline.annotator import Annotator
from udlite.pipeline.options import Options
from udlite.text.spelling import NO_KINSHIP, spell
from udlite.training.parser.train import train_parser
from udlite.training.settings import Settings
from udlite.training.tagger.train import train_tagger
from udlite.training.treebanks import open_treebank
from udlite.training.variants import Variants

ORACLES = [("standard", "static"), ("standard", "dynamic"), ("swap", "static"), ("link2", "static")]


def compare(folder: Path) -> dict[str, float]:
    [gold] = map(as_table, folder.glob("*-ud-test.conllu"))
    variants, spelling = Variants.of(open_treebank(folder).table), spell(gold.form)
    tagger, tagged = train_tagger(
        variants, NO_KINSHIP, NO_DICTIONARY, None, Settings(), np.random.default_rng(1), float
    )
    test, results = gold.with_morphology(tagger.predict(spelling, gold.bounds)), {}
    for system, oracle in ORACLES:
        for share in 0, Settings.parser_search:
            settings = Settings(parser_system=system, parser_oracle=oracle, parser_search=share)
            rng = np.random.default_rng(1)
            parser = train_parser(variants, tagged, NO_KINSHIP, None, settings, rng, float)
            name = f"{system}, {oracle}{' and search-based' * bool(share)}"
            results[name] = Annotator(Model(parser=parser)).annotate(test, Options())
    train = variants.table.with_morphology(tagged).select(np.arange(variants.n_sentences))
    results["swap, linear SVM"] = train_and_parse(train, test)
    return {name: udlite.evaluate(gold, parsed)["LAS"].f1 for name, parsed in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+", type=Path, help="UD folders")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="treebanks at a time")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.jobs) as pool:
        columns = list(pool.map(compare, args.treebanks))
    rows = [
        (name, *(c[name] for c in columns), mean(c[name] for c in columns)) for name in columns[0]
    ]
    names = (folder.name.removeprefix("UD_") for folder in args.treebanks)
    print(*tabulate(["System, oracle", *names, "Mean"], rows), sep="\n")


if __name__ == "__main__":
    main()
