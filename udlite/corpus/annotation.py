"""Many files to one output each, in a run that can be killed and taken up again.

An output moves into place when it is whole, and then gets a receipt that says what it was made
from. Nothing else is recorded, so workers need nothing in common but the file system.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import udlite
from udlite import formats
from udlite.corpus.folders import find_files, output_names
from udlite.document.batch import Batch
from udlite.errors import InputError, UdliteError, UsageError
from udlite.files import PathLike
from udlite.options import Options

if TYPE_CHECKING:
    from udlite.pipeline import Pipeline

RECEIPTS = ".udlite"
BYTES_PER_THREAD = 500_000  # a file with this much for every thread is shared among them


class Task(NamedTuple):
    name: str  # as the user knows it
    source: Path
    output: Path
    receipt: Path
    size: int


class Outcome(NamedTuple):
    task: Task
    words: int = 0
    was_done: bool = False  # by an earlier run
    error: str | None = None


@dataclass(frozen=True)
class Recipe:
    """All that an output depends on, apart from its input."""

    model: tuple[str, ...]  # digests of the model file and of any lexicon
    options: Options = field(default_factory=Options)
    output_format: str = "conllu"
    input_format: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # for formats.read
    version: str = udlite.__version__


def digest(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def plan(
    inputs: Sequence[PathLike], folder: PathLike, extension: str, also_read: Iterable[PathLike] = ()
) -> list[Task]:
    """A task for each file, the largest first, so that no worker is left alone with one."""
    folder = Path(folder).resolve()
    if any(Path(path).resolve() == folder for path in inputs):
        raise UsageError(f"{folder} is also an input; choose another output folder")
    files = find_files(inputs, skip=folder)
    read = {os.path.realpath(path) for path in (*files, *also_read)}
    tasks = []
    for file, name in zip(files, output_names(inputs, files), strict=True):
        output = folder / f"{name}{extension}"
        if os.path.realpath(output) in read:
            raise UsageError(f"{output} is also an input; choose another output folder")
        key = hashlib.sha256(os.fsencode(f"{name}{extension}")).hexdigest()[:32]
        size = os.path.getsize(file) if os.path.isfile(file) else 0
        tasks.append(Task(file, Path(file).absolute(), output, folder / RECEIPTS / key, size))
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    return sorted(tasks, key=lambda task: -task.size)


def annotate_file(
    nlp: "Pipeline",
    recipe: Recipe,
    task: Task,
    jobs: int = 1,
    advance: Callable[[int], object] | None = None,
) -> Outcome:
    """Make the task's output, unless it is up to date. A bad file is an outcome like others."""
    workshop = task.receipt.with_suffix(".part")
    words = 0

    def counted(batches: Iterable[Batch]) -> Iterator[Batch]:
        nonlocal words
        for batch in batches:
            words += batch.table.n_words
            yield batch

    try:
        if task.source.exists() and not task.source.is_file():
            raise InputError(f"{task.name}: not an ordinary file")
        made_from = {"input": digest(task.source), "recipe": json.dumps(asdict(recipe))}
        receipt = _read_receipt(task)
        if receipt.get("made_from") == made_from and receipt["size"] == task.output.stat().st_size:
            return Outcome(task, receipt["words"], was_done=True)
        workshop.mkdir(exist_ok=True)
        items = formats.read(task.source, recipe.input_format, advance=advance, **recipe.reading)
        batches = counted(nlp.stream(items, recipe.options, jobs))
        draft = workshop / f"output{task.output.suffix}"
        formats.save(draft, formats.write(batches, recipe.output_format))
        receipt = {"source": str(task.source), "made_from": made_from, "words": words}
        task.receipt.unlink(missing_ok=True)
        task.output.parent.mkdir(parents=True, exist_ok=True)
        os.replace(draft, task.output)
        task.receipt.write_text(json.dumps(receipt | {"size": task.output.stat().st_size}))
        return Outcome(task, words)
    except UsageError:  # no other file would fare better
        raise
    except (UdliteError, OSError, MemoryError) as error:
        return Outcome(task, error=_describe(error, task))
    finally:
        shutil.rmtree(workshop, ignore_errors=True)  # and what a killed run left in it


def _read_receipt(task: Task) -> dict[str, Any]:
    receipt: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):  # a run may be killed while it writes one
        receipt = json.loads(task.receipt.read_bytes()) if task.output.exists() else {}
    owner = receipt.get("source", task.source)
    if os.path.exists(owner) and not task.source.samefile(owner):
        raise InputError(f"{task.output} was made from {owner}; delete it, or use another folder")
    return receipt


def _describe(error: Exception, task: Task) -> str:
    cause = str(error) or "out of memory"
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename or task.output}: {error.strerror}"
    if cause.startswith(str(task.source)):
        return task.name + cause.removeprefix(str(task.source))
    return cause if cause.startswith(task.name) else f"{task.name}: {cause}"


def annotate_locally(
    nlp: "Pipeline",
    recipe: Recipe,
    tasks: Sequence[Task],
    jobs: int = 1,
    advance: Callable[[int], object] | None = None,
) -> Generator[Outcome, None, None]:
    """Large files one at a time on all threads, telling `advance` their bytes; then small ones."""
    large = BYTES_PER_THREAD * jobs if jobs > 1 else 0
    for task in tasks:
        if task.size >= large:
            yield annotate_file(nlp, recipe, task, jobs, advance)
    small = (task for task in tasks if task.size < large)
    with ThreadPoolExecutor(jobs) as pool:
        for _, future in completed(pool, partial(annotate_file, nlp, recipe), small, 2 * jobs):
            yield future.result()


def completed(
    executor: Executor, work: Callable[[Task], Outcome], tasks: Iterable[Task], in_flight: int
) -> Iterator[tuple[Task, Future[Outcome]]]:
    """Each task when it ends. Those not begun are dropped if the caller stops early."""
    tasks, running = iter(tasks), dict[Future[Outcome], Task]()
    try:
        while True:
            for task in islice(tasks, in_flight - len(running)):
                running[executor.submit(work, task)] = task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()
