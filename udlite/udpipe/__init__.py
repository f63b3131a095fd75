"""UDPipe 1's option strings and formats, for `udlite udpipe` and the REST API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from udlite.errors import UsageError
from udlite.formats.source import Source, string_chunks
from udlite.udpipe.request import Request

if TYPE_CHECKING:
    from udlite.document.batch import Batch
    from udlite.pipeline.stages import Pipeline


def process(
    data: str,
    nlp: Pipeline | None,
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
