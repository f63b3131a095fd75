"""`Model`, `Pipeline`, `Evaluator` and `Trainer`, as in `ufal.udpipe`."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import udlite
from udlite.catalog import CODES, bundled_names
from udlite.document.reader import read_conllu
from udlite.errors import ModelError, UsageError
from udlite.files import PathLike
from udlite.formats.source import Source, string_chunks
from udlite.udpipe.formats import InputFormat, ProcessingError, logger, reporting, request_for
from udlite.udpipe.request import NONE, Request
from udlite.udpipe.running import annotate, write
from udlite.udpipe.sentences import Sentence, read_sentence, write_sentence


class Model:
    DEFAULT = ""
    TOKENIZER_NORMALIZED_SPACES = "normalized_spaces"
    TOKENIZER_PRESEGMENTED, TOKENIZER_RANGES = "presegmented", "ranges"

    def __init__(self, nlp: udlite.Pipeline) -> None:
        self.nlp = nlp

    @classmethod
    def load(cls, path: PathLike) -> Self | None:
        """A bundled name or a model file. For a UDPipe model, the bundled one of its language."""
        with reporting(None):
            return cls(udlite.load(_stand_in(path) if Path(path).suffix == ".udpipe" else path))
        return None

    def newTokenizer(self, options: str = "") -> InputFormat | None:
        if "tokenize" not in self.nlp.stages:
            return None
        return InputFormat(request_for(f"tokenizer={options}"), self.nlp)

    def tag(
        self, sentence: Sentence, options: str = "", error: ProcessingError | None = None
    ) -> bool:
        with reporting(error):
            self._fill(sentence, request_for(tagger=options))
            return True
        return False

    def parse(
        self, sentence: Sentence, options: str = "", error: ProcessingError | None = None
    ) -> bool:
        with reporting(error):
            self._fill(sentence, request_for(parser=options))
            return True
        return False

    def _fill(self, sentence: Sentence, request: Request) -> None:
        if not sentence.empty():
            read_sentence(_run(request, write_sentence(sentence), self), result := Sentence())
            for word, new in zip(sentence.words, result.words, strict=True):
                vars(word).update(vars(new))  # the caller may hold the words


def _stand_in(path: PathLike) -> str:
    """UDPipe's models have names such as `english-ewt-ud-2.5-191206.udpipe`."""
    code = CODES.get(Path(path).stem.partition("-")[0].lower())
    cause = f"{os.fspath(path)}: udlite cannot read UDPipe's models"
    if code is None or code not in bundled_names():
        raise ModelError(f"{cause}; name a udlite model instead")
    logger.warning("%s, so its own model %r is used; name that one instead", cause, code)
    return code


def _run(request: Request, text: str, model: Model | None, id: str = "") -> str:
    source = Source(string_chunks(text), "the text", id or None)
    nlp = model.nlp if model and request.needs_model else None
    return b"".join(write(request, annotate(request, source, nlp, 1))).decode()


class _Stages:
    DEFAULT, NONE = "", NONE

    def __init__(self, model: Model | None, tagger: str, parser: str) -> None:
        self._model, self._tagger, self._parser = model, tagger, parser

    def setModel(self, model: Model | None) -> None:
        self._model = model

    def setTagger(self, tagger: str) -> None:
        self._tagger = tagger

    def setParser(self, parser: str) -> None:
        self._parser = parser


class Pipeline(_Stages):
    def __init__(
        self, model: Model | None, input: str, tagger: str, parser: str, output: str
    ) -> None:
        super().__init__(model, tagger, parser)
        self._input, self._output, self._id = input, output, ""

    def setInput(self, input: str) -> None:
        self._input = input

    def setOutput(self, output: str) -> None:
        self._output = output

    def setDocumentId(self, id: str) -> None:
        self._id = id

    def setImmediate(self, immediate: bool) -> None:
        """The result is the same either way."""

    def process(self, text: str, error: ProcessingError | None = None) -> str:
        """Each call is a new document, which gains a final newline if it has none."""
        with reporting(error):
            request = request_for(self._input, self._tagger, self._parser, self._output)
            return _run(request, text.removesuffix("\n") + "\n", self._model, self._id)
        return ""


class Evaluator(_Stages):
    def __init__(self, model: Model | None, tokenizer: str, tagger: str, parser: str) -> None:
        super().__init__(model, tagger, parser)
        self._tokenizer = tokenizer

    def setTokenizer(self, tokenizer: str) -> None:
        self._tokenizer = tokenizer

    def evaluate(self, gold: str, error: ProcessingError | None = None) -> str:
        from udlite.udpipe.accuracy import report

        with reporting(error):
            if self._model is None:
                raise UsageError("scoring needs a model")
            input = "" if self._tokenizer == NONE else f"tokenizer={self._tokenizer}"
            request = request_for(input, self._tagger, self._parser)
            return "".join(report(request, read_conllu(gold, "the text"), self._model.nlp, 1))
        return ""


class Trainer:
    DEFAULT, NONE = "", NONE

    @staticmethod
    def train(
        method: str,
        train: Iterable[Sentence],
        heldout: Iterable[Sentence],
        tokenizer: str,
        tagger: str,
        parser: str,
        error: ProcessingError | None = None,
    ) -> bytes:
        """The bytes of a model file. udlite has one method, whatever `method` says."""
        from udlite.udpipe.training import training_arguments

        with reporting(error), tempfile.TemporaryDirectory() as folder:
            unused: list[str] = []
            arguments = training_arguments(tokenizer, tagger, parser, unused)
            for message in unused:
                logger.warning("%s", message)
            texts = ("".join(map(write_sentence, sentences)) for sentences in (train, heldout))
            treebank, dev = map(udlite.Document.from_conllu, texts)
            udlite.train(treebank, dev=dev or None, **arguments).save(path := Path(folder, "model"))
            return path.read_bytes()
        return b""
