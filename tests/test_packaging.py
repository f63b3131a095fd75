"""setup.cfg agrees with the source and the models."""

import ast
import re
import sys
from configparser import ConfigParser
from pathlib import Path

from models import tables
from udlite.catalog import bundled_names, read_card

ROOT = Path(__file__).parents[1]
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg")
FOR_DEVELOPERS = "test", "recipes"
SOURCES = list((ROOT / "udlite").rglob("*.py"))
# The modules that are not named as their distributions are.
DISTRIBUTIONS = {"backports": "backports.zstd", "sklearn": "scikit-learn", "yaml": "PyYAML"}


def test_every_package_is_listed():
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    assert set(SETUP["options"]["packages"].split()) == packages | {"udlite.models"}


def test_every_import_is_declared():
    lists = SETUP["options.extras_require"]
    wanted = SETUP["options"]["install_requires"] + "".join(
        lists[x] for x in lists if x not in FOR_DEVELOPERS
    )
    declared = {name.replace("-", "_") for name in re.findall(r"[\w.-]+", wanted)}
    imported = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
            imported.update(name.partition(".")[0] for name in names)
    imported -= {*sys.stdlib_module_names, "compression", "udlite"}
    imported.discard("regex")  # only for making the Unicode table
    assert {DISTRIBUTIONS.get(name, name).replace("-", "_") for name in imported} <= declared


def test_the_metadata_names_each_models_licence():
    def plain(name):
        return re.sub(r"\W", "", name)

    named = set(map(plain, SETUP["metadata"]["license"].split(" AND ")))
    for model in bundled_names():
        assert set(map(plain, read_card(model)["licence"].split(" and "))) <= named, model


def test_the_page_on_the_models_agrees_with_their_cards():
    assert tables.page() == tables.PAGE.read_text("utf-8")
