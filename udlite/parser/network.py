"""The parser's one kernel: encode, search, label."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Morphology
from udlite.errors import require
from udlite.grammar.relations import NODE, choose_relations
from udlite.grammar.upos import PUNCT
from udlite.kernels.arrays import Array, Floats, Ints
from udlite.kernels.jit import helper
from udlite.kernels.vectors import LANES, load, maximum, store
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.nn.dense import Dense, Rows, multiply, set_row
from udlite.nn.embedding import Embedding, embed
from udlite.nn.gru import BiGRU, Inputs, each_its_own, encode, schedule_of
from udlite.parser.confidence import confidence, note_arcs, note_moves, note_relation
from udlite.parser.features import Features, describe
from udlite.parser.scorers import (
    AS_DEPENDENT,
    AS_HEAD,
    HEAD_DEPENDENT,
    N_ROLES,
    Projected,
    Scorers,
    pair_rows,
)
from udlite.parser.search import CUTOFF, Constraints, find_heads, new_beam
from udlite.parser.transitions import SYSTEMS
from udlite.text.hashing import mix, number_keys
from udlite.text.spelling import N_KEYS, Spelling

CHUNK = 2048  # words at a time, to stay in the cache
# How much to say of each word: its arc, also the confidence in that, or also its predictors.
ARCS, CONFIDENCE, PREDICTORS = range(3)
FEWEST_ROWS = 96  # sentences share a pass over the projection's weights


class Network(NamedTuple):
    system: int
    features: Ints  # the columns of a word's spelling that it reads
    embedding: Embedding
    encoder: tuple[BiGRU, ...]
    projection: Dense
    scorers: Scorers
    labeller: Dense
    calibration: Floats  # (1, LANES): the weight of each predictor to confidence

    def check(self, n_relations: int) -> None:
        require(self.system in SYSTEMS.values() and self.encoder)
        require(self.features.ndim == 1 and ((self.features >= 0) & (self.features < N_KEYS)).all())
        self.embedding.check()
        self.scorers.check()
        width = self.embedding.width
        for layer in self.encoder:
            layer.check(width)
            width = layer.width
        self.projection.check(width, N_ROLES * self.scorers.hidden)
        self.labeller.check(self.scorers.hidden, n_relations)
        require(self.projection.width == N_ROLES * self.scorers.hidden)
        require(self.calibration.shape == (1, LANES))


class Task(NamedTuple):
    bounds: Ints
    spelling: Spelling
    cells: Morphology
    given: Array  # a GIVEN for each word, or none
    beam: int
    has_leaves: bool  # see `Grammar`
    detail: int


class Trees(NamedTuple):
    heads: Ints
    relations: Ints
    confidence: Floats  # empty unless the detail asks for it
    scores: Floats  # (sentences,) log-probabilities
    predictors: Floats  # (words, LANES), likewise


class _Words(NamedTuple):
    features: Features
    word_sums: Floats
    tag_sums: Floats


class _Chunk(NamedTuple):
    sentences: range
    features: Features  # of the whole task
    states: Rows  # the encoder's, from the chunk's first word


@entry
def parse(work: Workspace, network: Network, rules: Array, task: Task) -> Trees:
    bounds, n_words, width = (
        task.bounds,
        len(task.spelling.types),
        network.embedding.vectors.shape[1],
    )
    features = describe(work, network.features, task.spelling, task.cells)
    words = _Words(
        features,
        empty(work, (len(features.word_keys), width), np.float32),
        empty(work, (len(features.tag_keys), width), np.float32),
    )
    embed(network.embedding, features.word_keys, words.word_sums)
    embed(network.embedding, features.tag_keys, words.tag_sums)
    trees = Trees(
        empty(work, n_words, np.int64),
        empty(work, n_words, np.int64),
        empty(work, n_words * (task.detail >= CONFIDENCE), np.float32),
        empty(work, len(bounds) - 1, np.float32),
        empty(work, (n_words * (task.detail == PREDICTORS), LANES), np.float32),
    )
    first = 0
    while first < len(bounds) - 1:
        used, last = work.used[0], first + 1
        while last < len(bounds) - 1 and bounds[last] < bounds[first] + CHUNK:
            last += 1
        states = _encode(work, network, words, bounds[first : last + 1])
        _decode(work, network, rules, task, _Chunk(range(first, last), features, states), trees)
        first, work.used[0] = last, used
    return copied(trees)


@helper
def _encode(work: Workspace, network: Network, words: _Words, bounds: Ints) -> Rows:
    (features, word_sums, tag_sums), size = words, bounds[-1] - bounds[0]
    width, schedule = word_sums.shape[1], schedule_of(work, bounds)
    x = Rows(empty(work, (size, width), np.uint8), empty(work, size, np.float32))
    sums, keys = empty(work, (1, width), np.float32), empty(work, size, np.int64)
    for row in range(size):
        keys[row] = mix(features.words[bounds[0] + row], features.tags[bounds[0] + row])
    which, firsts = number_keys(work, keys)  # two thirds of the words repeat an earlier one
    for row in firsts:
        word, tag = features.words[bounds[0] + row], features.tags[bounds[0] + row]
        for unit in range(0, width, LANES):
            both = load(word_sums, word, unit) + load(tag_sums, tag, unit)
            store(sums, 0, unit, both * network.embedding.scale)
        set_row(x, row, sums, 0)
    inputs = Inputs(x, which, firsts)
    for layer in network.encoder:
        inputs = each_its_own(work, encode(work, layer, inputs, schedule))
    return inputs.rows


@helper
def _decode(
    work: Workspace,
    network: Network,
    rules: Array,
    task: Task,
    chunk: _Chunk,
    trees: Trees,
) -> None:
    """Take a few sentences at a time through projection, search and labelling."""
    sentences, features, states = chunk
    bounds, hidden, longest = task.bounds, network.scorers.pairs.shape[1], 0
    for sentence in sentences:
        longest = max(longest, bounds[sentence + 1] - bounds[sentence])
    room, beam = max(longest + 1, FEWEST_ROWS), new_beam(work, task.beam, longest, CUTOFF)
    arc = empty(work, (1, hidden), np.float32)
    # These have a row for each word, and one before each sentence for its root.
    rows, inflection = empty(work, room, np.int64), empty(work, room, np.int64)
    roles = empty(work, (room, N_ROLES * hidden), np.float32)
    # These have a row for each word.
    nodes, is_leaf = empty(work, room, NODE), empty(work, room, np.bool_)
    arcs = Rows(empty(work, (room, hidden), np.uint8), empty(work, room, np.float32))
    scores = empty(work, (room, network.labeller.affine.shape[1]), np.float32)
    predictors, children = empty(work, (room, LANES), np.float32), empty(work, room, np.int64)

    first, origin = sentences.start, bounds[sentences.start]
    while first < sentences.stop:
        last, count, shift = first, 0, bounds[first]
        while last < sentences.stop and count + bounds[last + 1] - bounds[last] < room:
            rows[count], inflection[count], count = len(states.values) - 1, 0, count + 1
            for word in range(bounds[last], bounds[last + 1]):
                facts, node = features.facts[features.tags[word]], nodes[word - shift]
                rows[count], inflection[count], count = word - origin, facts.inflection, count + 1
                node.relation = task.given[word].relation if len(task.given) else -1
                node.is_given, node.upos = node.relation >= 0, facts.upos
                is_leaf[word - shift] = task.has_leaves and facts.upos == PUNCT
            last += 1
        multiply(states, rows[:count], network.projection, roles)

        for sentence in range(first, last):
            start, end = bounds[sentence], bounds[sentence + 1]
            done, heads = start - shift, trees.heads[start:end]
            root = done + sentence - first
            projected = Projected(roles[root : root + 1 + len(heads)], inflection[root:])
            constraints = Constraints(is_leaf[done:], task.given[start:end])
            state, score = find_heads(
                network.scorers, network.system, projected, constraints, beam, heads
            )
            trees.scores[sentence] = score
            if task.detail >= CONFIDENCE:
                note_moves(beam.states, state, len(heads), predictors[done:])
                note_arcs(projected, heads, score, children, predictors[done:])
            for word in range(len(heads)):
                _describe_arc(network.scorers, projected, word + 1, heads[word], arc)
                set_row(arcs, done + word, arc, 0)
                rows[done + word], nodes[done + word].parent = done + word, heads[word] - 1
        n_words = bounds[last] - shift
        multiply(arcs, rows[:n_words], network.labeller, scores)

        for sentence in range(first, last):
            done, end = bounds[sentence] - shift, bounds[sentence + 1] - shift
            choose_relations(rules, scores[done:], nodes[done:end])
        for word in range(n_words):
            trees.relations[shift + word] = nodes[word].relation
        for word in range(n_words if task.detail >= CONFIDENCE else 0):
            if nodes[word].relation < len(rules) - 1:
                note_relation(scores, word, nodes[word].relation, predictors)
            trees.confidence[shift + word] = confidence(network.calibration, predictors, word)
            if task.detail == PREDICTORS:
                store(trees.predictors, shift + word, 0, load(predictors, word, 0))
        first = last


@helper
def _describe_arc(
    scorers: Scorers, sentence: Projected, dependent: int, head: int, out: Floats
) -> None:
    """Write the labeller's input to out[0]."""
    (roles, inflection), pairs, hidden = sentence, scorers.pairs, scorers.pairs.shape[1]
    distance, agreement = pair_rows(inflection, HEAD_DEPENDENT, head, dependent)
    for unit in range(0, hidden, LANES):
        x = load(roles, dependent, AS_DEPENDENT * hidden + unit)
        x += load(roles, head, AS_HEAD * hidden + unit)
        x += load(pairs, distance, unit) + load(pairs, agreement, unit)
        store(out, 0, unit, maximum(x, 0))
