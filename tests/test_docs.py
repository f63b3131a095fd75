"""Run the examples of the README and the docs, each page in an empty folder."""

import doctest
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.rst", *sorted(ROOT.glob("docs/*.rst"))]
BLOCK = re.compile(r"^\.\. code-block:: (console|pycon)\n\n((?:(?: +.*)?\n)+)", re.MULTILINE)
# A command, its continuation lines or here-document, and then its output.
COMMAND = re.compile(
    r"^\$ (.*<<'?(\w+)'?.*\n(?:.*\n)*?\2\n|(?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE
)


def run_commands(block):
    for command, _, expected in COMMAND.findall(block):
        result = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8-sig")
        assert result.returncode == 0, command + result.stderr
        if expected.strip():
            assert result.stdout.split() == expected.split(), command


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, tmp_path_factory, monkeypatch):
    script = tmp_path_factory.mktemp("bin") / "udlite"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m udlite "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            run_commands(textwrap.dedent(block))
        else:
            test = doctest.DocTestParser().get_doctest(
                textwrap.dedent(block), names, page.name, None, 0
            )
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"<([\w./-]+\.\w+)>`_|image:: (\S+)", page.read_text("utf-8"))
    assert not [target for target in map("".join, targets) if not (page.parent / target).exists()]
