"""Train a teacher on treebanks of one language or many, from nothing or from another teacher."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from udlite.document.table import Table
from udlite.files import replacing
from udlite.grammar.rules import Grammar
from udlite.kernels.arrays import Ints
from udlite.nn.optimizer import share_of_rate
from udlite.teacher.devices import DEVICE
from udlite.teacher.encoder import similar_sizes
from udlite.teacher.model import Labels, Names, Sizes, Teacher, relation_parts, tag_parts
from udlite.teacher.network import Inputs, Network, pad, sentences_of, tensor
from udlite.teacher.vectors import VectorStore

NO_TARGET = -1
DECAY, LONGEST_GRADIENT = 0.05, 5.0
SAMPLE = 500  # sentences, from which the vectors' mean and deviation are taken


class Source(NamedTuple):
    """A treebank. The first of a language sets its conventions."""

    language: str
    name: str
    table: Table


class Course(NamedTuple):
    epochs: int
    rate: float
    dropout: float
    batch: int  # words


class Example(NamedTuple):
    """One sentence. Its targets count from 0, or are NO_TARGET."""

    language: str
    sources: Ints  # the rows of its language and its treebank
    forms: list[str]
    spelling: Ints
    tags: Ints
    heads: Ints
    relations: Ints


def train_teacher(
    sources: Sequence[Source],
    vectors: VectorStore,
    base: Teacher | None,
    course: Course,
    seed: int,
    report: Callable[[float], None],
    checkpoint: Path | None = None,
) -> Teacher:
    """`vectors` holds every sentence. Training goes on from `checkpoint`, if there is one."""
    torch.manual_seed(seed)
    languages = labels_of(sources, base)
    sizes = base.sizes if base else Sizes(vectors.encoder.width)
    network = Network(sizes, _names(sources, languages, base), course.dropout).to(DEVICE)
    examples = [e for source in sources for e in _examples(source, languages, network)]
    if base:
        network.take_weights(base)
    else:
        sample = np.vstack([vectors[e.forms] for e in examples[:: len(examples) // SAMPLE + 1]])
        network.mean[:] = tensor(sample.mean(0, np.float32))
        network.deviation[:] = tensor(sample.std(0, np.float32) + 1e-3)
    parts = {language: network.parts_of(labels) for language, labels in languages.items()}
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=DECAY, fused=True
    )
    done = 0
    if checkpoint and checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    lengths = np.array([len(example.forms) for example in examples])
    for epoch in range(done, course.epochs):
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(rng.integers(1 << 62))
        order = rng.permutation(len(examples))
        batches = list(similar_sizes(lengths[order], course.batch))
        for step, number in enumerate(rng.permutation(len(batches)), 1):
            progress = (epoch + (step - 0.5) / len(batches)) / course.epochs
            optimizer.param_groups[0]["lr"] = course.rate * share_of_rate(progress)
            batch = [examples[index] for index in order[batches[number]]]
            (_loss(network, batch, vectors, parts) / course.batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT)
            optimizer.step()
            optimizer.zero_grad()
            report(progress)
        if checkpoint:
            with replacing(checkpoint) as file:
                torch.save((epoch + 1, network.state_dict(), optimizer.state_dict()), file)
    return Teacher(vectors.encoder.name, sizes, network.names, languages, network.export())


def _loss(
    network: Network,
    batch: list[Example],
    vectors: VectorStore,
    parts: dict[str, tuple[Tensor, Tensor]],
) -> Tensor:
    """The summed cross-entropy of heads, tags and relations."""
    batch.sort(key=lambda example: example.language)
    languages, sources, forms, spelling, *targets = zip(*batch, strict=True)
    tags, heads, relations = (pad(column, NO_TARGET) for column in targets)
    inputs = Inputs.of([vectors[sentence] for sentence in forms], spelling, np.array(sources))
    states = network(inputs)
    loss = _entropy(network.score_heads(states, inputs.is_word), heads)
    codes, counts = np.unique(languages, return_counts=True)
    scores = network.tag_parts(states.tag), network.score_relation_parts(states, heads.clamp(min=0))
    for kind, labels in enumerate((tags, relations)):
        shares = scores[kind].split(counts.tolist()), labels.split(counts.tolist())
        for language, own_scores, own_labels in zip(codes, *shares, strict=True):
            loss = loss + _entropy(own_scores @ parts[language][kind], own_labels)
    return loss


def _entropy(scores: Tensor, targets: Tensor) -> Tensor:
    flat = scores.flatten(0, 1), targets.flatten()
    return cross_entropy(*flat, ignore_index=NO_TARGET, reduction="sum")


def _tags(table: Table) -> list[str]:
    return list(map("{} {}".format, table.upos.tolist(), table.feats.tolist()))


def _extended(known: Iterable[str], new: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*known, *sorted(set(new))]))


def labels_of(sources: Sequence[Source], base: Teacher | None) -> dict[str, Labels]:
    """Each language keeps the labels that the base knows for it."""
    languages = {}
    for language in dict.fromkeys(source.language for source in sources):
        own = [source for source in sources if source.language == language]
        known = base.languages.get(language) if base else None
        tags, relations = (known.tags, known.relations) if known else (["X _"], ["dep"])
        for source in own:
            tags = _extended(tags, (tag for tag in _tags(source.table) if tag[:2] != "_ "))
            relations = _extended(relations, set(source.table.deprel.tolist()) - {"_", "root"})
        languages[language] = Labels(own[0].name, tags, Grammar.of(relations, own[0].table))
    return languages


def _names(sources: Sequence[Source], languages: dict[str, Labels], base: Teacher | None) -> Names:
    """The base's names keep their rows."""
    known = base.names if base else Names([], [], [])
    tags = (tag for labels in languages.values() for tag in labels.tags)
    relations = (relation for labels in languages.values() for relation in labels.relations)
    return Names(
        _extended(known.sources, [*languages, *(source.name for source in sources)]),
        _extended(known.tag_parts, (part for tag in tags for part in tag_parts(tag))),
        _extended(known.relation_parts, (p for name in relations for p in relation_parts(name))),
    )


def _examples(source: Source, languages: dict[str, Labels], network: Network) -> list[Example]:
    def numbers(cells: list[str], labels: list[str]) -> Ints:
        places = {label: place for place, label in enumerate(labels)}
        return np.array([places.get(cell, NO_TARGET) for cell in cells])

    table, labels = source.table, languages[source.language]
    heads = np.where(table.head == 0, table.ids(), table.head.clip(0)) - 1
    relations = np.where(
        table.head > 0, numbers(table.deprel.tolist(), labels.relations), NO_TARGET
    )
    columns = (
        network.spelling_rows(table.form),
        numbers(_tags(table), labels.tags),
        heads,
        relations,
    )
    rows = np.array([network.names.sources.index(name) for name in source[:2]])
    cells = (np.split(column, table.bounds[1:-1]) for column in columns)
    return [
        Example(source.language, rows, *sentence)
        for sentence in zip(sentences_of(table), *cells, strict=True)
    ]
