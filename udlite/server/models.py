"""The models that a server offers, and the names that they answer to."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import udlite
from udlite.catalog import bundled_languages, read_card
from udlite.errors import UsageError
from udlite.pipeline.languages import MAX_LOADED
from udlite.pipeline.options import STAGES
from udlite.pipeline.stages import Pipeline

UDPIPE_STAGES = {"tokenize": "tokenizer", "tag": "tagger", "parse": "parser"}


_load_bundled, _read_card = lru_cache(MAX_LOADED)(udlite.load), cache(read_card)


class ServedModel(NamedTuple):
    name: str
    aliases: Sequence[str]
    source: Pipeline | str  # or a bundled language, which is loaded when it is asked for

    @staticmethod
    def load(argument: str) -> "ServedModel":
        """From `MODEL` or `NAME:ALIAS:…=MODEL`, where MODEL is a bundled name or a path."""
        names, _, path = argument.partition("=")
        if not (names and path) or os.path.exists(argument):
            names, path = "", argument
        name, *aliases = names.split(":")
        source = path if path in bundled_languages() else udlite.load(path)
        return ServedModel(name or Path(path).stem, aliases, source)

    @property
    def nlp(self) -> Pipeline:
        return _load_bundled(self.source) if isinstance(self.source, str) else self.source

    @property
    def card(self) -> dict[str, Any]:
        return _read_card(self.source) if isinstance(self.source, str) else self.source.card

    @property
    def stages(self) -> tuple[str, ...]:
        return STAGES if isinstance(self.source, str) else self.source.stages

    @property
    def licence(self) -> str:
        return str(self.card.get("licence") or "unknown")

    def card_names(self) -> list[str]:
        """Its language and treebanks, as UDPipe's clients spell them: `en`, `english-ewt`."""
        card = self.card
        names = [card.get("language"), *(data.get("treebank") for data in card.get("data", ()))]
        return [name.removeprefix("UD_").lower() for name in names if name]


class Models:
    """The first is the default. A request picks among these by name, and never names a file."""

    def __init__(self, models: Sequence[ServedModel]) -> None:
        self._all = models
        self._by_name = {"": models[0]}
        for model in models:
            if self._by_name.setdefault(model.name, model) is not model:
                raise UsageError(f"two models are called {model.name}; rename one with NAME=PATH")
        given = [(name, model) for model in models for name in (model.name, *model.aliases)]
        implied = [(name, model) for model in models for name in model.card_names()]
        for name, model in given + implied:  # as in UDPipe, the earliest takes a shared alias
            for start in accumulate(name.split("-"), "{}-{}".format):
                self._by_name.setdefault(start, model)

    def __iter__(self) -> Iterator[ServedModel]:
        return iter(self._all)

    def find(self, name: str) -> ServedModel:
        if name not in self._by_name:
            names = ", ".join(model.name for model in self._all)
            raise UsageError(f"there is no model {name[:80]!r}; this server has {names}")
        return self._by_name[name]

    def describe(self) -> dict[str, object]:
        """What `/models` answers."""
        stages = {m.name: [UDPIPE_STAGES[stage] for stage in m.stages] for m in self._all}
        return {"models": stages, "default_model": self._all[0].name}
