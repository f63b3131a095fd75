"""Raw text to Universal Dependencies, fast, on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from udlite.errors import InputError, LimitError, ModelError, UdliteError, UsageError

if TYPE_CHECKING:
    from udlite.document.views import Document, Sentence, Token, Word
    from udlite.evaluation.metrics import evaluate
    from udlite.evaluation.models import evaluate_model
    from udlite.pipeline.stages import Pipeline, load
    from udlite.training.run import train

__version__ = "1.0.0"
__all__ = [
    "Document",
    "InputError",
    "LimitError",
    "ModelError",
    "Pipeline",
    "Sentence",
    "Token",
    "UdliteError",
    "UsageError",
    "Word",
    "evaluate",
    "evaluate_model",
    "load",
    "train",
]

# Imported on first use, so that `udlite --help` does not wait for numba.
_HOMES = {
    "Document": "udlite.document.views",
    "Sentence": "udlite.document.views",
    "Token": "udlite.document.views",
    "Word": "udlite.document.views",
    "evaluate": "udlite.evaluation.metrics",
    "evaluate_model": "udlite.evaluation.models",
    "Pipeline": "udlite.pipeline.stages",
    "load": "udlite.pipeline.stages",
    "train": "udlite.training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'udlite' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
