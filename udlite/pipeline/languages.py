"""Which model each document gets: that of its language, or else the pipeline's own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.catalog import bundled_names, language_code, model_path
from udlite.document.batch import Opens, Passage, join_passages
from udlite.document.table import Table, join_tables
from udlite.formats.outline import comment, openings
from udlite.kernels.arrays import Ints, bounds_of, ranges
from udlite.pipeline.annotator import Annotator
from udlite.store.file import read_model
from udlite.tokenizer.passages import Tokenized

# From the opening of a text to the code of a bundled model, or None if the language is unclear.
Detect = Callable[[str], str | None]
Language = str | None

OPENING = 4000  # characters
MAX_LOADED = 12  # models, of about 10 MB each


class Given(NamedTuple):
    """Sentences that need no tokenizer."""

    table: Table
    languages: Sequence[Language] = ()  # of each; with none, all go to the pipeline's own model


@lru_cache(MAX_LOADED)
def _bundled(code: str) -> Annotator:
    with open(model_path(code), "rb") as file:
        return Annotator(read_model(file, code)[0])


class Languages:
    """Raw text that comes with a language always gets that language's model.

    With `detect`, so do CoNLL-U with a `# language` and raw text that `detect` is sure of.
    """

    def __init__(self, own: Annotator, language: Language, detect: Detect | None) -> None:
        self._own, self._language, self._detect = own, language, detect

    def annotator(self, language: Language) -> Annotator:
        return self._own if language in (None, self._language) else _bundled(language)

    def settle(self, items: Iterable[Passage | Table | None]) -> Iterator[Passage | Given | None]:
        """The items, with a language wherever a document opens and one can be told."""
        language = None
        for item in _with_detected(items, self._detect) if self._detect else items:
            if not isinstance(item, Table):
                language = language if item is None else None
                yield item
            elif self._detect and item.n_sentences:
                languages = _recorded(item, language)
                language = languages[-1]
                yield Given(item, languages)
            else:
                yield Given(item)

    def on_passages(
        self, work: Callable[[Annotator, list[Passage]], Tokenized], passages: list[Passage]
    ) -> Tokenized:
        """Each language's passages are done together, so alternating rows cost little."""
        groups = _groups([passage.language for passage in passages])
        results = [
            work(self.annotator(language), [passages[at] for at in places])
            for language, places in groups.items()
        ]
        if len(results) == 1:
            return results[0]
        order = _restoring(groups)
        sizes = np.concatenate([np.diff(result.cuts) for result in results])
        sentences = ranges(bounds_of(sizes)[order], sizes[order])
        table = join_tables([result.table for result in results]).select(sentences)
        opens = np.array([level for result in results for level in result.opens])[sentences]
        return Tokenized(table, opens.tolist(), bounds_of(sizes[order]).tolist())

    def on_sentences(self, work: Callable[[Annotator, Table], Table], given: Given) -> Table:
        groups = _groups(given.languages)
        if len(groups) < 2:
            return work(self.annotator(next(iter(groups), None)), given.table)
        tables = [
            work(self.annotator(language), given.table.select(np.array(places)))
            for language, places in groups.items()
        ]
        return join_tables(tables).select(_restoring(groups))


def _groups(languages: Sequence[Language]) -> dict[Language, list[int]]:
    groups: dict[Language, list[int]] = {}
    for at, language in enumerate(languages):
        groups.setdefault(language, []).append(at)
    return groups


def _restoring(groups: dict[Language, list[int]]) -> Ints:
    return np.argsort(np.concatenate(list(groups.values())))


def detected(passage: Passage, detect: Detect | None) -> Passage:
    return passage._replace(language=detect(passage.text[:OPENING])) if detect else passage


def _with_detected(
    items: Iterable[Passage | Table | None], detect: Detect
) -> Iterator[Passage | Table | None]:
    """A document waits until its opening is there, or until its pipe pauses after some text."""
    held: Passage | None = None
    for item in items:
        if isinstance(item, Passage) and (
            held or (item.opens == Opens.DOCUMENT and item.language is None)
        ):
            held = join_passages([held, item]) if held else item
            if held.closes or len(held.text) >= OPENING:
                yield detected(held, detect)
                held = None
            continue
        if held and held.text.strip():
            yield detected(held, detect)
            held = None
        yield item


def _recorded(table: Table, before: Language) -> list[Language]:
    """Each sentence's last `# language` in its document, if there is a model for that."""
    found, names = comment(table, "language")
    changes = (found | (openings(table) == Opens.DOCUMENT)).nonzero()[0]
    bundled, codes = bundled_names(), map(language_code, names.take(changes).tolist())
    languages = [before, *(code if code in bundled else None for code in codes)]
    return [languages[n] for n in changes.searchsorted(np.arange(table.n_sentences), "right")]
