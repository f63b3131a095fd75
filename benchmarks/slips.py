"""How many errors that are planted in a treebank `udlite corpus check` lists near the top."""

import argparse
import random
from collections import Counter

import numpy as np

from udlite.cli.tables import tabulate
from udlite.corpus.slips import find_slips
from udlite.document.table import Table
from udlite.document.trees import are_trees
from udlite.kernels.arrays import owners
from udlite.text.strings import Strings
from udlite.training.treebanks import open_treebank

COLUMNS = "upos", "deprel", "head", "lemma", "feats"
PLANTED, LISTED = 60, 200


def spoil(table: Table, word: int, column: str, rng: random.Random) -> Table | None:
    """Another head that keeps the tree, a slip of the finger, or another word's value."""
    if column == "head":
        heads, sentence = table.head.copy(), owners(table.bounds)[word]
        heads[word] = rng.randint(1, table.lengths[sentence])
        changed = table._replace(head=heads)
        return changed if heads[word] != table.head[word] and are_trees(changed).all() else None
    cells, old = getattr(table, column), getattr(table, column).item(word)
    other = rng.randrange(table.n_words)
    new = cells.item(other)
    if column == "lemma":
        new = rng.choice([table.form.item(word), old[:-1], old + old[-1]])
    is_fit = column != "feats" or table.upos.item(other) == table.upos.item(word)
    if new in (old, "", "root") or old == "root" or not is_fit:
        return None
    return table._replace(**{column: cells.replace(np.array([word]), Strings.of([new]))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    table, rng = open_treebank(args.treebank).table, random.Random(args.seed)
    planted: dict[int, str] = {}
    while len(planted) < PLANTED:
        word, column = rng.randrange(table.n_words), COLUMNS[len(planted) % len(COLUMNS)]
        if word not in planted and (spoilt := spoil(table, word, column, rng)):
            table, planted[word] = spoilt, column
    top = find_slips(table)[:LISTED]
    listed = Counter(slip.column.lower() for slip in top)
    found = Counter(planted[s.word] for s in top if planted.get(s.word) == s.column.lower())
    rows = [(name.upper(), PLANTED // len(COLUMNS), listed[name], found[name]) for name in COLUMNS]
    rows.append(("All", PLANTED, len(top), found.total()))
    print(*tabulate(["Column", "Planted", "Listed", "Found"], rows), sep="\n")


if __name__ == "__main__":
    main()
