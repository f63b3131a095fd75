"""Train the tokenizer on the text that a treebank's spacing marks describe, and on raw text."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Array, Ints, bounds_of, chunks
from udlite.nn.layers import Linear, Lookup, Recurrent, choose_features, make_schedule
from udlite.nn.optimizer import Optimizer
from udlite.text.spelling import SHAPE, SUFFIX
from udlite.text.unicode import UNICODE
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.network import N_CONTEXT_KEYS, WITH_LEFT, Network, context_keys
from udlite.tokenizer.pieces import cut_pieces
from udlite.tokenizer.rules import N_LABELS, Conventions
from udlite.training.settings import Settings, scaled_epochs
from udlite.training.tokenizer.conventions import (
    Learnt,
    Sources,
    cuts_scripts,
    learn_conventions,
    with_compounds,
)
from udlite.training.tokenizer.paragraphs import Writer
from udlite.training.tokenizer.samples import NO_TAG, Sample, gold_samples, read_pieces
from udlite.training.tokenizer.unlabelled import raw_samples
from udlite.training.variants import Variants

BATCH = 600  # pieces
DECAY, WORD_DROPOUT, UPOS_LOSS = 0.05, 0.1, 0.1
SHUFFLED = 0.3  # of epochs
KEPT_PARAGRAPHS = 0.7  # the treebank's other paragraphs, headings among them, run on into the next
MEAN_PARAGRAPH, LONGEST_PARAGRAPH = 10, 2000  # sentences; bytes, unless one sentence has more
RAW_SHARE, LEAST_RAW = 0.7, 150_000  # in each epoch: of the treebank's bytes; bytes
SPARE_FEATURES, PRUNING_TIME = 4, 0.6  # it begins with so many times the features that it keeps
UNSPACED_FEATURES = 4  # times as many, where the network must know the words
EMBEDDING_STEPS = 1.8
GOING_ON_RATE, GOING_ON_EPOCHS = 0.1, 3


class Epoch(NamedTuple):
    """Paragraph i has the pieces bounds[i]:bounds[i + 1]."""

    bounds: Ints
    keys: Ints
    labels: Array
    tags: Array


class _Examples:
    def __init__(
        self,
        gold: Table,
        sources: Sources,
        base: Tokenizer | None,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self.variants, self.settings, self.rng = Variants.of(gold), settings, rng
        self.gold, self.is_spaced = gold_samples(self.variants.table)
        self.plain = self.gold[: gold.n_sentences]
        self.writer = Writer(int(rng.integers(1 << 62)), self.plain)
        self.learnt: Learnt = learn_conventions(gold, self.plain, sources, base)
        self.raw = raw_samples(
            sources.units, self.plain, self.learnt.conventions, self.learnt.starters
        )
        self.sizes = np.array([len(sample.text) for sample in self.plain])
        self.opens = np.array(["# newpar" in c or "# newdoc" in c for c in gold.comments.tolist()])
        self.spaced_share = float(self.is_spaced.mean())

    def epoch(self) -> Epoch:
        paragraphs = [*self._gold_paragraphs(), *self._raw_paragraphs()]
        order = self.rng.permutation(len(paragraphs)).tolist()
        return describe([paragraphs[n] for n in order], self.learnt.conventions)

    def _gold_paragraphs(self) -> Iterator[Sample]:
        """All the sentences, in paragraphs of random extent."""
        rng, count = self.rng, len(self.sizes)
        order, starts = np.arange(count), rng.random(count) < 1 / MEAN_PARAGRAPH
        if rng.random() < SHUFFLED:
            rng.shuffle(order)  # new neighbours make new sentence ends
        else:
            starts |= self.opens & (rng.random(count) < KEPT_PARAGRAPHS)
        starts |= np.diff(bounds_of(self.sizes[order])[:-1] // LONGEST_PARAGRAPH, prepend=-1) > 0
        # Sometimes there is a space also in languages that write none there.
        is_spaced = self.is_spaced[:count] | (rng.random(count) < 0.2)
        firsts = starts.nonzero()[0].tolist()
        cases = self.variants.draw(len(firsts), rng, self.settings).tolist()
        for case, (first, stop) in zip(cases, pairwise([*firsts, count]), strict=True):
            own = order[first:stop]
            sentences = [self.gold[n] for n in self.variants.rows[own, case].tolist()]
            yield self.writer.paragraph(sentences, is_spaced[own].tolist())

    def _raw_paragraphs(self) -> Iterator[Sample]:
        """Some random units. One that has no closing mark ends its paragraph."""
        room, sentences, size = max(RAW_SHARE * self.sizes.sum(), LEAST_RAW), [], 0
        for n in self.rng.permutation(len(self.raw)).tolist():
            sentences.append(self.raw[n])
            size += len(self.raw[n].text)
            is_open = self.raw[n].text[-4:].decode(errors="ignore")[-1:].isalnum()
            if is_open or size > LONGEST_PARAGRAPH or self.rng.random() < 1 / MEAN_PARAGRAPH:
                are_spaced = self.rng.random(len(sentences)) < 0.2 + self.spaced_share
                yield self._recased(self.writer.paragraph(sentences, are_spaced.tolist()))
                room, sentences, size = room - size, [], 0
                if room < 0:
                    return

    def _recased(self, paragraph: Sample) -> Sample:
        change = (str, str.upper, str.lower)[self.variants.draw(1, self.rng, self.settings)[0]]
        text = change(paragraph.text.decode()).encode()
        return paragraph._replace(text=text) if len(text) == len(paragraph.text) else paragraph


def describe(paragraphs: list[Sample], conventions: Conventions) -> Epoch:
    pieces = cut_pieces([sample.text.decode() for sample in paragraphs], conventions.cuts)
    reading = read_pieces(pieces, conventions, UNICODE)
    context = np.empty((len(pieces.rows), N_CONTEXT_KEYS), np.int64)
    context_keys(pieces.rows, reading, 0, context)
    own = reading.spelling.keys[:, conventions.features][reading.spelling.types]
    _, *columns = (
        np.frombuffer(b"".join(column), np.uint8) for column in zip(*paragraphs, strict=True)
    )
    labels, tags = (column[pieces.rows["end"] - 1].astype(np.int64) for column in columns)
    return Epoch(
        np.unique(pieces.bounds),
        np.hstack((own, context)),
        labels,
        np.where(tags == NO_TAG, -1, tags),
    )


def train_tokenizer(
    gold: Table,
    sources: Sources,
    base: Tokenizer | None,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Tokenizer:
    examples = _Examples(gold, sources, base, settings, rng)
    conventions, splitter, _ = examples.learnt
    most = settings.tokenizer_features * (
        UNSPACED_FEATURES if cuts_scripts(conventions.cuts) else 1
    )
    width = base.network.embedding.width if base else settings.tokenizer_width
    optimizer = Optimizer(rng, settings.tokenizer_rate * (GOING_ON_RATE if base else 1), DECAY)
    # The features to learn: the treebank's own, and those that are common in varied paragraphs.
    plain = describe(examples.plain, conventions).keys.ravel()
    varied = np.concatenate([examples.epoch().keys.ravel() for _ in range(2)])
    weights = np.repeat([0.5, 0.25], [len(plain), len(varied)])
    old = base.network.embedding if base else None
    keys, counts = choose_features(np.append(plain, varied), weights, most * SPARE_FEATURES, old)
    lookup = Lookup(optimizer, keys, counts, width, settings.tokenizer_rarity)
    gru, output = Recurrent(optimizer, width, width), Linear(optimizer, 2 * width, N_LABELS)
    tagger = Linear(optimizer, 2 * width, NO_TAG)
    epochs = scaled_epochs(settings.tokenizer_epochs, gold.n_words)
    if base:
        for layer, trained in zip((lookup, gru, output), base.network, strict=True):
            layer.take_over(trained)  # type: ignore[attr-defined]
        epochs = min(epochs, GOING_ON_EPOCHS)
    is_lexical = ~np.isin(conventions.features, (SHAPE, SUFFIX))
    is_lexical = np.append(is_lexical, np.arange(N_CONTEXT_KEYS) >= WITH_LEFT)

    for number in range(epochs):
        if number == int(PRUNING_TIME * epochs) and not base:
            lookup.prune(most)
        epoch = examples.epoch()
        rows = lookup.index.rows(epoch.keys)
        for chunk, bounds in chunks(epoch.bounds, min(BATCH, len(rows) // 20 + 1)):
            x = lookup.forward(
                rows[chunk], is_lexical & (rng.random((bounds[-1], 1)) < WORD_DROPOUT)
            )
            x_mask, mask = (
                optimizer.mask((len(x), n * width), settings.tokenizer_dropout) for n in (1, 2)
            )
            states = gru.forward(x * x_mask, make_schedule(bounds)) * mask
            d_states = output.confine(states, epoch.labels[chunk])
            # Knowing word classes helps to find words, and sentence ends that have no punctuation.
            d_states += tagger.classify(states, epoch.tags[chunk], 0 if base else UPOS_LOSS)
            lookup.backward(gru.backward(d_states * mask) * x_mask)
            progress = (number + chunk.stop / len(rows)) / epochs
            optimizer.step(progress)
            report(progress)
    network = Network(lookup.export(EMBEDDING_STEPS), gru.export(), output.export())
    return with_compounds(Tokenizer(conventions, network, splitter), gold, sources.lemmas)
