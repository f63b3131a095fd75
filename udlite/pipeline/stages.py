"""A model's stages, run in order over texts, documents and streams."""

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from udlite.bundle import Model
from udlite.catalog import model_path
from udlite.document.batch import Batch, Opens, Passage, add_headers
from udlite.document.cells import Cells
from udlite.document.reader import check_limits
from udlite.document.spacing import with_attribute
from udlite.document.table import Table, join_tables
from udlite.document.views import Document
from udlite.errors import InputError, ModelError
from udlite.files import PathLike, replacing
from udlite.kernels.arrays import Bools, Floats
from udlite.pipeline.joint import resegment
from udlite.pipeline.options import STAGES, Options, check_jobs
from udlite.pipeline.streaming import gather, map_in_order
from udlite.store.file import read_model, write_model
from udlite.text.spelling import Spelling, spell
from udlite.text.strings import Strings
from udlite.tokenizer.cutter import WINDOW, Cutter
from udlite.tokenizer.passages import Tokenized, label_passages, tokenize

_PARTS = dict(zip(STAGES, ("tokenizer", "tagger", "parser"), strict=True))
_HUNDREDTHS = Strings.of(f"{n / 100:.2f}" for n in range(101))


def load(model: PathLike = "en", lexicon: PathLike | None = None) -> "Pipeline":
    """Load a bundled model by name, or a model file. `lexicon` is a five-column dictionary."""
    with open(model_path(model), "rb") as file:
        nlp = Pipeline(*read_model(file, os.fspath(model)))
    return nlp if lexicon is None else nlp.with_lexicon(lexicon)


class Pipeline:
    """Annotates text. It never changes, so one pipeline serves any number of threads."""

    def __init__(
        self, model: Model, card: dict[str, Any], abbreviations: frozenset[str] = frozenset()
    ) -> None:
        self.model, self.card, self._abbreviations = model, card, abbreviations

    @property
    def stages(self) -> tuple[str, ...]:
        return tuple(stage for stage in STAGES if getattr(self.model, _PARTS[stage]) is not None)

    def tokenize(self, text: str | Document, **options: Any) -> Document:
        return self._run(text, Options.of(stage="tokenize", **options))

    def tag(self, text: str | Document, **options: Any) -> Document:
        """A document keeps its tokens."""
        return self._run(text, Options.of(stage="tag", **options))

    def parse(self, text: str | Document, **options: Any) -> Document:
        """A document keeps its tokens and tags. The options are those of `Options`."""
        return self._run(text, Options.of(stage="parse", **options))

    __call__ = parse

    def pipe(
        self, texts: Iterable[str | Document], jobs: int = 1, **options: Any
    ) -> Iterator[Document]:
        """One document per text, lazily and in order. Short texts are annotated together."""
        if isinstance(texts, str | Document):
            raise InputError(
                "pipe takes many texts, as in nlp.pipe([text]); for one, call nlp(text)"
            )
        check_jobs(jobs)
        return self._documents(texts, Options.of(**options), jobs)

    def stream(
        self,
        items: Iterable[Passage | Table | None],
        options: Options,
        jobs: int = 1,
        restart: bool = False,
    ) -> Iterator[Batch]:
        """Annotate in order and in flat memory. None asks for all that is complete so far.

        Sentence ids run on through the stream, or with `restart` begin at 1 in each document.
        """
        check_jobs(jobs)
        numbered = 0
        batches = gather(items, lambda: Cutter(self._part("tokenize")))
        for passages, result in map_in_order(partial(self._work, options), batches, jobs):
            if isinstance(result, Table):
                yield Batch(result)
            else:
                batch, numbered = _with_headers(passages, result, numbered, restart)
                yield batch

    def knows(self, forms: Strings) -> Bools:
        """Which forms the tagger met in training."""
        return self._part("tag").knows(forms)

    def with_lexicon(self, path: PathLike) -> "Pipeline":
        """A pipeline that keeps to a dictionary's analyses and leaves its abbreviations whole."""
        from udlite.formats.dictionary import read_dictionary
        from udlite.tagger.dictionary import abbreviations, restrict

        dictionary, tagger = read_dictionary(path), self.model.tagger
        model = self.model._replace(tagger=tagger and restrict(tagger, dictionary))
        return Pipeline(model, self.card, abbreviations(dictionary))

    def save(self, path: PathLike) -> None:
        with replacing(path) as file:
            write_model(self.model, self.card, file)

    def __reduce__(self) -> tuple[Any, ...]:
        write_model(self.model, self.card, file := io.BytesIO(), level=0)
        return _unpickle, (file.getvalue(), self._abbreviations)

    def __repr__(self) -> str:
        return f"Pipeline({self.card.get('name')!r}, stages={self.stages})"

    def _part(self, stage: str) -> Any:
        part = getattr(self.model, _PARTS[stage])
        if part is None:
            raise ModelError(
                f"this model has no {_PARTS[stage]}; it can only {' and '.join(self.stages)}"
            )
        return part

    def _run(self, text: str | Document, options: Options) -> Document:
        if not isinstance(text, str) or len(text) > WINDOW:
            return next(self._documents([text], options, 1))
        passages = [Passage(text)]
        batch, _ = _with_headers(passages, self._from_text(passages, options), 0, True)
        return Document.from_table(batch.table, text)

    def _documents(
        self, texts: Iterable[str | Document], options: Options, jobs: int
    ) -> Iterator[Document]:
        waiting: deque[Any] = deque()

        def items() -> Iterator[Passage | Table]:
            for text in texts:
                if not isinstance(text, str | Document):
                    raise InputError(
                        f"expected a string or a Document, not {type(text).__name__}; "
                        'for given words, pass udlite.Document.from_words([["Otters", "swim"]])'
                    )
                waiting.append(text)
                yield Passage(text) if isinstance(text, str) else text.table

        parts: list[Table] = []
        for table, passages, cuts in self.stream(items(), options, jobs, restart=True):
            if not passages:
                yield waiting.popleft().with_table(table)
            cells = Cells(table)
            for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
                if passage.closes and not parts:
                    yield Document(cells, range(first, stop), waiting.popleft())
                    continue
                parts.append(join_tables([table.select(np.arange(first, stop))]))
                if passage.closes:
                    yield Document.from_table(join_tables(parts), waiting.popleft())
                    parts = []

    def _work(
        self, options: Options, batch: list[Passage] | Table
    ) -> tuple[list[Passage], Tokenized | Table]:
        if isinstance(batch, Table):
            return [], self._annotate(batch, options)
        return batch, self._from_text(batch, options)

    def _from_text(self, passages: list[Passage], options: Options) -> Tokenized:
        tokenizer = self._part("tokenize")
        labelled = label_passages(tokenizer, passages, self._abbreviations)
        if options.joint:
            resegment(tokenizer, labelled, partial(self._score, options.beam))
        table, opens, cuts = tokenize(tokenizer, labelled, options.ranges)
        if passages[0].lines:
            check_limits(table, passages[0].id or "the text")
        return Tokenized(self._annotate(table, options), opens, cuts)

    def _annotate(self, table: Table, options: Options) -> Table:
        if options.stage == "tokenize":
            return table
        part, spelling = self._part(options.stage), spell(table.form, self.model.classes)
        if options.stage == "tag":
            return part.tag(table, spelling)
        table, _ = part.parse(self._fill_tags(table, spelling), spelling, options.beam)
        if options.confidence:
            values = _HUNDREDTHS.take(np.rint(table.confidence * 100).astype(np.int64).clip(0, 100))
            table = table._replace(misc=with_attribute(table.misc, "Confidence", values))
        return table

    def _fill_tags(self, table: Table, spelling: Spelling) -> Table:
        """Tag the words that have no UPOS, keeping whatever else is given."""
        untagged = table.upos.is_blank()
        if self.model.tagger is None or not untagged.any():
            return table
        tagged = self.model.tagger.tag(table, spelling)
        if table.lemma is table.upos is table.xpos is table.feats:  # one blank column
            return tagged
        columns: dict[str, Any] = {}
        for name in "lemma", "upos", "xpos", "feats":
            given = getattr(table, name)
            rows = (untagged & given.is_blank()).nonzero()[0]
            columns[name] = given.replace(rows, getattr(tagged, name).take(rows))
        return table._replace(**columns)

    def _score(self, beam: int, table: Table) -> Floats:
        spelling = spell(table.form, self.model.classes)
        return self._part("parse").parse(self._fill_tags(table, spelling), spelling, beam)[1].scores


def _with_headers(
    passages: list[Passage], tokenized: Tokenized, numbered: int, restart: bool
) -> tuple[Batch, int]:
    """Number the sentences after `numbered`. Also returns the last number."""
    table, opens, cuts = tokenized
    numbers: list[int] = []
    ids = {}
    for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
        if passage.opens == Opens.DOCUMENT:
            numbered = 0 if restart else numbered
            if passage.id is not None and first < stop:
                ids[first] = passage.id
        numbers += range(numbered + 1, numbered + 1 + stop - first)
        numbered += stop - first
    table = add_headers(table, opens, ids, np.array(numbers, np.int64))
    return Batch(table, passages, cuts), numbered


def _unpickle(data: bytes, abbreviations: frozenset[str]) -> Pipeline:
    return Pipeline(*read_model(io.BytesIO(data), "the pickled model"), abbreviations)
