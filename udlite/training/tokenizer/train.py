"""Train the tokenizer on the text that a treebank's spacing marks describe."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from udlite.document.spacing import spacing
from udlite.document.table import Table
from udlite.kernels.arrays import Bools, Ints, bounds_of, chunks, ranges
from udlite.nn.gru import plan
from udlite.nn.layers import Linear, Lookup, Recurrent
from udlite.nn.optimizer import Optimizer
from udlite.text.hashing import distinct, hash_strings
from udlite.text.spelling import SHAPE, SUFFIX, spell
from udlite.text.strings import Strings, paste
from udlite.tokenizer.assemble import N_LABELS, SENTENCE, SPLIT, TOKEN
from udlite.tokenizer.model import N_CONTEXT_KEYS, OWN_KEYS, Tokenizer, context_keys
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.pieces import (
    CONTEXT,
    END,
    GAP,
    N_CUTS,
    NOTHING,
    PARAGRAPH,
    SPACE,
    START,
    cut_pieces,
)
from udlite.training.settings import Settings, scaled_epochs
from udlite.training.variants import Variants

BATCH = 600  # pieces
DECAY, WORD_DROPOUT, UPOS_LOSS, N_UPOS = 0.05, 0.1, 0.1, 32
SHUFFLED = 0.3  # of epochs
KEPT_PARAGRAPHS = 0.7  # the treebank's other paragraphs, headings among them, run on into the next
LEAST_CUT_SHARE = 0.02  # of a context's occurrences
MEAN_PARAGRAPH = 10  # sentences
LONGEST_PARAGRAPH = 400  # pieces, unless one sentence has more


class Examples:
    """The labelled pieces of every sentence; sentence i owns bounds[i]:bounds[i + 1]."""

    def __init__(self, table: Table) -> None:
        tokens = table.tokens()
        lasts = tokens.bounds.searchsorted(table.bounds[1:]) - 1
        miscs = tokens.misc.tolist()
        has_gap = {misc: spacing(misc)[2] != "" for misc in set(miscs)}
        spaced = np.array([has_gap[misc] for misc in miscs], np.int64)
        text = paste(tokens.form, Strings.of(["", " "]).take(spaced))
        texts = Strings.from_bounds(text.data, np.append(0, text.spans[lasts, 1])).tolist()
        ends = text.spans[:, 1] - spaced

        self.cuts = _learn_cuts(texts, ends)
        pieces = cut_pieces(texts, self.cuts)
        self.bounds, self.spelling = pieces.bounds, spell(pieces.strings)
        self.gaps = pieces.rows[:, GAP].clip(max=SPACE)
        token_of = ends.searchsorted(pieces.rows[:, END]).clip(max=len(ends) - 1)
        token_labels = TOKEN + SPLIT * (np.diff(tokens.bounds) > 1)
        token_labels[lasts] += SENTENCE - TOKEN
        self.labels = token_labels[token_of] * (ends[token_of] == pieces.rows[:, END])
        filled = np.diff(self.bounds) > 0
        self.gaps[self.bounds[1:][filled] - 1] = np.where(spaced[lasts], SPACE, NOTHING)[filled]
        self.upos = distinct(hash_strings(table.upos))[0][tokens.bounds[token_of]] % N_UPOS
        inner_spaces = ((self.labels == 0) & (self.gaps == SPACE)).sum()
        self.spaced_tokens = bool(inner_spaces > 0)

    def keys(self, pieces: Ints, gaps: Ints) -> Ints:
        keys, types = self.spelling.keys, self.spelling.types[pieces]
        return np.hstack((keys[:, OWN_KEYS][types], context_keys(keys, types, gaps)))


def train_tokenizer(
    variants: Variants,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Tokenizer:
    examples, n_sentences = Examples(variants.table), variants.n_sentences
    comments = variants.table.comments.take(np.arange(n_sentences)).tolist()
    opens = np.array(["# newpar" in lines or "# newdoc" in lines for lines in comments])
    paragraphs = partial(_paragraphs, examples, variants, opens, settings, rng)

    # The features to learn: the treebank's own, and those common in variants and at edges.
    n_pieces = examples.bounds[n_sentences]
    plain = examples.keys(np.arange(n_pieces), np.append(examples.gaps[: n_pieces - 1], PARAGRAPH))
    varied, counts = np.unique(examples.keys(*paragraphs()[:2]), return_counts=True)
    keys = np.append(plain, varied.repeat(counts * (~np.isin(varied, plain) & (counts > 1))))

    optimizer, width = Optimizer(rng, settings.tokenizer_rate, DECAY), settings.tokenizer_width
    lookup = Lookup(optimizer, keys, width, settings.tokenizer_features, settings.tokenizer_rarity)
    gru, output = Recurrent(optimizer, width, width), Linear(optimizer, 2 * width, N_LABELS)
    tagger = Linear(optimizer, 2 * width, N_UPOS)
    is_lexical = np.append(~np.isin(OWN_KEYS, (SHAPE, SUFFIX)), np.arange(N_CONTEXT_KEYS) > 0)

    epochs = scaled_epochs(settings.tokenizer_epochs, variants.n_words)
    for epoch in range(epochs):
        pieces, gaps, bounds = paragraphs()
        rows = lookup.index.rows(examples.keys(pieces, gaps))
        for chunk, chunk_bounds in chunks(bounds, min(BATCH, n_pieces // 20 + 1)):
            own = pieces[chunk]
            x = lookup.forward(rows[chunk], is_lexical & (rng.random((len(own), 1)) < WORD_DROPOUT))
            x_mask, mask = (
                optimizer.mask((len(x), n * width), settings.tokenizer_dropout) for n in (1, 2)
            )
            states = gru.forward(x * x_mask, plan(chunk_bounds)) * mask
            d_states = output.classify(states, examples.labels[own])
            # Knowing word classes helps to find words, and sentence ends that have no punctuation.
            d_states += tagger.classify(states, examples.upos[own], UPOS_LOSS)
            lookup.backward(gru.backward(d_states * mask) * x_mask)
            progress = (epoch + chunk.stop / len(pieces)) / epochs
            optimizer.step(progress)
            report(progress)
    layers = lookup.export(), gru.export(), output.export()
    return Tokenizer(
        examples.cuts, examples.spaced_tokens, *layers, _learn_splitter(variants.table)
    )


def _paragraphs(
    examples: Examples,
    variants: Variants,
    opens: Bools,
    settings: Settings,
    rng: np.random.Generator,
) -> tuple[Ints, Ints, Ints]:
    """One epoch as paragraphs of random extent: its pieces, their gaps, and the bounds."""
    n = variants.n_sentences
    order = np.arange(n)
    starts = rng.random(n) < 1 / MEAN_PARAGRAPH
    starts |= np.diff(examples.bounds[:n] // LONGEST_PARAGRAPH, prepend=-1) > 0
    if rng.random() < SHUFFLED:
        rng.shuffle(order)  # new neighbours make new sentence ends
    else:
        starts |= opens & (rng.random(n) < KEPT_PARAGRAPHS)
    firsts = starts.nonzero()[0]
    shuffled = rng.permutation(len(firsts))
    sizes = np.diff(firsts, append=n)[shuffled]
    sentences = order[ranges(firsts[shuffled], sizes)]
    sentences += variants.shifts(len(sizes), rng, settings).repeat(sizes)
    lengths = np.diff(examples.bounds)[sentences]
    pieces, ends = ranges(examples.bounds[sentences], lengths), bounds_of(lengths)
    gaps = examples.gaps[pieces]
    gaps[ends[1:][rng.random(n) < 0.2] - 1] = SPACE  # also in languages that write none there
    bounds = np.unique(ends[bounds_of(sizes)])
    gaps[bounds[1:] - 1] = PARAGRAPH
    return pieces, gaps, bounds


def _learn_cuts(texts: list[str], token_ends: Ints) -> Bools:
    """The contexts in which tokens end inside a run often enough to be worth a step."""
    rows = cut_pieces(texts, np.ones(N_CUTS, np.bool_)).rows
    inside = rows[:, CONTEXT] >= 0
    contexts, is_end = rows[inside, CONTEXT], np.isin(rows[inside, START], token_ends)
    ends = np.bincount(contexts[is_end], minlength=N_CUTS)
    return ends > LEAST_CUT_SHARE * np.bincount(contexts, minlength=N_CUTS)


def _learn_splitter(table: Table) -> Splitter:
    def views(forms: Strings) -> list[str]:
        spelling = spell(forms)
        views = spelling.views(lower=True)
        return [views[kind] for kind in spelling.types.tolist()]

    tokens = table.tokens()
    sizes = np.diff(tokens.bounds)
    split = (sizes > 1).nonzero()[0]
    words = views(table.form.take(ranges(tokens.bounds[split], sizes[split])))
    groups = (tuple(words[a:b]) for a, b in pairwise(bounds_of(sizes[split]).tolist()))
    return Splitter.learn(zip(views(tokens.form.take(split)), groups, strict=True))
