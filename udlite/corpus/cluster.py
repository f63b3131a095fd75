"""Annotation on a Dask cluster whose machines share a file system. Importing this needs Dask."""

import logging
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from udlite.corpus.annotation import Outcome, Recipe, Task, annotate_file, completed
from udlite.errors import UdliteError, UsageError

if TYPE_CHECKING:
    from udlite.pipeline import Pipeline

IN_FLIGHT = 4096  # files that the scheduler knows of at a time


class Model(WorkerPlugin):
    """The scheduler hands a plugin once to each worker, even to one that joins later."""

    def __init__(self, nlp: "Pipeline") -> None:
        self.nlp = nlp


def annotate_on_cluster(
    nlp: "Pipeline", recipe: Recipe, tasks: Sequence[Task], address: str
) -> Generator[Outcome, None, None]:
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address} ({error})") from None
    name = f"udlite-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(Model(nlp), name)
            if not client.nthreads():
                logging.getLogger("udlite").warning("waiting for a worker to join %s", address)
            work = partial(annotate_on_worker, name, recipe)
            for task, future in completed(client.get_executor(pure=False), work, tasks, IN_FLIGHT):
                try:
                    yield future.result()
                except KilledWorker:
                    yield Outcome(task, error=f"{task.name}: each worker that took it died")
        except ImportError as error:
            raise UsageError(f"each worker needs this version of udlite ({error})") from None
        except (CancelledError, OSError):
            raise UdliteError(f"lost the scheduler at {address}; run this again to go on") from None
        finally:
            with suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(name)


def annotate_on_worker(plugin: str, recipe: Recipe, task: Task) -> Outcome:
    model = get_worker().plugins[plugin]
    assert isinstance(model, Model)
    return annotate_file(model.nlp, recipe, task)
