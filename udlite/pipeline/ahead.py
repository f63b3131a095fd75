"""On a first run, a second process compiles the last stages while this one compiles the first."""

import atexit
import gc
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

import udlite
from udlite.document.batch import table_of_words
from udlite.document.writer import write_conllu
from udlite.kernels.cache import Cache
from udlite.pipeline.options import all_cores
from udlite.text.spelling import spell

KERNELS = {"tag": ["lemmatize"], "parse": ["lemmatize", "parse"]}


@cache
def compile_ahead(stage: str) -> None:
    """Loading a model runs a kernel, so by now it is known whether this is a first run."""
    is_python = Path(sys.executable or "").name.startswith("python")  # not a host that embeds it
    if stage not in KERNELS or not Cache.has_saved or not is_python or all_cores() < 2:
        return
    with suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, stage],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(process.kill)
        Cache.awaited |= dict.fromkeys(KERNELS[stage], process.wait)


def _compile(stage: str) -> None:
    """Kernels depend on no model's contents, so any model will do."""
    gc.disable()
    model, table = udlite.load().model, table_of_words([["word"]])
    assert model.tagger and model.parser
    spelling = spell(table.form, is_composed=True)
    model.tagger.lemmas(spelling, np.zeros(1, np.int64))
    if stage == "parse":
        model.parser.predict(table, spelling, 1)
    write_conllu(table)


if __name__ == "__main__":
    _compile(sys.argv[1])
    os._exit(0)  # tidying up would keep the other process waiting
