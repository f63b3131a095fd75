"""Trees in TIGER-XML, where phrases name their children and so may be discontinuous."""

from collections.abc import Iterator
from typing import NoReturn

from udlite.formats.constituents import EMPTY_TAG, Node, Tree, cell, check_extent, top_down
from udlite.formats.markup.parsing import new_parser, parse
from udlite.formats.source import Source

Attributes = dict[str, str]
_UNSET = "-", "--"


def read_trees(source: Source, splits_tags: bool = False) -> Iterator[Tree | None]:
    """Functions stand on the edges here, so no tag is ever split."""
    reader = _Reader(source)
    for chunk in source.chunks:
        yield from reader.feed(chunk or "")
        if chunk is None:
            yield None
    yield from reader.feed("", is_last=True)
    if not reader.has_graphs:
        raise source.error(1, "this is not TIGER-XML: it has no <graph>")


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self.has_graphs = source, False
        self._open: list[str] = []
        self._trees: list[Tree] = []
        self._graph: _Graph | None = None
        self._id = ""
        self._size, self._since = 0, 1  # characters after the last graph, and the line of its end
        self._expat = parser = new_parser(source)
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.NotStandaloneHandler = self._refuse_dtd

    def feed(self, text: str, is_last: bool = False) -> list[Tree]:
        self._size += len(text)
        self._source.check_size(self._since, self._size, "a sentence or the header")
        parse(self._expat, self._source, text.encode(), is_last, lambda: self._open[-1])
        trees, self._trees = self._trees, []
        return trees

    def _refuse_dtd(self) -> NoReturn:
        # Expat would drop its entities from attributes, and so letters from words, unannounced.
        cause = "udlite reads no DTD; delete the DOCTYPE, and write any entities as characters"
        raise self._source.error(self._expat.CurrentLineNumber, cause)

    def _start(self, name: str, attributes: Attributes) -> None:
        line = self._expat.CurrentLineNumber
        self._open.append(name)
        check_extent(self._source, line, depth=len(self._open))
        if name == "s":
            self._id = cell(attributes.get("id", ""))
        elif name == "subcorpus" and "external" in attributes:
            cause = f"udlite follows no link to {attributes['external'][:80]!r}; name that file"
            raise self._source.error(line, cause)
        elif name == "graph" and not self._graph:
            self._graph, self.has_graphs = _Graph(self._source, attributes.get("root"), line), True
        elif self._graph and name in ("t", "nt"):
            self._graph.add_node(name, attributes, line)
        elif self._graph and name == "edge" and self._open[-2] == "nt":
            self._graph.add_edge(attributes, line)
        elif name in ("graph", "t", "nt", "edge"):
            raise self._source.error(line, f"<{name}> is out of place for TIGER-XML")

    def _end(self, name: str) -> None:
        self._open.pop()
        if name == "graph" and self._graph:
            if (tree := self._graph.tree(self._id)).words:
                self._trees.append(tree)
            self._graph, self._id = None, ""
            self._size, self._since = 0, self._expat.CurrentLineNumber


class _Graph:
    def __init__(self, source: Source, root: str | None, line: int) -> None:
        self._source, self._root, self._line = source, root, line
        self._nodes: dict[str, Node] = {}
        self._words: list[Node] = []
        self._edges: list[tuple[Node, str, str, int]] = []  # phrase, child's id, function, line

    def add_node(self, name: str, attributes: Attributes, line: int) -> None:
        for needed in ("id", "word") if name == "t" else ("id",):
            if needed not in attributes:
                raise self._source.error(line, f"<{name}> needs the attribute {needed}")
        if (id := attributes["id"]) in self._nodes:
            raise self._source.error(line, f"the id {id[:40]!r} is used twice")
        category = cell(attributes.get("pos" if name == "t" else "cat", ""), "_") or "_"
        self._nodes[id] = node = Node(category, line=line)
        if name == "nt":
            self._phrase = node
        elif category != EMPTY_TAG and (form := cell(attributes["word"])):
            node.form, node.lemma = form, _value(attributes, "lemma", " ")
            self._words.append(node)
            check_extent(self._source, self._line, n_words=len(self._words))

    def add_edge(self, attributes: Attributes, line: int) -> None:
        function = _value(attributes, "label", "_")
        self._edges.append((self._phrase, attributes.get("idref", ""), function, line))

    def tree(self, id: str) -> Tree:
        parents = self._link()
        tops = [node for node in self._nodes.values() if node not in parents]
        nodes = top_down(tops)
        if len(nodes) < len(self._nodes):
            self._refuse_cycle(set(nodes), parents)
        depths = dict.fromkeys(tops, 1)
        for node in nodes[len(tops) :]:
            depths[node] = depths[parents[node]] + 1
        check_extent(self._source, self._line, max(depths.values(), default=0))

        # A node with no first word is empty, and is dropped.
        firsts = {word: place for place, word in enumerate(self._words)}
        for node in reversed(nodes):
            node.children = sorted(
                filter(firsts.__contains__, node.children), key=firsts.__getitem__
            )
            if node.children:
                firsts[node] = firsts[node.children[0]]
        root = None if self._root is None else self._node(self._root, self._line)
        tops = [top for top in tops if top in firsts]
        tops.sort(key=lambda top: (top.is_punctuation, top is not root, not top.children))
        return Tree(self._words, tops, id)

    def _link(self) -> dict[Node, Node]:
        """Give each phrase its children. Returns the parents."""
        parents: dict[Node, Node] = {}
        children: dict[Node, list[Node]] = {}
        for phrase, id, function, line in self._edges:
            if (child := self._node(id, line)) in parents:
                cause = f"a second <edge> leads to {id[:40]!r}; make one of them a <secedge>"
                raise self._source.error(line, cause)
            parents[child], child.function = phrase, function
            children.setdefault(phrase, []).append(child)
        for phrase, own in children.items():
            phrase.children = own
        return parents

    def _node(self, id: str, line: int) -> Node:
        if id not in self._nodes:
            raise self._source.error(line, f"no <t> or <nt> of this graph has the id {id[:40]!r}")
        return self._nodes[id]

    def _refuse_cycle(self, seen: set[Node], parents: dict[Node, Node]) -> NoReturn:
        """What was not seen from the tops lies in a cycle or below one."""
        node = next(node for node in parents if node not in seen)
        while node not in seen:
            seen.add(node)
            node = parents[node]
        raise self._source.error(node.line, "this phrase holds itself: its edges make a cycle")


def _value(attributes: Attributes, name: str, space: str) -> str:
    value = cell(attributes.get(name, ""), space)
    return "" if value in _UNSET else value
