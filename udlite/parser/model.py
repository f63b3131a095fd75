"""The parser: encoder, search, labels."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.errors import require
from udlite.kernels.arrays import Floats, Ints, aligned, chunks, longest
from udlite.kernels.jit import kernel
from udlite.nn.dense import Dense
from udlite.nn.embedding import Embedding
from udlite.nn.gru import BiGRU, plan
from udlite.parser.features import describe
from udlite.parser.scorers import HIDDEN, N_ROLES, Scorers, with_roots
from udlite.parser.search import Trees, Workspace, search
from udlite.parser.transitions import SYSTEMS
from udlite.text.hashing import distinct, mix_arrays
from udlite.text.spelling import Spelling
from udlite.text.strings import Strings

CHUNK = 2048  # words at a time, to stay in the cache


class Parser(NamedTuple):
    system: str
    embedding: Embedding
    encoder: list[BiGRU]
    projection: Dense
    scorers: Scorers
    labeller: Dense
    relations: Strings  # those of the labeller, then `root`
    calibration: Floats  # (3,): turns `Trees.evidence` into log-odds

    def parse(self, table: Table, spelling: Spelling, beam: int) -> tuple[Table, Trees]:
        """Replace HEAD and DEPREL."""
        features, n_words = describe(table, spelling), table.n_words
        words, tags = map(self.embedding.sums, (features.word_keys, features.tag_keys))
        heads, labels = np.empty((2, n_words), np.int64)
        evidence, scores = (
            np.empty((n_words, 2), np.float32),
            np.empty(table.n_sentences, np.float32),
        )
        work = Workspace.empty(
            n_words + table.n_sentences, longest(table.bounds), beam, self.projection
        )
        root, done = self.relations.size - 1, 0
        for chunk, bounds in chunks(table.bounds, CHUNK):
            own_words, own_tags, schedule = (
                features.words[chunk],
                features.tags[chunk],
                plan(bounds),
            )
            kinds, firsts = distinct(mix_arrays(own_words, own_tags))
            x = self.embedding.add(words, own_words[firsts], tags, own_tags[firsts])
            x = self.encoder[0](x, schedule, kinds)
            for layer in self.encoder[1:]:
                x = layer(x, schedule)
            arcs = aligned((bounds[-1], HIDDEN), np.int16)
            rows = with_roots(bounds)
            inflection = features.inflection[chunk].take(rows, mode="clip") * (rows < bounds[-1])
            own, system = Trees(heads[chunk], evidence[chunk], scores[done:]), SYSTEMS[self.system]
            search(
                self.scorers, system, self.projection, x, rows, inflection, bounds, work, own, arcs
            )
            _label(self.labeller(arcs), heads[chunk], root, labels[chunk])
            done += len(bounds) - 1
        odds = (clues(evidence) * self.calibration).sum(1)
        table = table._replace(
            head=heads, deprel=self.relations.take(labels), confidence=0.5 + 0.5 * np.tanh(odds / 2)
        )
        return table, Trees(heads, evidence, scores)

    def check(self) -> None:
        require(self.system in SYSTEMS and self.encoder and self.calibration.shape == (3,))
        self.embedding.check()
        self.scorers.check()
        width = self.embedding.width
        for layer in self.encoder:
            layer.check(width)
            width = layer.width
        self.projection.check(width, N_ROLES * HIDDEN)
        require(self.relations.size > 1)
        self.relations.check(self.relations.size)
        self.labeller.check(HIDDEN, self.relations.size - 1)


@kernel
def _label(scores: Floats, heads: Ints, root: int, labels: Ints) -> None:
    """The best of the first `root` relations, and for a root `root` itself."""
    for word in range(len(heads)):
        label, best = 0, scores[word, 0]
        for other in range(1, root):
            label = other if scores[word, other] > best else label
            best = max(best, scores[word, other])
        labels[word] = label if heads[word] else root


def clues(evidence: Floats) -> Floats:
    """What confidence is a linear function of: the logs of both scorers' doubts, and a constant."""
    out = np.ones((len(evidence), 3), np.float32)
    out[:, :2] = np.log(0.003 - np.minimum(evidence, 0))
    return out
