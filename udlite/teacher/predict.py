"""Tag and parse with a teacher."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from udlite.document.table import Table
from udlite.document.trees import refuse_words
from udlite.errors import LimitError
from udlite.grammar.given import ANY_BUT_ROOT
from udlite.grammar.relations import NODE, choose_relations
from udlite.grammar.tags import TagMatcher
from udlite.grammar.upos import PUNCT, upos_codes
from udlite.kernels.arrays import Array, Floats, Ints, ranges, records
from udlite.limits import MAX_TEACHER_WORDS
from udlite.nn.dense import padded
from udlite.teacher.devices import DEVICE
from udlite.teacher.encoder import load_encoder, similar_sizes
from udlite.teacher.model import Teacher
from udlite.teacher.network import Inputs, Network, States, pad, sentences_of, tensor
from udlite.teacher.spanning import best_tree
from udlite.text.strings import Strings

BATCH, GROUP = 1000, 500  # words for the network; sentences whose vectors are held at once
LOWEST = -30.0  # log-probability
BREACH = 100.0  # the cost of hanging a word on punctuation


class Prediction(NamedTuple):
    upos: Strings
    feats: Strings
    heads: Ints
    deprel: Strings
    confidence: Floats
    scores: Floats  # (sentences,) log-probabilities


class Predictor:
    """For a teacher of one language."""

    def __init__(self, teacher: Teacher) -> None:
        [(language, self._labels)] = teacher.languages.items()
        self._encoder = load_encoder(teacher.encoder)
        self._encoder.require_width(teacher.sizes.encoder)
        self._network = Network(teacher.sizes, teacher.names).to(DEVICE).eval()
        self._network.take_weights(teacher)
        self._tag_parts, self._relation_parts = self._network.parts_of(self._labels)
        self._sources = [teacher.names.sources.index(n) for n in (language, self._labels.treebank)]
        tags = [tag.split() for tag in self._labels.tags]
        self._matcher = TagMatcher([(upos, "_", feats) for upos, feats in tags])
        self._upos, self._feats = map(Strings.of, zip(*tags, strict=True))
        self._codes = upos_codes(self._upos, self._feats)
        self._relations = Strings.of(self._labels.grammar.relations)
        self._has_leaves = self._labels.grammar.has_leaves

    @property
    def relations(self) -> list[str]:
        return self._labels.grammar.relations

    @torch.inference_mode()
    def predict(self, table: Table, given: Array) -> Prediction:
        """The table's UPOS, FEATS and DEPREL constrain the tags, and `given` the trees."""
        is_past = table.ids() > MAX_TEACHER_WORDS
        cause = f"a strong model takes sentences of at most {MAX_TEACHER_WORDS:,} words"
        refuse_words(table, is_past, "the input", cause, LimitError)
        sentences, lengths = sentences_of(table), table.lengths
        spelling = np.split(self._network.spelling_rows(table.form), table.bounds[1:-1])
        kinds, masks = self._tag_masks(table)
        tags, heads, relations = np.empty((3, table.n_words), np.int64)
        chances = np.empty(table.n_words, np.float32)
        for first in range(0, len(sentences), GROUP):
            vectors = self._encoder.encode(sentences[first : first + GROUP])
            for batch in similar_sizes(lengths[first : first + GROUP], BATCH):
                own = first + np.array(batch)
                sources = np.array([self._sources] * len(batch))
                inputs = Inputs.of([vectors[n] for n in batch], [spelling[n] for n in own], sources)
                states, words = self._network(inputs), ranges(table.bounds[own], lengths[own])
                scores = self._network.tag_parts(states.tag[inputs.is_word]) @ self._tag_parts
                scores = scores.masked_fill(~tensor(masks[kinds[words]]), -torch.inf)
                tags[words] = scores.argmax(1).cpu().numpy()
                nodes = records(NODE, upos=self._codes[tags[words]], relation=-1)
                limits = given[words] if len(given) else given
                chances[words] = self._attach(states, inputs.is_word, nodes, limits)
                heads[words], relations[words] = nodes["parent"] + 1, nodes["relation"]
        totals = np.add.reduceat(chances, table.bounds[:-1]) if len(sentences) else chances
        columns = self._upos.take(tags), self._feats.take(tags), heads
        return Prediction(*columns, self._relations.take(relations), np.exp(chances), totals)

    def _tag_masks(self, table: Table) -> tuple[Ints, Array]:
        numbers: dict[tuple[str, ...], int] = {}
        cells = zip(table.upos.tolist(), table.feats.tolist(), table.deprel.tolist(), strict=True)
        kinds = np.array([numbers.setdefault(given, len(numbers)) for given in cells], np.int64)
        return kinds, np.array(
            [self._matcher.nearest((upos, "_", *rest)) for upos, *rest in numbers]
        )

    def _attach(self, states: States, is_word: Tensor, nodes: Array, given: Array) -> Floats:
        """Fill in a batch's nodes, and return the log-probability of each one's head."""
        ends = is_word.sum(1).cumsum(0).tolist()
        sentences = [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]
        log_chances = self._network.score_heads(states, is_word).log_softmax(2).clamp(min=LOWEST)
        heads, chances = [], []
        for words, square in zip(sentences, log_chances.cpu().numpy(), strict=True):
            places = np.arange(words.stop - words.start)
            square = square[: len(places), : len(places)]
            is_leaf = (nodes["upos"][words] == PUNCT) & self._has_leaves
            parents = best_tree(_constrained(square, is_leaf, given[words])) - 1
            nodes["parent"][words] = parents
            heads.append(np.where(parents < 0, places, parents))
            chances.append(square[places, heads[-1]])

        parts = self._network.score_relation_parts(states, pad(heads))[is_word]
        own = (parts @ self._relation_parts).cpu().numpy()
        scores = np.full((len(own), padded(own.shape[1])), -np.inf, np.float32)
        scores[:, : own.shape[1]] = own
        if len(given):
            nodes["relation"], nodes["is_given"] = given["relation"], given["relation"] >= 0
        for words in sentences:
            choose_relations(self._labels.grammar.rules, scores[words], nodes[words])
        return np.concatenate(chances)


def _constrained(scores: Floats, is_leaf: Array, given: Array) -> Array:
    """Scores under which the best tree keeps all that is given."""
    costs = np.outer(~is_leaf, is_leaf) * BREACH - scores
    if len(given):
        places, heads = np.arange(len(scores)), given["head"]
        wanted = np.where(heads > 0, heads - 1, places)[:, None] == places
        is_barred = np.where(
            heads[:, None] >= 0, ~wanted, wanted & (heads[:, None] == ANY_BUT_ROOT)
        )
        costs += is_barred * len(scores) * (BREACH - LOWEST)
    return -costs
