"""Time calls and commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+popcnt,+sse4.2",
}
# A child's peak memory starts at its parent's, so commands are started by a small go-between.
_LAUNCH = (
    "import resource, subprocess, sys, time; started = time.perf_counter();"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Run(NamedTuple):
    seconds: float
    megabytes: float


def best_time(call: Callable[[], Any], repeats: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def command(*args: str | Path, repeats: int = 3, env: dict[str, str] | None = None) -> Run:
    """The quickest of some runs of `udlite ARGS`, process start to exit."""

    def once() -> Run:
        line = [sys.executable, "-c", _LAUNCH, sys.executable, "-m", "udlite", *map(str, args)]
        seconds, peak = subprocess.check_output(line, env=os.environ | (env or {})).split()
        return Run(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)

    return min(once() for _ in range(repeats))
