"""Imports go one way, and the commands start lightly."""

import ast
import subprocess
import sys
from pathlib import Path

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


def test_imports_go_one_way():
    upward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("udlite"):
                for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    if name != own and DEPTH.get(name, len(LAYERS)) <= DEPTH[own]:
                        upward.append(f"{path.name} imports {name}")
    assert not upward


def test_listing_models_imports_no_numpy():
    code = "import sys, udlite.cli; udlite.cli.main(['models']); assert 'numpy' not in sys.modules"
    listing = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, check=True
    )
    assert b"CC BY-SA" in listing.stdout
