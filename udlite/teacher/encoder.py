"""Vectors for words in context, from the lower layers of a frozen, pretrained encoder."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from huggingface_hub import try_to_load_from_cache

from udlite.errors import ModelError
from udlite.kernels.arrays import Array
from udlite.teacher.devices import DEVICE, speed_up

DEPTH = 2 / 3  # of the encoder's layers; syntax is clearest there, and the rest cost time
BATCH_SUBWORDS = 768
MOST_SUBWORDS = 24  # of one word; a longer one keeps its two ends
WORD_START = "▁"  # SentencePiece's
logger = logging.getLogger("udlite")


class Window(NamedTuple):
    """Some words of a sentence that fit the encoder. Those outside `kept` are only context."""

    sentence: int
    words: list[list[int]]  # each word's subwords
    kept: slice


class Encoder:
    """A word is two vectors: its subwords' mean near the top, and its last one lower down."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._tokenizer, self._model = _load(name)
        self._subwords = lru_cache(100_000)(self._split)
        config = self._model.config
        self.width = 2 * config.hidden_size
        # RoBERTa's positions start at 2, and two more go to the marks at either end.
        self._room = config.max_position_embeddings - 4

    def require_width(self, width: int) -> None:
        if width != self.width:
            raise ModelError(f"{self.name} is not the encoder that this model was trained with")

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Array]:
        """(words, width) float16 for each sentence."""
        windows = [
            Window(number, words[start:stop], kept)
            for number, sentence in enumerate(sentences)
            for words in [[self._subwords(form) for form in sentence]]
            for start, stop, kept in cut_windows([len(word) for word in words], self._room)
        ]
        sizes = [sum(map(len, window.words)) + 2 for window in windows]
        vectors: dict[int, Array] = {}
        for batch in similar_sizes(sizes, BATCH_SUBWORDS):
            vectors.update(zip(batch, self._run([windows[i] for i in batch]), strict=True))
        parts: list[list[Array]] = [[] for _ in sentences]
        for number, window in enumerate(windows):
            parts[window.sentence].append(vectors[number][window.kept])
        return [np.concatenate(part) for part in parts]

    def _split(self, form: str) -> list[int]:
        backend = self._tokenizer.backend_tokenizer
        text = backend.normalizer.normalize_str(form) if backend.normalizer else form
        pieces = [piece for piece, _ in backend.pre_tokenizer.pre_tokenize_str(text)]
        if pieces and not _follows_space(form):
            pieces[0] = pieces[0].removeprefix(WORD_START)
        ids = [token.id for piece in pieces if piece for token in backend.model.tokenize(piece)]
        if len(ids) > MOST_SUBWORDS:
            ids = ids[: MOST_SUBWORDS // 2] + ids[-MOST_SUBWORDS // 2 :]
        return ids or [self._tokenizer.unk_token_id]

    @torch.inference_mode()
    def _run(self, windows: list[Window]) -> list[Array]:
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        rows = [[first, *(id for word in w.words for id in word), last] for w in windows]
        inputs = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(DEVICE)
        layers = self._model(**inputs, output_hidden_states=True).hidden_states
        depth = len(layers) - 1
        top = torch.stack(layers[max(depth - 2, 1) :]).float().mean(0)
        spelling = (top + layers[depth // 4] + layers[depth // 2]) / 3
        vectors = []
        for window, means, ends in zip(windows, top.cpu(), spelling.cpu(), strict=True):
            counts = np.array([len(word) for word in window.words])
            bounds = np.append(1, 1 + counts.cumsum())
            sums = np.add.reduceat(means.numpy()[: bounds[-1]], bounds[:-1])
            halves = sums / counts[:, None], ends.numpy()[bounds[1:] - 1]
            vectors.append(np.hstack(halves, dtype=np.float16))
        return vectors


def _follows_space(form: str) -> bool:
    """As the encoder met such words: no space before most marks, nor in Chinese and Japanese."""
    return not (form[0] in ".,;:!?)]}'’%" or "\u3000" <= form[0] <= "\u9fff" or form[0] >= "\uff00")


def cut_windows(sizes: list[int], room: int) -> Iterator[tuple[int, int, slice]]:
    """Runs of words of at most `room` subwords, and the part of each to keep.

    A long sentence's runs overlap, so that each word has context on both sides.
    """
    bounds = np.array([0, *accumulate(sizes)])
    if bounds[-1] <= room:
        yield 0, len(sizes), slice(None)
        return
    cuts = np.unique([*bounds.searchsorted(np.arange(0, bounds[-1], room // 2)), len(sizes)])
    for first, last in pairwise(cuts.tolist()):
        margin = (room - (bounds[last] - bounds[first])) // 2
        start = int(bounds.searchsorted(bounds[first] - margin))
        stop = int(bounds.searchsorted(bounds[last] + margin, "right")) - 1
        yield start, stop, slice(first - start, last - start)


def similar_sizes(sizes: Sequence[int] | Array, most: int) -> Iterator[list[int]]:
    """Batches of indices, which hold at most `most` items when padded to their longest."""
    batch: list[int] = []
    for index in np.argsort(sizes, kind="stable").tolist():
        if batch and (len(batch) + 1) * sizes[index] > most:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


@lru_cache(1)
def load_encoder(name: str) -> Encoder:
    return Encoder(name)


def _load(name: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    options: dict[str, Any] = {"trust_remote_code": False}
    try:
        is_here = os.path.isdir(name) or isinstance(
            try_to_load_from_cache(name, "model.safetensors"), str
        )
        if is_here:
            transformers.logging.disable_progress_bar()
        else:
            logger.warning("downloading the encoder %s from Hugging Face, once", name)
        options["local_files_only"] = is_here
        config = transformers.AutoConfig.from_pretrained(name, **options)
        config.num_hidden_layers = max(round(config.num_hidden_layers * DEPTH), 1)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        model = transformers.AutoModel.from_pretrained(
            name, config=config, use_safetensors=True, **options
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise ModelError(
            f"cannot load the encoder {name} ({cause}); check the name and the network, or give "
            "a folder that holds its config.json, tokenizer.json and model.safetensors"
        ) from error
    model.pooler = None
    return tokenizer, speed_up(model.eval(), tokenizer)
