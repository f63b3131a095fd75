"""Many files to one output each, in a run that can be killed and taken up again."""

import json
import stat
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import udlite
from udlite import formats
from udlite.corpus.planning import Task
from udlite.document.batch import Batch, Passage
from udlite.errors import InputError, UdliteError, UsageError
from udlite.formats import Item
from udlite.formats.folders import document_id
from udlite.formats.receipts import Edited, Origin
from udlite.formats.workbook import if_fitting
from udlite.pipeline.options import Options

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

BYTES_PER_THREAD = 500_000  # a file with this much for every thread is shared among them
GROUP_BYTES = 250_000
FILE_COST = 1000  # in bytes, so that empty files fill a group too
FATES = ANNOTATED, UP_TO_DATE, KEPT, FAILED = "annotated", "up to date", "edited and kept", "failed"


class Outcome(NamedTuple):
    task: Task
    fate: str  # one of FATES
    words: int = 0
    message: str | None = None


@dataclass(frozen=True)
class Recipe:
    """How each output is made from its input."""

    model: tuple[str, ...]  # digests of the model file and of any lexicon
    options: Options = field(default_factory=Options)
    output_format: str = "conllu"
    input_format: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # for formats.read
    keep_columns: tuple[str, ...] = ()
    version: str = udlite.__version__
    force: bool = False  # replace edited outputs; no result depends on it

    def __str__(self) -> str:
        return json.dumps({name: value for name, value in asdict(self).items() if name != "force"})

    def read(self, task: Task, advance: Callable[[int], object] | None = None) -> Iterator[Item]:
        id = document_id(task.name) if self.output_format in formats.NEED_IDS else None
        options = {"advance": advance, "id": id, **self.reading}
        yield from formats.read(task.source, self.input_format, **options)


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
    due: dict[Task, Origin] = {}
    for task in tasks:
        with _attempt(task, outcomes):
            if not stat.S_ISREG(task.source.stat().st_mode):
                raise InputError("not an ordinary file")
            origin = Origin.of(task.source, str(recipe))
            if outcome := _done_before(task, origin, recipe.force):
                outcomes.append(outcome)
            else:
                due[task] = origin
    ready = _annotate_together(nlp, recipe, due) if len(due) > 1 else {}
    for task, origin in due.items():
        with _attempt(task, outcomes):
            items = recipe.read(task, advance)
            if recipe.output_format == "xlsx":
                items = if_fitting(
                    items, partial(nlp.stream, options=Options("tokenize"), jobs=jobs)
                )
            batches = ready.get(task) or nlp.stream(items, recipe.options, jobs)
            outcomes.append(Outcome(task, ANNOTATED, _deliver(task, batches, recipe, origin)))
    return outcomes


def _done_before(task: Task, origin: Origin, force: bool) -> Outcome | None:
    try:
        receipt = task.output.check(origin, force)
    except Edited as edit:
        receipt = task.output.receipt()
        if receipt and receipt.origin.content == origin.content:
            task.output.renew(receipt, receipt.origin._replace(source=origin.source))
            return Outcome(task, KEPT, message=str(edit))
        raise InputError(f"its text has changed, but {edit}") from None
    if receipt is None or receipt.origin._replace(source=origin.source) != origin:
        return None
    task.output.renew(receipt, origin)
    return Outcome(task, UP_TO_DATE, receipt.words)


@contextmanager
def _attempt(task: Task, outcomes: list[Outcome]) -> Iterator[None]:
    try:
        with task.output.workshop():
            yield
    except UsageError:  # no other file would fare better
        raise
    except (UdliteError, OSError, MemoryError) as error:
        outcomes.append(Outcome(task, FAILED, message=_describe(error, task)))


def _annotate_together(
    nlp: "Pipeline", recipe: Recipe, tasks: Iterable[Task]
) -> dict[Task, list[Batch]]:
    """Short plain texts share batches, which is faster and changes no result."""
    passages, ready = {}, {}
    for task in tasks:
        if (recipe.input_format or formats.format_of(task.source)) not in (None, "text"):
            continue
        with suppress(UdliteError, OSError):  # it fails again, and is reported, on its own
            match list(islice(recipe.read(task), 3)):
                case [Passage(text, id, closes=False), Passage("", closes=True)]:
                    passages[task] = nlp.with_language(Passage(text, id))
    with suppress(UdliteError):  # likewise
        documents = nlp.pipe((text for text, *_ in passages.values()), **asdict(recipe.options))
        for task, document in zip(passages, documents, strict=True):
            table = document.table
            ready[task] = [Batch(table, [passages[task]], (0, table.n_sentences))]
    return ready


def _deliver(task: Task, batches: Iterable[Batch], recipe: Recipe, origin: Origin) -> int:
    """Returns the number of words."""
    words = 0

    def counted() -> Iterator[Batch]:
        nonlocal words
        for batch in batches:
            words += batch.table.n_words
            yield batch

    draft = task.output.draft(formats.write(counted(), recipe.output_format, recipe.keep_columns))
    task.output.deliver(draft, origin, words, recipe.force)
    return words


def _describe(error: Exception, task: Task) -> str:
    cause = str(error) or "out of memory"
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename or task.output.path}: {error.strerror}"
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
