import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from toy import QUICK, toy_treebank

import udlite
from udlite.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def treebanks():
    """The folder in UDLITE_TREEBANKS, which holds UD folders at any depth."""
    if not os.environ.get("UDLITE_TREEBANKS"):
        pytest.skip("UDLITE_TREEBANKS is not set")
    return Path(os.environ["UDLITE_TREEBANKS"])


@pytest.fixture(scope="session")
def nlp():
    return udlite.load("en")


@pytest.fixture(scope="session")
def toy_model():
    return udlite.train(udlite.Document.from_conllu(toy_treebank(200)), **QUICK)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(udlite.__file__).parents[1]))

    def run(*args, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        out, err = capsysbinary.readouterr()
        lines = err.decode().splitlines(keepends=True)
        return Result(status, out.decode(), "".join(x for x in lines if "compiling" not in x))

    return run
