"""What each address answers, given a model and the request's parameters."""

import json
import math
from collections.abc import Callable, Iterator

from starlette.responses import Response

from udlite import udpipe
from udlite.document.batch import Batch
from udlite.errors import LimitError, UsageError
from udlite.pipeline.options import Options
from udlite.server.forms import Fields
from udlite.server.models import UDPIPE_STAGES, ServedModel
from udlite.text.strings import paste
from udlite.text.unicode import compose
from udlite.udpipe.request import Request

ACKNOWLEDGEMENTS = ["https://universaldependencies.org/"]
UDPIPE_STRINGS = ("input", "tokenizer", "tagger", "parser", "output")
JOINT_EFFORT = 16  # roughly how many times slower joint parsing is at its worst
MAX_OPTION_CHARACTERS = 1_000

Watch = Callable[[Iterator[Batch]], Iterator[Batch]]  # may stop the work between batches


def work(fields: Fields) -> int:
    """How many characters would take as long at the default options."""
    strings = [fields.get(name) for name in UDPIPE_STRINGS]
    if any(len(string or "") > MAX_OPTION_CHARACTERS for string in strings):
        raise LimitError(f"an option string has more than {MAX_OPTION_CHARACTERS:,} characters")
    options = Request.of(*strings).options
    effort = math.ceil(options.beam / Options.beam) * (JOINT_EFFORT if options.joint else 1)
    return len(fields.get("data", "")) * effort


def process(model: ServedModel, fields: Fields, watch: Watch) -> Response:
    characters = 0

    def count_characters(batches: Iterator[Batch]) -> Iterator[Batch]:
        nonlocal characters
        for batch in watch(batches):
            is_continuation = paste(batch.table.form).data >> 6 == 0b10
            characters += int((~is_continuation).sum())
            yield batch

    strings = {name: fields.get(name) for name in UDPIPE_STRINGS}
    chunks = udpipe.process(data_of(fields), model.nlp, jobs=1, watch=count_characters, **strings)
    # Escaping all of a large result in one call would hold up every other thread.
    result = [json.dumps(chunk.decode(), ensure_ascii=False)[1:-1].encode() for chunk in chunks]
    credit = [*ACKNOWLEDGEMENTS, f"Model licence: {model.licence}"]
    head = json.dumps({"model": model.name, "acknowledgements": credit})[:-1].encode()
    body = b"".join([head, b', "result": "', *result, b'"}\n'])
    return Response(body, 200, {"X-Billing-Input-NFC-Len": str(characters)}, "application/json")


def weblicht_fields(stage: str, query: Fields) -> Fields:
    """As in UDPipe, each address takes its own stage's options, and `tokenize` all stages'."""
    own = UDPIPE_STAGES[stage]
    names = ["model", *(UDPIPE_STAGES.values() if stage == "tokenize" else [own])]
    return {own: ""} | {name: query[name] for name in names if name in query}


def weblicht(model: ServedModel, fields: Fields, watch: Watch) -> Response:
    strings = {name: fields.get(name) for name in UDPIPE_STRINGS}
    chunks = udpipe.process(data_of(fields), model.nlp, jobs=1, watch=watch, **strings)
    return Response(b"".join(chunks), media_type="application/conllu")


def warm_up(model: ServedModel) -> None:
    """Load or compile the kernels now, and not while requests wait."""
    stages = {UDPIPE_STAGES[stage]: "" for stage in model.nlp.stages}
    process(model, {"data": "Otters swim.", "input": "horizontal", **stages}, iter)


def data_of(fields: Fields) -> str:
    if "data" not in fields:
        raise UsageError("the required parameter 'data' is missing")
    return compose(fields["data"])
