"""What a person who corrects a treebank gains: from confidence, `--fill` and `--base`.

DATA is as for `models.build`. Scores are on dev sets, from gold words.
"""

import argparse
from pathlib import Path

import numpy as np

import udlite
from udlite.cli.tables import tabulate
from udlite.document.table import NO_HEAD, Table
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import without_annotation
from udlite.training.treebanks import open_treebank

MORE_SENTENCES = 200


def parse(nlp: udlite.Pipeline, table: Table, fill: bool = False) -> Table:
    return nlp.parse(udlite.Document.from_table(table), fill=fill).table


def is_right(gold: Table, parsed: Table) -> np.ndarray:
    gold_names, names = ([r.partition(":")[0] for r in t.deprel.tolist()] for t in (gold, parsed))
    return (gold.head == parsed.head) & (np.array(gold_names) == np.array(names))


def correcting(gold: Table) -> list[tuple[str, float]]:
    nlp, bare = udlite.load("en"), without_annotation(gold)
    free = parse(nlp, bare)
    is_wrong, doubtful = free.head != gold.head, np.argsort(free.confidence)[: gold.n_words // 10]
    is_given = np.random.default_rng(1).random(gold.n_words) < 0.1
    filled = parse(nlp, bare._replace(head=np.where(is_given, gold.head, NO_HEAD)), fill=True)
    return [
        ("Wrong heads in the most doubtful tenth", is_wrong[doubtful].sum() / is_wrong.sum()),
        ("A tenth of the heads given: kept", (filled.head == gold.head)[is_given].mean()),
        ("LAS of the other words, without them", is_right(gold, free)[~is_given].mean()),
        ("LAS of the other words, with them", is_right(gold, filled)[~is_given].mean()),
    ]


def going_on(first: Path, second: Path) -> list[tuple[str, float]]:
    base, more = udlite.train(first, parts=["tagger", "parser"]), open_treebank(second).table
    chosen = np.random.default_rng(1).permutation(more.n_sentences)[:MORE_SENTENCES]
    models = {"before": base, "after": udlite.train(more.select(chosen), base=base)}
    return [
        (
            f"LAS on {folder.name}, {when}",
            is_right(gold, parse(nlp, without_annotation(gold))).mean(),
        )
        for folder in (second, first)
        for gold in map(as_table, open_treebank(folder).dev)
        for when, nlp in models.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    root = parser.parse_args().root
    english, *french = (
        max(root.glob(f"*/UD_{name}"))
        for name in ("English-EWT", "French-Sequoia", "French-ParisStories")
    )
    rows = correcting(as_table(open_treebank(english).dev[0])) + going_on(*french)
    print(*tabulate(["", "%"], rows), sep="\n")


if __name__ == "__main__":
    main()
