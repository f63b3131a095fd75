"""Treebank PCFGs beside udlite, all trained on one treebank in brackets.

python -m benchmarks.phrases FOLDER [--reference FOLDER]

The last tenth of the files is the test set. Every parser gets gold words and udlite's tags, and
every tree becomes dependencies by the same head rules. Speeds are by processor time on one thread;
udlite's includes its tagging.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import udlite
from benchmarks.pcfg import Grammar, count_rules
from udlite.cli.tables import tabulate
from udlite.document.table import Table
from udlite.evaluation.metrics import Score
from udlite.evaluation.models import without_annotation
from udlite.formats import format_of, open_source
from udlite.formats.brackets import read_trees
from udlite.formats.constituents import Node, Tree, top_down
from udlite.formats.head_rules import HeadRules, read_head_rules
from udlite.formats.phrases import table_of_trees

GRAMMARS = {
    "PCFG, plain": {"functions": False, "parents": False},
    "PCFG, function labels": {"functions": True, "parents": False},
    "PCFG, parent annotation": {"functions": False, "parents": True},
}
PUNCTUATION = {",", ":", ".", "``", "''"}  # the tags that PARSEVAL customarily leaves out


def brackets(tree: Tree, gold: Tree) -> Counter[tuple[str, int, int]]:
    """Each phrase's category and span, counted in words that `gold` does not call punctuation."""
    ends = [0, *accumulate(word.category not in PUNCTUATION for word in gold.words)]
    spans = {word: (ends[n], ends[n + 1]) for n, word in enumerate(tree.words)}
    phrases = [node for node in reversed(top_down(tree.tops)) if node.children]
    for phrase in phrases:
        spans[phrase] = spans[phrase.children[0]][0], spans[phrase.children[-1]][1]
    return Counter((p.category, *spans[p]) for p in phrases if spans[p][0] < spans[p][1])


def parseval(gold: Sequence[Tree], system: Sequence[Tree]) -> Score:
    """Labelled PARSEVAL (Black et al. 1991), without function labels."""
    pairs = [(brackets(g, g), brackets(s, g)) for g, s in zip(gold, system, strict=True)]
    counts = [((wanted & found).total(), wanted.total(), found.total()) for wanted, found in pairs]
    return Score(*map(sum, zip(*counts, strict=True)))


def trees_of(files: Sequence[Path], rules: HeadRules) -> list[Tree]:
    read = (read_trees(open_source(file), rules.splits_tags) for file in files)
    return [tree for trees in read for tree in trees if tree]


def agreement(files: Sequence[Path], reference: Path, rules: HeadRules) -> list[object]:
    """With files of the same names that have FORM, tag and HEAD on each line."""
    texts = (next(reference.glob(f"{file.stem}.*")).read_text("utf-8") for file in files)
    heads = [int(line.split()[2]) for text in texts for line in text.splitlines() if line]
    same = table_of_trees(trees_of(files, rules), rules).head == heads
    return [f"{files[0].stem} to {files[-1].stem}", len(same), int(same.sum()), float(same.mean())]


def attachment(gold: Table, system: Table) -> list[float]:
    scores = udlite.evaluate(gold, system)
    return [scores["UAS"].f1, scores["LAS"].f1]


def compare(train: list[Tree], test: list[Tree], rules: HeadRules) -> None:
    treebank, gold = table_of_trees(train, rules), table_of_trees(test, rules)
    nlp = udlite.train(treebank, parts=["tagger", "parser"])
    given = udlite.Document.from_table(without_annotation(gold))
    nlp.parse(given)  # compiles
    started = time.process_time()
    parsed = nlp.parse(given)
    speed = round(gold.n_words / (time.process_time() - started))
    rows = [["udlite", "", *attachment(gold, parsed.table), 0, speed]]

    sentences = [[Node(word.xpos, form=word.form) for word in s] for s in parsed.sentences]
    for name, annotation in GRAMMARS.items():
        grammar = Grammar(count_rules(train, **annotation))
        grammar.parse(sentences[0])  # compiles
        started = time.process_time()
        found = list(map(grammar.parse, sentences))
        speed = round(gold.n_words / (time.process_time() - started))
        trees = [tree or Tree(words, words) for tree, words in zip(found, sentences, strict=True)]
        scores = parseval(test, trees).f1, *attachment(gold, table_of_trees(trees, rules))
        rows.append([name, *scores, found.count(None), speed])

    tags = udlite.evaluate(gold, parsed)["XPOS"].f1
    print(f"{treebank.n_words:,} words to train on, {gold.n_words:,} to test; XPOS {tags:.2%}")
    print(*tabulate(["Parser", "PARSEVAL F1", "UAS", "LAS", "No tree", "Words/s"], rows), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--head-rules", default="penn", metavar="NAME|FILE")
    parser.add_argument("--reference", type=Path, metavar="FOLDER", help="heads to agree with")
    args = parser.parse_args()
    rules = read_head_rules(args.head_rules)
    files = sorted(file for file in args.folder.rglob("*") if format_of(file) == "brackets")
    if len(files) < 2:
        parser.error(f"{args.folder} needs at least two files in brackets, such as a.mrg")
    if args.reference:
        halves = files[: len(files) // 2], files[len(files) // 2 :]
        rows = [agreement(half, args.reference, rules) for half in halves]
        print(*tabulate(["Files", "Words", "Same head", "Share"], rows), "", sep="\n")
    cut = len(files) * 9 // 10
    compare(trees_of(files[:cut], rules), trees_of(files[cut:], rules), rules)


if __name__ == "__main__":
    main()
