"""Find a model file and read its card. Listing models needs neither NumPy nor numba."""

import os
import re
from pathlib import Path
from typing import Any

from udlite.errors import ModelError
from udlite.files import PathLike
from udlite.store.archive import open_model

EXTENSION = ".udlite"
AUTO = "auto"  # English, with the other languages to hand

# models/ is installed inside the package, and lies beside it in a checkout.
_PACKAGE = Path(__file__).parent
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"

# The English names of the languages, by the codes that name their models.
_LANGUAGES = """
    ca catalan     cs czech       da danish      de german      el greek       en english
    es spanish     fa persian     fi finnish     fr french      he hebrew      hr croatian
    id indonesian  it italian     ja japanese    ko korean      lt lithuanian  lv latvian
    nl dutch       no norwegian   pl polish      pt portuguese  ro romanian    ru russian
    sk slovak      sl slovenian   sv swedish     tr turkish     uk ukrainian   vi vietnamese
    zh chinese
""".split()
CODES = dict(zip(_LANGUAGES[1::2], _LANGUAGES[::2], strict=True))


def bundled_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob(f"*{EXTENSION}"))


def bundled_languages() -> list[str]:
    return [name for name in bundled_names() if name in CODES.values()]


def language_code(name: str) -> str:
    """`pt` for `pt`, `pt-BR`, `Portuguese` or `Portuguese (Brazil)`."""
    name = re.split(r"[-_(]", name)[0].strip().lower()
    return CODES.get(name, name)


def model_path(model: PathLike) -> Path:
    """A code such as `en` wins over a file of that name, and a file over `english`."""
    name = "en" if model == AUTO else os.fspath(model)
    if not os.path.isfile(model):
        name = CODES.get(name.lower(), name.lower())
    if isinstance(model, str) and name in bundled_names():
        return FOLDER / f"{name}{EXTENSION}"
    if not os.path.isfile(model):
        raise ModelError(
            f"{os.fspath(model)}: no such model file, and not one of the bundled models "
            f"({', '.join(bundled_names())})"
        )
    return Path(model)


def read_card(model: PathLike) -> dict[str, Any]:
    with open(model_path(model), "rb") as file, open_model(file, os.fspath(model)) as (_, header):
        return dict(header["card"])
