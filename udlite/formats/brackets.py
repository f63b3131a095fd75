"""Trees in Penn-style brackets, with the habits of the Penn historical corpora too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from udlite.formats.constituents import EMPTY_TAG, Node, Tree, cell, check_extent
from udlite.formats.source import Source, numbered_lines

_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_COMMENTS = "#", "%", ";", "*x*"  # how they start, between trees
# The historical corpora have no tag for empty elements: (NP-SBJ *T*-1), (NP *), (C 0), (WNP-1 0).
_EMPTY = re.compile(r"CODE .*|\S+ \*(?:[A-Za-z]+\*(?:-\d+)?|-\d+)|NP(?:-\S+)? \*|(?:C|W\S+) 0")
_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"', r"\/": "/", r"\*": "*"},
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_LABEL = re.compile(r"(-[^-]+-|.[^-=]*)(.*)")  # a category such as NP or -LRB-, and the rest


@dataclass(slots=True)
class _Bracket:
    line: int
    label: str = ""
    word: str = ""
    has_brackets: bool = False
    children: list[Node] = field(default_factory=list)  # without the empty elements


def read_trees(source: Source, splits_tags: bool = False) -> Iterator[Tree | None]:
    """With `splits_tags`, the tag NN-HD is a category and a function, as a phrase's label is."""
    builder, size = _Builder(source, splits_tags), 0
    for numbered in numbered_lines(source):
        if numbered is None:
            yield None
            continue
        line, text = numbered
        if not builder.stack and text.lstrip().startswith(_COMMENTS):
            continue
        size += len(text)
        for match in _TOKEN.finditer(text):
            if match[0] == "(":
                builder.open(line)
            elif match[0] != ")":
                builder.add(line, match[0])
            elif tree := builder.close(line):
                yield tree
                size = len(text) - match.end()
        if builder.stack:
            source.check_size(builder.stack[0].line, size, "a tree (is a ) missing?)")
        else:
            size = 0
    if builder.stack:
        raise source.error(builder.stack[0].line, "this tree is never closed; a ) is missing")


class _Builder:
    def __init__(self, source: Source, splits_tags: bool) -> None:
        self._source, self._splits_tags = source, splits_tags
        self.stack: list[_Bracket] = []
        self._words: list[Node] = []
        self._id = ""

    def open(self, line: int) -> None:
        if self.stack:
            parent = self.stack[-1]
            if parent.word:
                cause = f"expected ) after the word {parent.word[:40]!r}, found ("
                raise self._source.error(parent.line, cause)
            if not parent.label and len(self.stack) > 1 and self._words:  # the next tree's start
                cause = f"this tree is still open on line {parent.line}, where another starts"
                raise self._source.error(self.stack[0].line, f"{cause}; a ) is missing")
            parent.has_brackets = True
            check_extent(self._source, self.stack[0].line, len(self.stack) + 1)
        self.stack.append(_Bracket(line))

    def add(self, line: int, text: str) -> None:
        if not self.stack:
            raise self._source.error(line, f"expected ( to open a tree, found {text[:40]!r}")
        bracket = self.stack[-1]
        if bracket.word or bracket.has_brackets:
            cause = f"{text[:40]!r} has no tag of its own; a word is written as (TAG word)"
            raise self._source.error(line, cause)
        if bracket.label:
            bracket.word = text
        else:
            bracket.label = cell(text, "_") or "_"

    def close(self, line: int) -> Tree | None:
        """The tree, if it ends here and has words."""
        if not self.stack:
            raise self._source.error(line, "a ) closes nothing; a ( is missing")
        nodes = self._nodes(self.stack.pop())
        if self.stack:
            self.stack[-1].children += nodes
            check_extent(self._source, self.stack[0].line, n_words=len(self._words))
            return None
        nodes.sort(key=lambda node: (not node.children, node.is_punctuation))  # a phrase is root
        tree, self._words, self._id = Tree(self._words, nodes, self._id), [], ""
        return tree if nodes else None

    def _nodes(self, bracket: _Bracket) -> list[Node]:
        """What a closed bracket adds to its parent."""
        label, line = bracket.label, bracket.line
        if not label:
            return bracket.children
        if bracket.has_brackets:
            return [Node(*_split(label), bracket.children, line=line)] if bracket.children else []
        if not bracket.word:
            raise self._source.error(line, f"({label[:40]}) holds no word; write (TAG word)")
        form = cell(_ESCAPE.sub(lambda match: _ESCAPES[match[0]], bracket.word))
        if label == "ID" and len(self.stack) == 1 and not self.stack[0].label:
            self._id = form
        elif form and label != EMPTY_TAG and not _EMPTY.fullmatch(f"{label} {bracket.word}"):
            tag, function = _split(label) if self._splits_tags else (label, "")
            self._words.append(Node(tag, function, form=form, line=line))
            return self._words[-1:]
        return []


def _split(label: str) -> tuple[str, str]:
    """PP and LOC-PRD for PP-LOC-PRD=2, whose number only ties it to a trace."""
    match = _LABEL.match(label)
    assert match  # a label is never empty
    functions = (part for part in re.split("[-=]", match[2]) if part and not part.isdecimal())
    return match[1], "-".join(functions)
