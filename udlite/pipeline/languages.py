"""Which model each document gets: that of its language, or else the pipeline's own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.bundle import Model
from udlite.catalog import bundled_languages, language_code, model_path
from udlite.document.batch import Opens, Passage
from udlite.document.table import Table, join_tables
from udlite.formats.outline import comment, openings
from udlite.kernels.arrays import Ints, bounds_of, ranges
from udlite.pipeline.annotator import Annotator
from udlite.pipeline.openings import DEFAULT, Detect, with_languages
from udlite.store.file import read_model
from udlite.text.languages import detect as detect_language
from udlite.tokenizer.passages import Tokenized

Language = str | None
Change = Callable[[Model], Model]

MAX_LOADED = 16  # models
_BUNDLED = frozenset(bundled_languages())


class Given(NamedTuple):
    """Sentences that need no tokenizer."""

    table: Table
    languages: Sequence[Language] = ()  # of each; with none, all go to the pipeline's own model


def detect_bundled(text: str) -> str | None:
    return code if (code := detect_language(text)) in _BUNDLED else None


class Languages:
    """Raw text that comes with a language always gets that language's model.

    With `detect`, so do CoNLL-U with a `# language` and whatever `detect` is sure of.
    """

    def __init__(
        self, own: Model, language: Language, detect: Detect | None, changes: Sequence[Change]
    ) -> None:
        self._own, self._language, self._detect = Annotator(own), language, detect
        # A teacher of many languages borrows each one's tokenizer and lemmatiser.
        self._is_whole = not own.is_multilingual
        self._changes, self._bundled = changes, lru_cache(MAX_LOADED)(self._load)

    def annotator(self, language: Language = None) -> Annotator:
        if language not in (None, self._language):
            return self._bundled(language)
        return self._own if self._is_whole else self._bundled(DEFAULT)

    def _load(self, code: str) -> Annotator:
        with open(model_path(code), "rb") as file:
            model = read_model(file, code)[0]
        if not self._is_whole:
            assert self._own.model.teacher
            model = model._replace(parser=None, teacher=self._own.model.teacher.of_language(code))
        for change in self._changes:
            model = change(model)
        return Annotator(model)

    def settle(self, items: Iterable[Passage | Table | None]) -> Iterator[Passage | Given | None]:
        """The items, with a language wherever a document opens and one can be told."""
        language = None
        for item in with_languages(items, self._detect) if self._detect else items:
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


def _recorded(table: Table, before: Language) -> list[Language]:
    """Each sentence's last `# language` in its document, if there is a model for that."""
    found, names = comment(table, "language")
    changes = (found | (openings(table) == Opens.DOCUMENT)).nonzero()[0]
    codes = map(language_code, names.take(changes).tolist())
    languages = [before, *(code if code in _BUNDLED else None for code in codes)]
    return [languages[n] for n in changes.searchsorted(np.arange(table.n_sentences), "right")]
