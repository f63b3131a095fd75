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
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import udlite
from udlite import formats
from udlite.corpus.folders import find_files, output_names
from udlite.document.batch import Batch, Passage
from udlite.errors import InputError, UdliteError, UsageError
from udlite.files import PathLike
from udlite.formats import Item
from udlite.pipeline.options import Options

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

RECEIPTS = ".udlite"
BYTES_PER_THREAD = 500_000  # a file with this much for every thread is shared among them
GROUP_BYTES = 250_000
FILE_COST = 1000  # in bytes, so that empty files fill a group too


class Task(NamedTuple):
    name: str  # as the user knows it
    source: Path
    output: Path
    receipt: Path
    size: int

    @property
    def workshop(self) -> Path:
        """A folder for the unfinished output."""
        return self.receipt.with_suffix(".part")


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

    def read(self, task: Task, advance: Callable[[int], object] | None = None) -> Iterator[Item]:
        yield from formats.read(task.source, self.input_format, advance=advance, **self.reading)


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


def in_groups(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """A large file alone, and enough small ones to fill a batch."""
    group: list[Task] = []
    size = 0
    for task in tasks:
        group.append(task)
        size += task.size + FILE_COST
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def annotate_group(
    nlp: "Pipeline",
    recipe: Recipe,
    tasks: Sequence[Task],
    jobs: int = 1,
    advance: Callable[[int], object] | None = None,
) -> list[Outcome]:
    """Make the outputs that are not up to date. A bad file is an outcome like any other."""
    outcomes: list[Outcome] = []
    due: dict[Task, dict[str, str]] = {}
    for task in tasks:
        with _attempt(task, outcomes):
            if task.source.exists() and not task.source.is_file():
                raise InputError("not an ordinary file")
            made_from = {"input": digest(task.source), "recipe": json.dumps(asdict(recipe))}
            receipt = _read_receipt(task)
            if receipt.get("made_from") == made_from:
                outcomes.append(Outcome(task, receipt["words"], was_done=True))
            else:
                due[task] = made_from
    ready = _annotate_together(nlp, recipe, due) if len(due) > 1 else {}
    for task, made_from in due.items():
        with _attempt(task, outcomes):
            items = recipe.read(task, advance)
            batches = ready.get(task) or nlp.stream(items, recipe.options, jobs)
            outcomes.append(Outcome(task, _deliver(task, batches, recipe, made_from)))
    return outcomes


@contextmanager
def _attempt(task: Task, outcomes: list[Outcome]) -> Iterator[None]:
    try:
        yield
    except UsageError:  # no other file would fare better
        raise
    except (UdliteError, OSError, MemoryError) as error:
        outcomes.append(Outcome(task, error=_describe(error, task)))
    finally:
        shutil.rmtree(task.workshop, ignore_errors=True)  # and what a killed run left in it


def _annotate_together(
    nlp: "Pipeline", recipe: Recipe, tasks: Iterable[Task]
) -> dict[Task, list[Batch]]:
    """Short plain texts share batches, which is faster and changes no result."""
    texts, ready = {}, {}
    for task in tasks:
        with suppress(UdliteError, OSError):  # it fails again, and is reported, on its own
            match list(islice(recipe.read(task), 3)):
                case [Passage(text, None, closes=False, lines=False), Passage("", closes=True)]:
                    texts[task] = text
    with suppress(UdliteError):  # likewise
        documents = nlp.pipe(texts.values(), **asdict(recipe.options))
        for task, document in zip(texts, documents, strict=True):
            table = document.table
            ready[task] = [Batch(table, [Passage(texts[task])], (0, table.n_sentences))]
    return ready


def _deliver(task: Task, batches: Iterable[Batch], recipe: Recipe, made_from: Any) -> int:
    """Write the output and then its receipt. Returns the number of words."""
    words = 0

    def counted() -> Iterator[Batch]:
        nonlocal words
        for batch in batches:
            words += batch.table.n_words
            yield batch

    task.workshop.mkdir(exist_ok=True)
    draft = task.workshop / f"output{task.output.suffix}"
    formats.save(draft, formats.write(counted(), recipe.output_format))
    size = draft.stat().st_size
    task.receipt.unlink(missing_ok=True)
    task.output.parent.mkdir(parents=True, exist_ok=True)
    os.replace(draft, task.output)
    receipt = {"source": str(task.source), "made_from": made_from, "words": words, "size": size}
    task.receipt.write_text(json.dumps(receipt))
    return words


def _read_receipt(task: Task) -> dict[str, Any]:
    """Empty unless the output is as it was written."""
    receipt: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):  # a run may be killed while it writes one
        receipt = json.loads(task.receipt.read_bytes()) if task.output.exists() else {}
    owner = receipt.get("source", task.source)
    if os.path.exists(owner) and not task.source.samefile(owner):
        raise InputError(f"{task.output} was made from {owner}; delete it, or use another folder")
    return receipt if receipt and receipt["size"] == task.output.stat().st_size else {}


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
    large = BYTES_PER_THREAD * jobs
    for task in tasks:
        if task.size >= large:
            yield from annotate_group(nlp, recipe, [task], jobs, advance)
    groups = in_groups(task for task in tasks if task.size < large)
    with ThreadPoolExecutor(jobs) as pool:
        for _, future in completed(pool, partial(annotate_group, nlp, recipe), groups, 2 * jobs):
            yield from future.result()


def completed(
    executor: Executor, work: Callable[[Any], Any], groups: Iterator[list[Task]], in_flight: int
) -> Iterator[tuple[list[Task], Future[list[Outcome]]]]:
    """Each group when it ends. Those not begun are dropped if the caller stops early."""
    running: dict[Future[list[Outcome]], list[Task]] = {}
    try:
        while True:
            for group in islice(groups, in_flight - len(running)):
                running[executor.submit(work, group)] = group
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()
