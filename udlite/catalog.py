"""Find a model file and read its card. Listing models needs neither NumPy nor numba."""

import os
from pathlib import Path
from typing import Any

from udlite.errors import ModelError
from udlite.files import PathLike
from udlite.store.archive import open_model

EXTENSION = ".udlite"

# models/ is installed inside the package, and lies beside it in a checkout.
_PACKAGE = Path(__file__).parent
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob(f"*{EXTENSION}"))


def model_path(model: PathLike) -> Path:
    """A bundled name wins over a file of that name, which `./en` still reaches."""
    if isinstance(model, str) and model in bundled_names():
        return FOLDER / f"{model}{EXTENSION}"
    if not os.path.isfile(model):
        raise ModelError(
            f"{os.fspath(model)}: no such model file, and not one of the bundled models "
            f"({', '.join(bundled_names())})"
        )
    return Path(model)


def read_card(model: PathLike) -> dict[str, Any]:
    with open(model_path(model), "rb") as file, open_model(file, os.fspath(model)) as (_, header):
        return dict(header["card"])
