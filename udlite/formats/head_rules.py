"""A table that says which child heads each phrase (Collins 1999, appendix A)."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from udlite.errors import InputError, UsageError
from udlite.files import PathLike
from udlite.formats.constituents import Node
from udlite.formats.source import numbered_lines, open_source
from udlite.text.unicode import compose

BUNDLED = "penn", "functions"
MOST_SHOWN = 8  # of the categories that no rule covers
_COMMENT = re.compile(r"(?<!\S)#.*")


class Labels(NamedTuple):
    """As in `NN*|NP|-HD`: a category by its start, a whole one, or a function.

    A lone `*` fits all but punctuation.
    """

    whole: frozenset[str]
    starts: tuple[str, ...]

    @staticmethod
    def of(text: str) -> "Labels":
        names = text.split("|")
        return Labels(frozenset(names), tuple(name[:-1] for name in names if name.endswith("*")))

    def fit(self, node: Node) -> bool:
        if "*" in self.whole:
            return not node.is_punctuation
        if node.category in self.whole or node.category.startswith(self.starts):
            return True
        functions = node.function and {node.function, *node.function.split("-")}
        return any(f"-{f}" in self.whole or f"-{f}".startswith(self.starts) for f in functions)


class Search(NamedTuple):
    phrases: Labels
    is_from_right: bool
    wanted: list[Labels]  # the best first


@dataclass
class HeadRules:
    name: str
    searches: list[Search] = field(default_factory=list)
    conjunctions: Labels | None = None
    conjunction_heads: bool = False  # else the conjunct before it does
    splits_tags: bool = False
    uncovered: Counter[str] = field(default_factory=Counter)  # phrases so far, by category

    def head_of(self, phrase: Node) -> Node:
        children = phrase.children
        if len(children) == 1:
            return children[0]
        joints = self._joints(children)
        if joints and self.conjunction_heads:
            return next(iter(joints))
        if (head := self._search(phrase)) is None:
            self.uncovered[phrase.category] += 1
            return min(children, key=lambda child: child.is_punctuation)
        for before, after in reversed(joints.values()):
            head = before if head is after else head
        return head

    def _joints(self, children: Sequence[Node]) -> dict[Node, tuple[Node, Node]]:
        """Each conjunction that stands between two children, and those two."""
        if not (labels := self.conjunctions) or not any(map(labels.fit, children)):
            return {}
        row = [child for child in children if labels.fit(child) or not child.is_punctuation]
        triples = zip(row, row[1:], row[2:], strict=False)
        return {middle: (before, after) for before, middle, after in triples if labels.fit(middle)}

    def _search(self, phrase: Node) -> Node | None:
        for phrases, is_from_right, wanted in self.searches:
            if phrases.fit(phrase):
                children = phrase.children[::-1] if is_from_right else phrase.children
                for labels in wanted:
                    for child in filter(labels.fit, children):
                        return child
        return None


def read_head_rules(name: PathLike) -> HeadRules:
    """A bundled table, or a file."""
    path = Path(__file__).with_name(f"{name}.rules") if name in BUNDLED else name
    if not os.path.exists(path):
        raise UsageError(f"the head rules are {', '.join(BUNDLED)} or a file, not {str(name)!r}")
    source, rules = open_source(path), HeadRules(os.fspath(name))
    for line, text in filter(None, numbered_lines(source)):
        match compose(_COMMENT.sub("", text)).split():
            case []:
                pass
            case ["split", "tags"]:
                rules.splits_tags = True
            case ["coordination", "conjunction" | "before" as head, labels] if (
                not rules.conjunctions
            ):
                rules.conjunctions, rules.conjunction_heads = Labels.of(labels), head != "before"
            case ["coordination", *_]:
                cause = "expected one line of 'coordination', 'conjunction' or 'before', and labels"
                raise source.error(line, f"{cause}, as in 'coordination before CC|CONJP'")
            case [phrases, "left" | "right" as side, *wanted] if wanted:
                search = Search(Labels.of(phrases), side == "right", list(map(Labels.of, wanted)))
                rules.searches.append(search)
            case _:
                cause = "expected a phrase, 'left' or 'right', and labels, as in 'NP right NN -HD'"
                raise source.error(line, cause)
    if not rules.searches:
        raise InputError(f"{name} holds no head rule")
    return rules


@contextmanager
def using_head_rules(name: PathLike) -> Iterator[HeadRules]:
    """The rules, and afterwards one message on all the phrases that they did not cover."""
    rules = read_head_rules(name)
    yield rules
    if counts := rules.uncovered:
        shown = [f"{category[:40]} {count:,}" for category, count in counts.most_common(MOST_SHOWN)]
        logging.getLogger("udlite").warning(
            "phrases that no rule of %s covers, and so are headed by their first child: %s (%s)",
            rules.name,
            f"{counts.total():,}",
            ", ".join(shown + ["..."] * (len(counts) > MOST_SHOWN)),
        )
