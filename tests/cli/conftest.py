import io
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import udlite
from udlite.cli import main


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
