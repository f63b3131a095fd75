"""Imports go one way, and the commands start lightly."""

import ast
import subprocess
import sys
from pathlib import Path

import udlite

PACKAGE = Path(__file__).parents[1] / "udlite"
# A module imports only from its own entry and from lower rows.
LAYERS = [
    "__main__",
    "cli",
    "server",
    "corpus udpipe spacy_component",
    "training",
    "evaluation",
    "pipeline",
    "search",
    "formats",
    "catalog",
    "store",
    "bundle",
    "teacher",
    "tokenizer tagger parser",
    "grammar",
    "document",
    "drawing nn",
    "text",
    "kernels",
    "files limits optional",
    "errors",
]
DEPTH = {name: depth for depth, row in enumerate(LAYERS) for name in row.split()}


def packages_in(node):
    """Those of udlite that a node imports, or reaches through the package's front."""
    match node:
        case ast.Import(names):
            paths = [alias.name for alias in names]
        case ast.ImportFrom(module, names):
            paths = [f"{module}.{alias.name}" for alias in names]
        case ast.Attribute(ast.Name("udlite"), name):
            paths = [getattr(getattr(udlite, name), "__module__", "")]
        case _:
            paths = []
    return [path.split(".")[1] for path in paths if path.startswith("udlite.")]


def test_imports_go_one_way():
    upward = set()
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            for name in packages_in(node):
                if name != own and DEPTH.get(name, len(LAYERS)) <= DEPTH[own]:
                    upward.add(f"{path.name} imports {name}")
    assert upward == {"views.py imports search"}  # for `Document.search`, at its first call


def test_listing_models_imports_no_numpy():
    code = "import sys, udlite.cli; udlite.cli.main(['models']); assert 'numpy' not in sys.modules"
    listing = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, check=True
    )
    assert b"CC BY-SA" in listing.stdout
