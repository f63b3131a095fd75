"""Annotation on a Dask cluster whose machines share a file system. Importing this needs Dask."""

import asyncio
import logging
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from distributed import Client, KilledWorker, Security, WorkerPlugin, get_worker
from distributed.comm import connect

from udlite.corpus.annotation import FAILED, Outcome, Recipe, annotate_group, completed, in_groups
from udlite.corpus.planning import Task
from udlite.errors import UdliteError, UsageError

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

IN_FLIGHT = 4096  # groups of files that the scheduler knows of at a time


class ModelPlugin(WorkerPlugin):
    """The scheduler hands a plugin once to each worker, even to one that joins later."""

    def __init__(self, nlp: "Pipeline") -> None:
        self.nlp = nlp


def annotate_on_cluster(
    nlp: "Pipeline", recipe: Recipe, tasks: Sequence[Task], address: str
) -> Generator[Outcome, None, None]:
    try:
        asyncio.run(_knock(address))
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address} ({error})") from None
    name = f"udlite-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(ModelPlugin(nlp), name)
            if not client.nthreads():
                logging.getLogger("udlite").warning("waiting for a worker to join %s", address)
            work = partial(annotate_on_worker, name, recipe)
            executor = client.get_executor(pure=False)
            for group, future in completed(executor, work, in_groups(tasks), IN_FLIGHT):
                try:
                    yield from future.result()
                except KilledWorker:
                    for task in group:
                        cause = f"{task.name}: each worker that took it died"
                        yield Outcome(task, FAILED, message=cause)
        except ImportError as error:
            raise UsageError(f"each worker needs this version of udlite ({error})") from None
        except (CancelledError, OSError):
            raise UdliteError(f"lost the scheduler at {address}; run this again to go on") from None
        finally:
            with suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(name)


async def _knock(address: str) -> None:
    """A Client that fails to connect holds up the end of the program for a minute."""
    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()


def annotate_on_worker(plugin: str, recipe: Recipe, group: list[Task]) -> list[Outcome]:
    model = get_worker().plugins[plugin]
    assert isinstance(model, ModelPlugin)
    return annotate_group(model.nlp, recipe, group)
