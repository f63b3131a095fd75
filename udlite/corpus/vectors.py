"""Word vectors from a corpus, by gensim."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path

from udlite import formats
from udlite.corpus.settings import VectorSettings
from udlite.document.table import Table
from udlite.errors import InputError
from udlite.kernels.arrays import Floats
from udlite.optional import import_optional

MAX_VOCABULARY = 500_000  # past this, the rarest words go
NEGATIVE_SAMPLES = 5
SUBWORD_BUCKETS = 500_000
_SPACE = "\ufdd0"  # a noncharacter: gensim would cut a word at any kind of space


def learn_vectors(
    tables: Iterable[Table],
    settings: VectorSettings,
    jobs: int = 1,
    on_epoch: Callable[[int], object] = lambda _: None,
) -> tuple[list[str], Floats]:
    """Words, the commonest first, and their vectors. Only one thread gives repeatable results."""
    models = import_optional("gensim.models", "udlite corpus vectors")
    callbacks = import_optional("gensim.models.callbacks", "udlite corpus vectors")
    is_sampled = settings.loss == "negative-sampling"
    arguments = {
        "vector_size": settings.dimensions,
        "window": settings.window,
        "epochs": settings.epochs,
        "min_count": settings.min_count,
        "sg": int(settings.method == "skip-gram"),
        "hs": int(not is_sampled),
        "negative": NEGATIVE_SAMPLES * is_sampled,
        "seed": settings.seed % 2**32,
        "sample": 0,  # the commonest words say the most about syntax, so none is skipped
        "max_final_vocab": MAX_VOCABULARY,
        "workers": jobs,
    }
    if settings.unit == "subword":
        model = models.FastText(bucket=SUBWORD_BUCKETS, **arguments)
    else:
        model = models.Word2Vec(**arguments)
    # On disk, so that each epoch needs neither the memory nor the tokenizer.
    with tempfile.TemporaryDirectory(prefix="udlite-") as folder:
        path = str(Path(folder, "sentences.txt"))
        formats.save(path, (_sentences(table, settings).encode() for table in tables))
        model.build_vocab(corpus_file=path)
        if len(model.wv) < 2:
            raise InputError(
                f"too little text: fewer than two words reach a count of {settings.min_count}"
            )
        watcher, epochs = callbacks.CallbackAny2Vec(), count(1)
        watcher.on_epoch_begin = lambda _: on_epoch(next(epochs))
        size = model.corpus_total_words
        model.train(corpus_file=path, total_words=size, epochs=model.epochs, callbacks=[watcher])
    return [word.replace(_SPACE, " ") for word in model.wv.index_to_key], model.wv.vectors


def _sentences(table: Table, settings: VectorSettings) -> str:
    column = table.lemma if settings.unit == "lemma" else table.form
    words = [_SPACE.join(word.split()) for word in column.tolist()]
    bounds = table.bounds.tolist()
    text = "".join(" ".join(words[a:b]) + "\n" for a, b in pairwise(bounds))
    return text if settings.keep_case else text.lower()


def write_vectors(words: list[str], vectors: Floats) -> Iterator[bytes]:
    """In word2vec's text format, with no-break spaces for the spaces inside words."""
    yield f"{len(words)} {vectors.shape[1]}\n".encode()
    numbers = " %.5g" * vectors.shape[1] + "\n"
    for word, vector in zip(words, vectors, strict=True):
        yield (word.replace(" ", "\xa0") + numbers % tuple(vector.tolist())).encode()
