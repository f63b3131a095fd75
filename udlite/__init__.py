"""Raw text to Universal Dependencies, fast, on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from udlite.errors import InputError, LimitError, ModelError, UdliteError, UsageError

if TYPE_CHECKING:
    from udlite.corpus.reading import read
    from udlite.document.views import Document
    from udlite.document.words import Sentence, Span, Token, Word
    from udlite.evaluation.metrics import evaluate
    from udlite.evaluation.models import evaluate_model
    from udlite.pipeline.stages import Pipeline, load
    from udlite.search.matches import Match
    from udlite.training.run import train

__version__ = "2.0.0"
__all__ = [
    "Document",
    "InputError",
    "LimitError",
    "Match",
    "ModelError",
    "Pipeline",
    "Sentence",
    "Span",
    "Token",
    "UdliteError",
    "UsageError",
    "Word",
    "evaluate",
    "evaluate_model",
    "load",
    "read",
    "train",
]

# Imported on first use, so that `udlite --help` does not wait for numba.
_HOMES = {
    "Document": "udlite.document.views",
    "Sentence": "udlite.document.words",
    "Span": "udlite.document.words",
    "Token": "udlite.document.words",
    "Word": "udlite.document.words",
    "evaluate": "udlite.evaluation.metrics",
    "evaluate_model": "udlite.evaluation.models",
    "Pipeline": "udlite.pipeline.stages",
    "load": "udlite.pipeline.stages",
    "read": "udlite.corpus.reading",
    "Match": "udlite.search.matches",
    "train": "udlite.training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'udlite' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
