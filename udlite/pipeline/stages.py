"""A model's stages, run in order over texts, documents and streams."""

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from udlite.bundle import Model
from udlite.catalog import AUTO, model_path
from udlite.document.batch import Batch, Passage
from udlite.document.cells import Cells
from udlite.document.metadata import write_comments
from udlite.document.reader import check_limits
from udlite.document.table import Table, join_tables
from udlite.document.views import Document, RawDocument
from udlite.errors import InputError
from udlite.files import PathLike, replacing_model
from udlite.kernels.arrays import Bools
from udlite.pipeline.ahead import compile_ahead
from udlite.pipeline.annotator import Annotator
from udlite.pipeline.headers import with_headers
from udlite.pipeline.joint import resegment
from udlite.pipeline.languages import Change, Given, Languages, detect_bundled
from udlite.pipeline.openings import DEFAULT, Detect, with_language
from udlite.pipeline.options import Options, check_jobs
from udlite.pipeline.streaming import gather, map_in_order
from udlite.store.file import read_model, write_model
from udlite.text.spelling import spell
from udlite.text.strings import Strings, encode
from udlite.tokenizer.cutter import WINDOW, Cutter
from udlite.tokenizer.passages import Tokenized, label_passages, tokenize


def load(model: PathLike = "en", lexicon: PathLike | None = None) -> "Pipeline":
    """Load a bundled model by name, or a model file. `lexicon` is a five-column dictionary.

    `auto` gives each document the bundled model of its language, and English where that is unclear.
    """
    with open(model_path(model), "rb") as file:
        own, card = read_model(file, os.fspath(model))
    if model == AUTO:
        card |= {"name": AUTO, "licence": "that of each language's model"}
    nlp = Pipeline(own, card, detect_bundled if model == AUTO or own.is_multilingual else None)
    return nlp if lexicon is None else nlp.with_lexicon(lexicon)


class Pipeline:
    """Annotates text. It never changes, so one pipeline serves any number of threads."""

    def __init__(
        self,
        model: Model,
        card: dict[str, Any],
        detect: Detect | None = None,  # then `model` takes only what is English or unclear
        changes: Sequence[Change] = (),  # which `model` has had, for other languages' models
    ) -> None:
        self.model, self.card, self._detect, self._changes = model, card, detect, changes
        self._languages = Languages(model, card.get("language"), detect, changes)
        language = card.get("language") or (DEFAULT if detect else None)
        self._implied = write_comments({"language": language})

    @property
    def stages(self) -> tuple[str, ...]:
        return self._languages.annotator().stages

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
        self, texts: Iterable[str | Document | None], jobs: int = 1, **options: Any
    ) -> Iterator[Document]:
        """One document per text, lazily and in order. Short texts are annotated together."""
        if isinstance(texts, str | Document):
            raise InputError(
                "pipe takes many texts, as in nlp.pipe([text]); for one, call nlp(text)"
            )
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise InputError(
                f"pipe takes texts, not a {type(texts).__name__}; pass a column of them, "
                'as in nlp.pipe(table["text"]) or nlp.pipe(texts.values())'
            )
        check_jobs(jobs)
        return _numbering_errors(self._documents(texts, Options.of(**options), jobs))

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
        return self._stream(self._languages.settle(items), options, jobs, restart)

    def with_language(self, passage: Passage) -> Passage:
        """A whole document, with the language that `stream` would record for it."""
        return (self._detect and with_language(passage, self._detect)) or passage

    def knows(self, forms: Strings) -> Bools:
        """Which forms the tagger met in training."""
        tagger = self._languages.annotator().part("tag")
        return tagger.knows(spell(forms, self.model.kinship)) if tagger else forms.lengths < 0

    def with_lexicon(self, path: PathLike) -> "Pipeline":
        """A pipeline that keeps to a dictionary's analyses and leaves its abbreviations whole."""
        from udlite.formats.dictionary import read_dictionary

        dictionary = read_dictionary(path, needs_analyses=True).analyses
        assert dictionary
        change = partial(_keeping_to, dictionary)
        return Pipeline(change(self.model), self.card, self._detect, (*self._changes, change))

    def save(self, path: PathLike) -> None:
        with replacing_model(path) as file:
            write_model(self.model, self.card, file)

    def __reduce__(self) -> tuple[Any, ...]:
        write_model(self.model, self.card, file := io.BytesIO(), level=1)
        return _unpickle, (file.getvalue(), self._detect, self._changes)

    def __repr__(self) -> str:
        return f"Pipeline({self.card.get('name')!r}, stages={self.stages})"

    def _stream(
        self, items: Iterable[Passage | Given | None], options: Options, jobs: int, restart: bool
    ) -> Iterator[Batch]:
        compile_ahead(options.stage)
        numbered = 0
        cutter = Cutter(lambda language: self._languages.annotator(language).part("tokenize"))
        work = partial(self._work, options)
        for passages, result in map_in_order(work, gather(items, cutter), jobs):
            if isinstance(result, Table):
                yield Batch(result)
            else:
                batch, numbered = with_headers(passages, result, numbered, restart)
                yield batch

    def _run(self, text: str | Document, options: Options) -> Document:
        if not isinstance(text, str) or len(text) > WINDOW:
            return next(self._documents([text], options, 1))
        compile_ahead(options.stage)
        passages = [self.with_language(Passage(text))]
        tokenized = _from_text(self._languages.annotator(passages[0].language), passages, options)
        batch, _ = with_headers(passages, tokenized, 0, True)
        return Document.from_table(batch.table, text, self._implied)

    def _documents(self, texts: Iterable[Any], options: Options, jobs: int) -> Iterator[Document]:
        waiting: deque[Any] = deque()

        def items() -> Iterator[Passage | Given | None]:
            for text in texts:
                [item] = self._languages.settle([_as_item(text)])  # apart from the others
                waiting.append(item if isinstance(item, Passage) else text)
                yield item

        parts: list[Table] = []
        for table, passages, cuts in self._stream(items(), options, jobs, restart=True):
            if not passages:
                yield waiting.popleft().with_table(table, self._implied)
            cells = Cells(table)
            for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
                if passage.closes and not parts:
                    yield self._document(cells, range(first, stop), waiting.popleft())
                    continue
                parts.append(join_tables([table.select(np.arange(first, stop))]))
                if passage.closes:
                    whole = join_tables(parts)
                    yield self._document(Cells(whole), range(whole.n_sentences), waiting.popleft())
                    parts = []

    def _document(self, cells: Cells, sentences: range, passage: Passage) -> Document:
        implied = self._implied if sentences else passage.header + self._implied
        return Document(cells, sentences, None if passage.markup else passage.text, implied)

    def _work(
        self, options: Options, batch: list[Passage] | Given
    ) -> tuple[list[Passage], Tokenized | Table]:
        if isinstance(batch, Given):
            annotate = partial(Annotator.annotate, options=options)
            return [], self._languages.on_sentences(annotate, batch)
        return batch, self._languages.on_passages(partial(_from_text, options=options), batch)


def _from_text(annotator: Annotator, passages: list[Passage], options: Options) -> Tokenized:
    tokenizer = annotator.part("tokenize")
    labelled = label_passages(tokenizer, passages)
    if options.joint:
        resegment(tokenizer, labelled, partial(annotator.score, options.beam))
    table, opens, cuts = tokenize(tokenizer, labelled, options.ranges)
    if passages[0].lines:
        check_limits(table, passages[0].id or "the text")
    return Tokenized(annotator.annotate(table, options, is_new=True), opens, cuts)


def _as_item(text: Any) -> Passage | Table:
    if isinstance(text, str):
        if not text.isascii():
            encode(text)  # so that a fault shows before the text joins a batch
        return Passage(text)
    if isinstance(text, Document):
        return text.passage if isinstance(text, RawDocument) else text.table
    if (
        text is None
        or type(text).__name__ == "NAType"
        or (isinstance(text, float) and text != text)
    ):
        return Passage("")  # an empty cell of a table
    hint = '; for given words, pass udlite.Document.from_words([["Otters", "swim"]])'
    hint *= isinstance(text, list | tuple)
    raise InputError(f"expected a string or a Document, not {type(text).__name__}{hint}")


def _numbering_errors(documents: Iterator[Document]) -> Iterator[Document]:
    """All the documents before a faulty text are yielded, so their count is its index."""
    count = 0
    try:
        for document in documents:
            yield document
            count += 1
    except InputError as error:
        raise type(error)(f"the text at index {count}: {error}") from None


def _keeping_to(dictionary: Table, model: Model) -> Model:
    from udlite.tagger.dictionary import restrict

    kinship, tokenizer, tagger, *_ = model
    abbreviations = [form for form in dictionary.form.tolist() if form.endswith(".")]
    return model._replace(
        tokenizer=tokenizer and tokenizer.with_abbreviations(abbreviations),
        tagger=tagger and restrict(tagger, dictionary, kinship),
    )


def _unpickle(data: bytes, *rest: Any) -> Pipeline:
    return Pipeline(*read_model(io.BytesIO(data), "the pickled model"), *rest)
