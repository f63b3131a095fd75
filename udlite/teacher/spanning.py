"""The maximum spanning tree with one root (Chu and Liu, 1965; Edmonds, 1967)."""

import numpy as np

from udlite.kernels.arrays import Array, Ints


def best_tree(scores: Array) -> Ints:
    """CoNLL-U heads, from finite scores[dependent, head] in which a root is its own head."""
    n_words = len(scores)
    graph = np.full((n_words + 1, n_words + 1), -np.inf)
    graph[1:, 1:] = scores
    # At this price a second root never pays (Stanojević and Cohen, 2021).
    graph[1:, 0] = scores.diagonal() - n_words * float(np.ptp(scores)) - 1
    np.fill_diagonal(graph, -np.inf)

    # A cycle is contracted in place, into its first node. `ends` has the words behind each arc.
    ends = np.indices(graph.shape, np.int16)
    node_of, nodes = np.arange(n_words + 1), np.arange(n_words + 1)
    heads = graph.argmax(1)
    contractions = []
    while cycle := _find_cycle(heads.tolist(), np.unique(node_of).tolist()):
        contractions.append((cycle, ends[:, cycle, heads[cycle]], node_of))
        merged, members = cycle[0], np.array(cycle)
        entering = graph[cycle] - graph[cycle, heads[cycle], None]
        ends[:, merged] = ends[:, members[entering.argmax(0)], nodes]
        graph[merged] = entering.max(0)
        ends[:, :, merged] = ends[:, nodes, members[graph[:, cycle].argmax(1)]]
        graph[:, merged] = graph[:, cycle].max(1)
        graph[:, cycle[1:]] = graph[merged, merged] = -np.inf
        node_of = np.where(np.isin(node_of, cycle), merged, node_of)
        heads[np.isin(heads, cycle)] = merged
        heads[merged] = graph[merged].argmax()

    arcs = ends[:, nodes, heads]  # the one that enters each node
    for cycle, inner, node_of in reversed(contractions):
        entrance = arcs[:, cycle[0]].copy()
        arcs[:, cycle] = inner
        arcs[:, node_of[entrance[0]]] = entrance
    return arcs[1, 1:].astype(np.int64)


def _find_cycle(heads: list[int], nodes: list[int]) -> list[int]:
    reached_from = {0: 0}
    for start in nodes[1:]:
        node, path = start, []
        while node not in reached_from:
            reached_from[node] = start
            path.append(node)
            node = heads[node]
        if reached_from[node] == start:
            return path[path.index(node) :]
    return []
