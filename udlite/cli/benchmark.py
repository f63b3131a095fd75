"""`udlite benchmark`."""

import argparse
import io
import json
import platform
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import udlite
from udlite import formats
from udlite.cli.progress import Progress
from udlite.cli.sample import sample_text
from udlite.cli.tables import tabulate
from udlite.errors import InputError
from udlite.pipeline.options import Options, all_cores

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

SAMPLE_CHARACTERS, MOST_CHARACTERS = 3_000_000, 10_000_000
REPEATS = 2


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        metavar="FILE",
        help="plain text, of which the start is used; default: made-up English",
    )
    add("-m", "--model", default="en", metavar="NAME|PATH", help="default: the bundled en")
    add("--encoding", default="utf-8", metavar="NAME", help="of the file; default: utf-8")
    add("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    nlp = udlite.load(args.model)
    data = (
        _start_of(args.file, args.encoding) if args.file else sample_text(SAMPLE_CHARACTERS)
    ).encode()
    stages = [stage for stage in nlp.stages if "tokenize" in nlp.stages] or ["tokenize"]
    if not _annotate(nlp, data[:100_000].decode(errors="ignore").encode(), stages[-1], 1)[0]:
        raise InputError(f"{args.file} starts with no text")
    rates: dict[str, dict[str, int]] = {}
    with Progress() as progress:
        earlier = 0.0
        for stage in stages:
            progress.show(f"timing {stage}")
            words, one = min(_annotate(nlp, data, stage, 1) for _ in range(REPEATS))
            _, many = min(_annotate(nlp, data, stage, all_cores()) for _ in range(REPEATS))
            seconds = {
                "stage_alone": one - earlier if one > earlier else one,
                "one_core": one,
                "all_cores": many,
            }
            rates[stage], earlier = {name: round(words / s) for name, s in seconds.items()}, one
    report: dict[str, Any] = {
        "processor": processor_name(),
        "cores": all_cores(),
        "model": args.model,
        "words": words,
        "words_per_second": rates,
        "startup_seconds": round(min(_start_up(args.model, stages[-1]) for _ in range(REPEATS)), 2),
        "peak_memory_mb": _peak_megabytes(),
    }
    print(json.dumps(report, indent=2) if args.json else _as_table(report))


def processor_name() -> str:
    if sys.platform == "darwin":
        return subprocess.getoutput("sysctl -n machdep.cpu.brand_string")
    info = Path("/proc/cpuinfo")
    match = re.search(
        r"^model name\s*: (.+)", info.read_text() if info.exists() else "", re.MULTILINE
    )
    return match[1] if match else platform.processor() or platform.machine()


def _start_of(path: str, encoding: str) -> str:
    text = ""
    for chunk in filter(None, formats.open_source(path, encoding).chunks):
        text += chunk
        if len(text) >= MOST_CHARACTERS:
            break
    return text


def _annotate(nlp: "Pipeline", data: bytes, stage: str, jobs: int) -> tuple[int, float]:
    """The words, and the seconds from bytes of text to bytes of CoNLL-U."""
    counts, started = [], time.perf_counter()
    for batch in nlp.stream(formats.read(io.BytesIO(data), "text"), Options(stage), jobs):
        counts.append(batch.table.n_words)
        list(formats.write([batch]))
    return sum(counts), time.perf_counter() - started


def _start_up(model: str, stage: str) -> float:
    started, command = (
        time.perf_counter(),
        [sys.executable, "-m", "udlite", stage, f"--model={model}"],
    )
    subprocess.run(command, input=b"Otters swim.\n", capture_output=True, check=True)
    return time.perf_counter() - started


def _peak_megabytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def _as_table(report: dict[str, Any]) -> str:
    rows = [(stage, *rates.values()) for stage, rates in report["words_per_second"].items()]
    memory = report["peak_memory_mb"]
    return "\n".join(
        [
            f"{report['processor']}, {report['cores']} cores",
            f"Model {report['model']}, {report['words']:,} words",
            "",
            *tabulate(["Words/s", "This stage alone", "From text, one core", "All cores"], rows),
            "",
            f"Start-up: {report['startup_seconds']:.2f} s for one sentence, process start to exit",
            f"Peak memory: {f'{memory} MB' if memory else 'unknown'}",
        ]
    )
