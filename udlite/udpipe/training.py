"""`--train`: UDPipe's training options as arguments of `udlite.train`."""

from typing import Any

from udlite.errors import UsageError
from udlite.pipeline.stages import Pipeline, load
from udlite.udpipe.request import NONE, parse_options, whole_number

# For each part, the options that have a counterpart. The rest tune networks that udlite lacks.
_ARGUMENTS = {
    "tokenizer": {"from_model": "base", "epochs": "tokenizer_epochs", "detokenize": "text"},
    "tagger": {
        "from_model": "base",
        "iterations": "tagger_epochs",
        "dictionary_file": "dictionary",
    },
    "parser": {
        "from_model": "base",
        "iterations": "parser_epochs",
        "embedding_form_file": "vectors",
    },
}


def training_arguments(
    tokenizer: str | None, tagger: str | None, parser: str | None, unused: list[str]
) -> dict[str, Any]:
    """Each option that has no counterpart adds a message to `unused`."""
    arguments: dict[str, Any] = {"parts": []}
    reused: list[str] = []
    for (part, known), string in zip(_ARGUMENTS.items(), (tokenizer, tagger, parser), strict=True):
        if string == NONE:
            continue
        options = parse_options(string, part, known, unused)
        (reused if "from_model" in options else arguments["parts"]).append(part)
        for option, value in options.items():
            name = known[option]
            is_count = name.endswith("_epochs")
            chosen = whole_number(options, option) if is_count else value.removeprefix("file:")
            if arguments.setdefault(name, chosen) != chosen:
                raise UsageError("from_model must name the same model for every part")
    if not arguments["parts"]:
        raise UsageError("there is nothing to train: every part is none or from_model")
    if reused:
        base = load(arguments["base"])
        dropped: dict[str, Any] = {part: None for part in _ARGUMENTS if part not in reused}
        arguments["base"] = Pipeline(base.model._replace(**dropped), base.card)
    return arguments
