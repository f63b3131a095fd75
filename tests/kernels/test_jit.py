"""The kernel cache, on a package of its own so that little is compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import udlite

CALLEE = "from udlite.kernels.jit import helper\n@helper\ndef value():\n    return {}\n"
CALLER = "from udlite.callee import value\nfrom udlite.kernels.jit import kernel\n"
CALLER += "@kernel\ndef run():\n    return value()\n"


@pytest.fixture
def package(tmp_path):
    ((folder := tmp_path / "udlite") / "kernels").mkdir(parents=True)
    for name in "jit.py", "cache.py", "compiling.py":
        shutil.copy(Path(udlite.__file__).with_name("kernels") / name, folder / "kernels")
    for name, source in ("__init__", ""), ("callee", CALLEE.format(1)), ("caller", CALLER):
        (folder / f"{name}.py").write_text(source)
    return folder


def start(package, **variables):
    env = {
        name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"
    } | variables
    command = [sys.executable, "-Bc", "from udlite.caller import run; print(run())"]
    return subprocess.Popen(command, cwd=package.parent, env=env, stdout=-1, stderr=-1, text=True)


def finish(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return int(out), "compiling" in err


def test_two_first_runs_then_an_edited_callee_then_a_damaged_cache(package):
    results = list(map(finish, [start(package), start(package)]))
    assert {value for value, _ in results} == {1} and any(compiled for _, compiled in results)
    assert finish(start(package)) == (1, False)
    (package / "callee.py").write_text(CALLEE.format(2))
    assert finish(start(package)) == (2, True)
    for path in package.glob("__pycache__/*.nbc"):
        path.write_bytes(path.read_bytes()[:100])
    assert finish(start(package)) == (2, True)


def test_a_read_only_install(package, tmp_path):
    (blocked := package / "__pycache__").touch()  # a file in the way stops even root
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert [finish(start(package, **home)) for _ in range(2)] == [(1, True), (1, False)]
    assert finish(start(package, **dict.fromkeys(home, str(blocked / "none")))) == (1, True)


def test_a_warm_cache_is_read_where_nothing_can_be_written(package, tmp_path):
    assert finish(start(package)) == (1, True)
    caller = "import os, pathlib\nos.replace = pathlib.Path.write_bytes = os.access = None\n"
    (package.parent / "sitecustomize.py").write_text(caller)
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(package / "caller.py" / "none"))
    assert finish(start(package, PYTHONPATH=str(package.parent), **nowhere)) == (1, False)


def test_numba_disable_jit_changes_nothing(package):
    source = "from udlite.kernels.jit import helper\n@helper\ndef value():\n"
    (package / "callee.py").write_text(source + "    return sum(range(3)) + abs(min(-4, 2))\n")
    assert finish(start(package, NUMBA_DISABLE_JIT="1")) == (7, True)
