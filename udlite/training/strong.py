"""Train the teacher of a strong model."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from udlite.optional import import_teacher
from udlite.teacher.model import Teacher
from udlite.training.settings import Settings, scaled_epochs
from udlite.training.treebanks import Treebank

BATCH = 500  # words
FRESH_EPOCHS, FRESH_RATE = 2, 1.5  # times as much without a base
ENCODING_COST = 3  # epochs


def train_strong(
    treebanks: Sequence[Treebank],
    language: str,
    start: Teacher | str,  # a base, or an encoder's name
    settings: Settings,
    seed: int,
    report: Callable[[float], None],
    folder: Path | None = None,  # keeps the encoded words for a later run
) -> Teacher:
    import_teacher()
    from udlite.teacher.encoder import load_encoder
    from udlite.teacher.network import sentences_of
    from udlite.teacher.train import Course, Source, train_teacher
    from udlite.teacher.vectors import VectorStore

    base = start if isinstance(start, Teacher) else None
    encoder = load_encoder(start.encoder if isinstance(start, Teacher) else start)
    if base:
        encoder.require_width(base.sizes.encoder)
    sources = [Source(language, treebank.name, treebank.table) for treebank in treebanks]
    n_words = sum(source.table.n_words for source in sources)
    epochs = scaled_epochs(settings.teacher_epochs * (1 if base else FRESH_EPOCHS), n_words)
    rate = settings.teacher_rate * (1 if base else FRESH_RATE)
    course = Course(epochs, rate, settings.teacher_dropout, min(BATCH, n_words // 20 + 1))
    share = ENCODING_COST / (ENCODING_COST + epochs)
    with ExitStack() as stack:
        place = folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        vectors = stack.enter_context(closing(VectorStore(encoder, place / "vectors.db")))
        sentences = [words for source in sources for words in sentences_of(source.table)]
        vectors.add(sentences, lambda done: report(share * done))
        return train_teacher(
            sources, vectors, base, course, seed, lambda done: report(share + (1 - share) * done)
        )
