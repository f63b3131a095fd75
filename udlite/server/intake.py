"""How requests get in and take turns, so that none can starve the others."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

Result = TypeVar("Result")
Step = TypeVar("Step")

MAX_REQUESTS = 256  # arriving or waiting at once, which bounds memory
UPLOAD_SECONDS = 60

# Work is counted in characters of text at the default options.
SMALL = 2 * 1024  # up to here, handing it to a thread costs about as much as doing it
MEDIUM = 64 * 1024
MAX_EFFORT = 16  # how many times the largest body one request's work may be


class Client:
    """Whoever waits for an answer. Work stops when they have gone."""

    def __init__(self, request: Request) -> None:
        self._request, self._has_gone = request, threading.Event()

    async def departure(self) -> None:
        await self._request.receive()  # after the body, the only message left
        self._has_gone.set()

    def while_present(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            if self._has_gone.is_set():
                raise _gone()
            yield step


def _gone() -> HTTPException:
    return HTTPException(408, "the client has gone", {"Connection": "close"})


class Intake:
    def __init__(self, max_bytes: int, jobs: int) -> None:
        self._max_bytes = max_bytes
        self._open = 0
        self._medium, self._large = ThreadPoolExecutor(jobs), ThreadPoolExecutor(jobs)

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytes]:
        """Give a request a place, and read its body."""
        if self._open >= MAX_REQUESTS:
            raise HTTPException(503, "the server is busy", {"Retry-After": "1"})
        self._open += 1
        try:
            yield await self._read(request)
        finally:
            self._open -= 1

    async def run(
        self, client: Client, work: int, function: Callable[..., Result], *args: Any
    ) -> Result:
        """Small work runs at once on the event loop; medium and large work queue apart."""
        if work <= SMALL:
            return function(*args)
        if work > MAX_EFFORT * max(self._max_bytes, MEDIUM):
            raise HTTPException(413, "the text is too long for joint parsing with so wide a beam")
        pool = self._medium if work <= MEDIUM else self._large
        result = asyncio.get_running_loop().run_in_executor(pool, function, *args)
        departure = asyncio.create_task(client.departure())
        either: list[asyncio.Future[Any]] = [result, departure]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise _gone()
            return result.result()
        finally:
            departure.cancel()
            result.cancel()  # which takes it out of the queue

    async def _read(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))  # a chunked body declares no length
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, "the body did not arrive", {"Connection": "close"}) from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            limit = f"{self._max_bytes // 1024:,} KiB"
            advice = "send it in parts, or raise the server's --max-request-size"
            raise HTTPException(413, f"the request is larger than {limit}; {advice}")
