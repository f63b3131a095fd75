"""Packages that only some features need."""

from importlib import import_module
from typing import Any

from udlite.errors import UsageError


def import_optional(module: str, feature: str, packages: str | None = None) -> Any:
    """Import `module`, or say what to install for `feature`: `packages`, or the module's own."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        packages = packages or module.partition(".")[0]
        raise UsageError(
            f"{feature} needs {error.name}, which is not installed: pip install {packages}"
        ) from None


def import_teacher() -> None:
    for module in "torch", "transformers":
        import_optional(module, "a strong model", '"udlite[teacher]"')
