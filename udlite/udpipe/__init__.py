"""UDPipe 1's option strings and formats, for `udlite udpipe`, the REST API and Python.

The classes are those of `ufal.udpipe`, so that a script for it changes only its import.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from udlite.errors import UsageError
from udlite.formats.source import Source, string_chunks
from udlite.udpipe.request import Request

if TYPE_CHECKING:
    from udlite.document.batch import Batch
    from udlite.pipeline import stages
    from udlite.udpipe.formats import InputFormat, OutputFormat, ProcessingError
    from udlite.udpipe.models import Evaluator, Model, Pipeline, Trainer
    from udlite.udpipe.sentences import EmptyNode, MultiwordToken, Sentence, Sentences, Word

__all__ = [
    "EmptyNode",
    "Evaluator",
    "InputFormat",
    "Model",
    "MultiwordToken",
    "OutputFormat",
    "Pipeline",
    "ProcessingError",
    "Sentence",
    "Sentences",
    "Trainer",
    "Word",
]


def __getattr__(name: str) -> Any:
    """The classes are imported on first use, so that `udlite udpipe --help` is quick."""
    for home in ("sentences", "formats", "models") if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def process(
    data: str,
    nlp: stages.Pipeline | None,
    *,
    input: str | None = None,
    tokenizer: str | None = None,
    tagger: str | None = None,
    parser: str | None = None,
    output: str | None = None,
    jobs: int = 1,
    watch: Callable[[Iterator[Batch]], Iterable[Batch]] = iter,
) -> Iterator[bytes]:
    """What UDPipe's `/process` answers, given its strings; None stands for an absent one.

    It opens no file and logs nothing, so an option that has no effect here is an error.
    The batches pass through `watch` on their way to the writer.
    """
    from udlite.udpipe.running import annotate, write

    request = Request.of(input, tokenizer, tagger, parser, output)
    if request.unused:
        raise UsageError(request.unused[0])
    source = Source(string_chunks(data), "data")
    return write(request, watch(annotate(request, source, nlp, jobs)))
