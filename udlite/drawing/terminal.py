"""A tree in box-drawing characters, one word a line:

   ╭─ 1  The     the    DET   det    2
 ╭─┴─ 2  otters  otter  NOUN  nsubj  3
─┴─── 3  swim    swim   VERB  root   0

Each head has a trunk that joins it to its dependents, in a lane to the left of theirs.
"""

from udlite.drawing.tree import Node, Tree, cells, harmless, label, reads_leftwards

MAX_LANES = 60  # a head that finds no lane has no trunk, and the head column still names it

# By whether the line goes on to the left, upwards and downwards.
_JOINTS = {
    (False, False, True): "╭",
    (False, True, True): "├",
    (False, True, False): "╰",
    (True, False, True): "┬",
    (True, True, True): "┼",
    (True, True, False): "┴",
}


def draw_text(tree: Tree) -> str:
    """The caption, a line for each word, and an empty line."""
    rows = [_columns(number, node) for number, node in enumerate(tree.nodes, 1)]
    columns = [_pad(column) for column in zip(*rows, strict=True) if any(column)]
    lines = [
        f"{branch} {'  '.join(row)}".rstrip()
        for branch, *row in zip(_branches(tree.nodes), *columns, strict=True)
    ]
    caption = harmless(f"[{tree.id}] {tree.text}" if tree.id else tree.text)
    return "\n".join([caption, *lines, "\n"])


def _columns(number: int, node: Node) -> list[str]:
    head = "" if node.head is None else str(node.head)
    labels = map(label, (node.form, node.lemma, node.tag, node.relation))
    # A left-to-right mark keeps terminals from swapping neighbouring columns.
    kept = (text + "\u200e" if reads_leftwards(text) else text for text in labels)
    return [str(number), *kept, head, node.mark and f"◀ {label(node.mark)}"]


def _pad(column: tuple[str, ...]) -> list[str]:
    widths = list(map(cells, column))
    widest = max(widths)
    if all(map(str.isdigit, column)) and widths == list(map(len, column)):
        return [text.rjust(widest) for text in column]
    return [text + " " * (widest - width) for text, width in zip(column, widths, strict=True)]


def _branches(nodes: list[Node]) -> list[str]:
    children: list[list[int]] = [[] for _ in nodes]
    for row, node in enumerate(nodes):
        if node.head:
            children[node.head - 1].append(row)
    trunks = _trunks(nodes, children)
    # Lane k is column -2k, so the cells between lanes, and the last one, hold no trunk.
    width = 2 * max((lane for lane, _, _ in trunks.values()), default=0) + 1
    grid = [[" "] * width for _ in nodes]
    for lane, top, bottom in trunks.values():
        for row in range(top, bottom + 1):
            grid[row][-2 * lane] = "│"
    starts = dict.fromkeys((row for row, node in enumerate(nodes) if node.head == 0), width)
    for head, (lane, _, _) in trunks.items():
        starts.setdefault(head, 2 * lane)
        starts.update(dict.fromkeys(children[head], 2 * lane))
    for row, start in starts.items():
        # Passing behind other trunks, so that a crossing does not look like a joint.
        grid[row][-start:] = ["─" if cell == " " else cell for cell in grid[row][-start:]]
    for head, (lane, top, bottom) in trunks.items():
        for row in (head, *children[head]):
            grid[row][-2 * lane] = _JOINTS[starts[row] > 2 * lane, row > top, row < bottom]
    return list(map("".join, grid))


def _trunks(nodes: list[Node], children: list[list[int]]) -> dict[int, tuple[int, int, int]]:
    """Each head's lane, top row and bottom row; dependents come before their heads."""
    order = [row for row, node in enumerate(nodes) if not node.head]
    for row in order:
        order += children[row]
    taken = [bytearray(len(nodes)) for _ in range(MAX_LANES + 1)]
    trunks: dict[int, tuple[int, int, int]] = {}
    for head in reversed(order):
        if not children[head]:
            continue
        top, bottom = min(head, children[head][0]), max(head, children[head][-1])
        inner = max((trunks[row][0] for row in children[head] if row in trunks), default=0)
        for lane in range(inner + 1, MAX_LANES + 1):
            if taken[lane].find(1, top, bottom + 1) < 0:
                taken[lane][top : bottom + 1] = b"\1" * (bottom + 1 - top)
                trunks[head] = lane, top, bottom
                break
    return trunks
