"""Gather a stream into batches, and work on them in order on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from udlite.document.batch import Passage
from udlite.pipeline.languages import Given
from udlite.tokenizer.cutter import Cutter

Job = TypeVar("Job")
Result = TypeVar("Result")

# Batches start small, for a quick first answer, and double.
FIRST_BATCH, FULL_BATCH = 1 << 12, 1 << 18  # characters
PASSAGE_COST = 32  # in characters, so that empty texts fill a batch too


def gather(
    items: Iterable[Passage | Given | None], cutter: Cutter
) -> Iterator[list[Passage] | Given | None]:
    """Batches of whole paragraphs. Tables and None, which means idle, pass through in place."""
    batch: list[Passage] = []
    size, wanted = 0, FIRST_BATCH

    def fill(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
        nonlocal size
        for passage in passages:
            # Only a huge passage can be refused, and it should take no others with it.
            if batch and (batch[0].lines != passage.lines or len(passage.text) > FULL_BATCH):
                yield from flush()
            batch.append(passage)
            size += len(passage.text) + PASSAGE_COST
            if size >= wanted:
                yield from flush()

    def flush() -> Iterator[list[Passage]]:
        nonlocal batch, size, wanted
        if batch:
            full, batch, size, wanted = batch, [], 0, min(2 * wanted, FULL_BATCH)
            yield full

    try:
        for item in items:
            if isinstance(item, Passage):
                yield from fill(cutter.feed(item))
                continue
            yield from fill(cutter.idle() if item is None else cutter.close())
            yield from flush()
            yield item
    except Exception:
        yield from flush()  # what came before a fault is still answered
        raise
    yield from fill(cutter.close())
    yield from flush()


def map_in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job | None], threads: int
) -> Iterator[Result]:
    """None finishes all that has been started. Only a few jobs are read ahead."""
    if threads == 1:
        yield from (work(job) for job in jobs if job is not None)
        return
    pending: deque[Future[Result]] = deque()
    pool, remaining = ThreadPoolExecutor(threads), iter(jobs)
    try:
        fault = None
        while True:
            try:
                job = next(remaining)
            except StopIteration:
                break
            except Exception as error:
                fault = error
                break
            if job is not None:
                pending.append(pool.submit(work, job))
            while pending and (job is None or len(pending) > threads + 1 or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        if fault:
            raise fault
    finally:
        pool.shutdown(cancel_futures=True)
