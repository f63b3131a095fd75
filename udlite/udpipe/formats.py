"""The readers and writers of `ufal.udpipe`, which take a sentence at a time."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Self

from udlite.document.batch import Batch
from udlite.document.reader import read_conllu
from udlite.document.writer import write_conllu
from udlite.errors import UdliteError, UsageError
from udlite.formats.source import Source, string_chunks
from udlite.pipeline import stages
from udlite.udpipe.request import Request
from udlite.udpipe.running import annotate, write
from udlite.udpipe.sentences import Sentence, read_sentence, write_sentence

logger = logging.getLogger("udlite")


class ProcessingError:
    """Not an exception: a call that fails leaves its message here."""

    def __init__(self) -> None:
        self.message = ""

    def occurred(self) -> bool:
        return bool(self.message)


@contextmanager
def reporting(error: ProcessingError | None) -> Iterator[None]:
    """A failure ends the block. With nowhere to leave its message, it is logged."""
    if error is not None:
        error.message = ""
    try:
        yield
    except (UdliteError, OSError) as failure:
        if error is None:
            logger.warning("%s", failure)
        else:
            error.message = str(failure)


@lru_cache(64)
def request_for(
    input: str = "", tagger: str | None = None, parser: str | None = None, output: str = ""
) -> Request:
    """Cached, so that an option without effect is reported only once."""
    request = Request.of(input, None, tagger, parser, output)
    for message in request.unused:
        logger.warning("%s", message)
    return request


class InputFormat:
    CONLLU_V1, CONLLU_V2 = "v1", "v2"
    GENERIC_TOKENIZER_NORMALIZED_SPACES = "normalized_spaces"
    GENERIC_TOKENIZER_PRESEGMENTED, GENERIC_TOKENIZER_RANGES = "presegmented", "ranges"

    def __init__(self, request: Request, nlp: stages.Pipeline | None = None) -> None:
        self._request, self._nlp = request, nlp
        self.resetDocument()

    @classmethod
    def newInputFormat(cls, name: str) -> Self | None:
        with reporting(None):
            if (request := request_for(name)).needs_model:
                raise UsageError("a tokenizer comes from model.newTokenizer")
            return cls(request)
        return None

    @classmethod
    def newConlluInputFormat(cls, options: str = "") -> Self | None:
        return cls.newInputFormat(f"conllu={options}")

    @classmethod
    def newGenericTokenizerInputFormat(cls, options: str = "") -> Self | None:
        return cls.newInputFormat(f"generic_tokenizer={options}")

    @classmethod
    def newHorizontalInputFormat(cls, options: str = "") -> Self | None:
        return cls.newInputFormat(f"horizontal={options}")

    @classmethod
    def newVerticalInputFormat(cls, options: str = "") -> Self | None:
        return cls.newInputFormat(f"vertical={options}")

    def resetDocument(self, id: str = "") -> None:
        self._id, self._count, self._gap = id, 0, ""
        self._blocks: Iterator[str] = iter(())

    def setText(self, text: str) -> None:
        """The text goes on with the document, until `resetDocument`."""
        gap, self._gap = self._gap + text.removesuffix(text.lstrip()), text[len(text.rstrip()) :]
        self._blocks = self._read(text, opens_paragraph=gap.count("\n") > 1)

    def nextSentence(self, sentence: Sentence, error: ProcessingError | None = None) -> bool:
        sentence.clear()
        with reporting(error):
            if block := next(self._blocks, None):
                read_sentence(block, sentence)
                if self._request.input != "conllu":
                    for word in sentence.words[1:]:
                        word.lemma = ""
        return not sentence.empty()

    def _read(self, text: str, opens_paragraph: bool) -> Iterator[str]:
        source, before = Source(string_chunks(text), "the text", self._id or None), self._count
        for batch in annotate(self._request, source, self._nlp, 1):
            for block in write_conllu(batch.table).decode().split("\n\n")[:-1]:
                self._count += 1
                if before and self._request.input != "conllu":
                    opening, _, rest = block.partition(f"# sent_id = {self._count - before}\n")
                    if self._count == before + 1:
                        opening = "# newpar\n" * opens_paragraph
                    block = f"{opening}# sent_id = {self._count}\n{rest}"
                yield block


class OutputFormat:
    CONLLU_V1, CONLLU_V2 = "v1", "v2"
    HORIZONTAL_PARAGRAPHS = VERTICAL_PARAGRAPHS = "paragraphs"
    PLAINTEXT_NORMALIZED_SPACES = "normalized_spaces"

    def __init__(self, request: Request) -> None:
        self._request = request
        self._waiting: deque[Batch | None] = deque()  # None ends the document
        self._chunks = write(request, iter(self._waiting.popleft, None))

    @classmethod
    def newOutputFormat(cls, name: str) -> Self | None:
        with reporting(None):
            return cls(request_for(output=name))
        return None

    @classmethod
    def newConlluOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"conllu={options}")

    @classmethod
    def newEpeOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"epe={options}")

    @classmethod
    def newMatxinOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"matxin={options}")

    @classmethod
    def newHorizontalOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"horizontal={options}")

    @classmethod
    def newPlaintextOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"plaintext={options}")

    @classmethod
    def newVerticalOutputFormat(cls, options: str = "") -> Self | None:
        return cls.newOutputFormat(f"vertical={options}")

    def writeSentence(self, sentence: Sentence) -> str:
        text = write_sentence(sentence)
        if self._request.output == "conllu" and not self._request.output_options:
            return text
        self._waiting.append(Batch(read_conllu(text, "the sentence")))
        return next(self._chunks).decode()  # a writer gives a chunk for each batch

    def finishDocument(self) -> str:
        self._waiting.append(None)
        ending = b"".join(self._chunks).decode()
        self._chunks = write(self._request, iter(self._waiting.popleft, None))
        return ending
