"""A BiLSTM over the encoder's vectors, with biaffine arcs (Dozat and Manning, 2017)."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu
from torch.nn.utils.rnn import pad_sequence

from udlite.document.table import Table
from udlite.errors import ModelError
from udlite.kernels.arrays import Array, Ints
from udlite.teacher.devices import DEVICE, mixed_precision
from udlite.teacher.model import Labels, Matrix, Names, Sizes, Teacher, relation_parts, tag_parts
from udlite.text.hashing import ABSENT
from udlite.text.spelling import SHAPE, SUFFIX, spell
from udlite.text.strings import Strings

SPELLING_KEYS = [SHAPE, SUFFIX, SUFFIX + 1, SUFFIX + 2, SUFFIX + 3]
DISTANCES = [1, 2, 3, 4, 5, 7, 10, 15, 24]  # where each bucket starts, on either side
# Sometimes a sentence's treebank is hidden, so that a new one starts from something sensible.
INPUT_DROPOUT, SPELLING_DROPOUT, SOURCE_DROPOUT = 0.15, 0.25, 0.1


class Inputs(NamedTuple):
    """Padded sentences."""

    vectors: Tensor  # (sentences, words, Sizes.encoder)
    spelling: Tensor  # (sentences, words, len(SPELLING_KEYS)); row 0 is for no key
    sources: Tensor  # (sentences, 2): the rows of language and treebank
    is_word: Tensor  # (sentences, words)

    @staticmethod
    def of(vectors: Sequence[Array], spelling: Sequence[Ints], sources: Ints) -> "Inputs":
        is_word = [np.ones(len(rows), np.bool_) for rows in spelling]
        return Inputs(pad(vectors).float(), pad(spelling), tensor(sources), pad(is_word))


class States(NamedTuple):
    """Each word in each of its roles: (sentences, words, the role's width)."""

    arc_dependent: Tensor
    arc_head: Tensor
    relation_dependent: Tensor
    relation_head: Tensor
    tag: Tensor


class Network(nn.Module):
    """A root is its own head. A label's score is the sum of its parts', in any language."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, sizes: Sizes, names: Names, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes, self.names, self.dropout = sizes, names, dropout
        self.register_buffer("mean", torch.zeros(sizes.encoder))
        self.register_buffer("deviation", torch.ones(sizes.encoder))
        self.projection = nn.Linear(sizes.encoder, sizes.projection)
        self.spelling = nn.Embedding(sizes.spelling_rows, sizes.spelling, padding_idx=0)
        width = sizes.projection + sizes.spelling
        self.sources = nn.Embedding(len(names.sources), width)
        self.layers = nn.ModuleList(
            BiLSTM(2 * sizes.lstm if depth else width, sizes.lstm)
            for depth in range(sizes.lstm_layers)
        )
        self.role_widths = [sizes.arc, sizes.arc, sizes.relation, sizes.relation, sizes.tag]
        self.roles = nn.Linear(2 * sizes.lstm + width, sum(self.role_widths))
        self.arc = nn.Linear(sizes.arc, sizes.arc + 2 * len(DISTANCES) + 1)
        self.pair = nn.Linear(3 * sizes.relation, 2 * sizes.relation)
        self.distances = nn.Embedding(2 * len(DISTANCES) + 1, 2 * sizes.relation)
        self.relation_parts = nn.Linear(2 * sizes.relation, len(names.relation_parts))
        self.tag_parts = nn.Linear(sizes.tag, len(names.tag_parts))
        for layer in self.spelling, self.sources, self.distances, self.arc:
            nn.init.zeros_(layer.weight)
        for output in self.relation_parts, self.tag_parts:
            nn.init.zeros_(output.weight)

    def forward(self, inputs: Inputs) -> States:
        x = self._drop((inputs.vectors - self.mean) / self.deviation, INPUT_DROPOUT)
        spelling = self.spelling(inputs.spelling * self._kept(inputs.spelling, SPELLING_DROPOUT))
        sources = self.sources(inputs.sources)
        sources = sources * self._kept(inputs.sources, SOURCE_DROPOUT)[..., None]
        with mixed_precision():
            x = torch.cat((self.projection(x), spelling.sum(2)), 2) + sources.sum(1, keepdim=True)
            states = x
            for layer in self.layers:
                states = layer(self._drop(states, self.dropout), inputs.is_word)
            roles = self.roles(self._drop(torch.cat((states, x), 2), self.dropout)).float()
        return States(*self._drop(leaky_relu(roles, 0.1), self.dropout).split(self.role_widths, 2))

    def score_heads(self, states: States, is_word: Tensor) -> Tensor:
        """(sentences, dependents, heads)"""
        queries, by_distance = self.arc(states.arc_dependent).tensor_split([self.sizes.arc], 2)
        places = torch.arange(is_word.shape[1], device=DEVICE)
        buckets = _bucket(places - places[:, None]).expand(len(is_word), -1, -1)
        scores = queries @ states.arc_head.mT + by_distance.gather(2, buckets)
        return scores.masked_fill(~is_word[:, None], -torch.inf)

    def score_relation_parts(self, states: States, heads: Tensor) -> Tensor:
        dependent = states.relation_dependent
        head = states.relation_head.take_along_dim(heads[..., None], 1)
        distances = self.distances(_bucket(heads - torch.arange(heads.shape[1], device=DEVICE)))
        hidden = self.pair(torch.cat((dependent, head, dependent * head), 2)) + distances
        return self.relation_parts(leaky_relu(hidden, 0.1))

    def spelling_rows(self, forms: Strings) -> Ints:
        spelling = spell(forms)
        keys = spelling.keys[:, SPELLING_KEYS]
        return np.where(keys == ABSENT, 0, 1 + keys % (self.sizes.spelling_rows - 1))[
            spelling.types
        ]

    def parts_of(self, labels: Labels) -> tuple[Tensor, Tensor]:
        """Matrices that turn the scores of parts into those of a language's tags and relations."""
        return (
            _membership(labels.tags, tag_parts, self.names.tag_parts),
            _membership(labels.relations, relation_parts, self.names.relation_parts),
        )

    def export(self) -> dict[str, Matrix]:
        return {name: Matrix.of(value.cpu().numpy()) for name, value in self.state_dict().items()}

    @torch.no_grad()
    def take_weights(self, teacher: Teacher) -> None:
        """Rows for names that the teacher lacks stay as they are."""
        try:
            for name, value in self.state_dict().items():
                weights = torch.from_numpy(teacher.weights[name].expand())
                value[: len(weights)] = weights.view(len(weights), *value.shape[1:])
        except (KeyError, RuntimeError):
            raise ModelError("the teacher's weights do not fit its network") from None

    def _drop(self, x: Tensor, rate: float) -> Tensor:
        """Dropout with one mask for all the words of a sentence."""
        return x * dropout(torch.ones_like(x[:, :1]), rate) if self.training else x

    def _kept(self, rows: Tensor, rate: float) -> Tensor:
        return torch.rand(rows.shape, device=DEVICE) >= rate * self.training


class BiLSTM(nn.Module):
    """Two passes over padded sentences, which is much quicker on a CPU than packing them."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(inputs, width, batch_first=True) for _ in range(2))

    def forward(self, x: Tensor, is_word: Tensor) -> Tensor:
        places = torch.arange(x.shape[1], device=DEVICE)
        mirrored = torch.where(is_word, is_word.sum(1, keepdim=True) - 1 - places, places)
        sentences = torch.arange(len(x), device=DEVICE)[:, None]
        backwards = self.back(x[sentences, mirrored])[0][sentences, mirrored]
        return torch.cat((self.ahead(x)[0], backwards), 2)


def sentences_of(table: Table) -> list[list[str]]:
    forms = table.form.tolist()
    return [forms[start:end] for start, end in pairwise(table.bounds.tolist())]


def tensor(array: Array) -> Tensor:
    return torch.tensor(array, device=DEVICE)


def pad(arrays: Sequence[Array], filler: int = 0) -> Tensor:
    return pad_sequence([torch.tensor(a) for a in arrays], True, filler).to(DEVICE)


def _bucket(offsets: Tensor) -> Tensor:
    sizes = torch.bucketize(offsets.abs(), torch.tensor(DISTANCES, device=DEVICE), right=True)
    return len(DISTANCES) + offsets.sign() * sizes


def _membership(labels: list[str], split: Callable[[str], list[str]], parts: list[str]) -> Tensor:
    rows = {part: row for row, part in enumerate(parts)}
    matrix = np.zeros((len(parts), len(labels)), np.float32)
    for column, label in enumerate(labels):
        matrix[[rows[part] for part in split(label)], column] = 1
    return tensor(matrix)
