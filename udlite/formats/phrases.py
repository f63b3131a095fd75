"""From phrase-structure trees to dependencies, by head rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from udlite.document.metadata import write_comments, write_header
from udlite.document.reader import check_limits
from udlite.document.table import Table
from udlite.files import PathLike
from udlite.formats.constituents import Tree, top_down
from udlite.formats.head_rules import HeadRules, using_head_rules
from udlite.formats.source import Source
from udlite.kernels.arrays import bounds_of
from udlite.text.strings import Strings

BATCH = 12_000  # words
ReadTrees = Callable[[Source, bool], Iterable[Tree | None]]


def read(
    read_trees: ReadTrees, head_rules: HeadRules | PathLike, source: Source
) -> Iterator[Table | None]:
    """Given the rules' name, this also reports what they did not cover."""
    with ExitStack() as stack:
        if isinstance(head_rules, HeadRules):
            rules = head_rules
        else:
            rules = stack.enter_context(using_head_rules(head_rules))
        count = 0
        for trees in _batches(read_trees(source, rules.splits_tags)):
            if not trees:
                yield None
                continue
            header = "" if count or source.id is None else write_header(source.id)
            check_limits(table := table_of_trees(trees, rules, count + 1, header), source.name)
            count += len(trees)
            yield table


def _batches(trees: Iterable[Tree | None]) -> Iterator[list[Tree]]:
    """An empty one says that the input is idle."""
    batch: list[Tree] = []
    n_words = 0
    for tree in trees:
        if tree:
            batch.append(tree)
            n_words += len(tree.words)
        if batch and (not tree or n_words >= BATCH):
            yield batch
            batch, n_words = [], 0
        if not tree:
            yield []
    if batch:
        yield batch


def dependencies(tree: Tree, rules: HeadRules) -> list[tuple[int, str]]:
    """Each word's HEAD and DEPREL."""
    head_word = {word: number for number, word in enumerate(tree.words, 1)}  # of each node
    for node in reversed(nodes := top_down(tree.tops)):
        if node.children:
            head_word[node] = head_word[rules.head_of(node)]
    root = head_word[tree.tops[0]]
    arcs = [(0, "root")] * len(tree.words)
    for head, children in (root, tree.tops), *((head_word[n], n.children) for n in nodes):
        for child in children:
            if head_word[child] != head:
                arcs[head_word[child] - 1] = head, child.function or child.category
    return arcs


def table_of_trees(
    trees: Sequence[Tree], rules: HeadRules, first_number: int = 1, header: str = ""
) -> Table:
    words = [word for tree in trees for word in tree.words]
    arcs = [arc for tree in trees for arc in dependencies(tree, rules)]
    comments = [
        write_comments({"sent_id": id or str(number), "text": " ".join(w.form for w in own)})
        for number, (own, _, id) in enumerate(trees, first_number)
    ]
    return Table.of_forms(
        Strings.of(word.form for word in words),
        bounds_of(np.array([len(tree.words) for tree in trees])),
        comments=Strings.of([header + comments[0], *comments[1:]]),
        lemma=Strings.of(word.lemma or "_" for word in words),
        xpos=Strings.of(word.category for word in words),
        head=np.array([head for head, _ in arcs], np.int64),
        deprel=Strings.of(relation for _, relation in arcs),
        line_numbers=np.array([word.line for word in words], np.int64),
    )
