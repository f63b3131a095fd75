"""How requests get in and take turns, so that none can starve the others."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

MAX_REQUESTS = 256  # arriving or waiting at once, which bounds memory
UPLOAD_SECONDS = 60

# Up to this many bytes, handing work to a thread costs about as much as doing it.
SMALL = 2 * 1024
MEDIUM = 64 * 1024


class Intake:
    """Small requests run at once on the event loop; medium and large ones queue apart."""

    def __init__(self, max_bytes: int, jobs: int) -> None:
        self._max_bytes = max_bytes
        self._open = 0
        self._medium = ThreadPoolExecutor(jobs)
        self._large = ThreadPoolExecutor(jobs)

    async def serve(self, request: Request, answer: Callable[[bytes], Response]) -> Response:
        """Read the body, and call `answer` with it when its turn comes."""
        if self._open >= MAX_REQUESTS:
            raise HTTPException(503, "the server is busy", {"Retry-After": "1"})
        self._open += 1
        try:
            body = await self._read(request)
            size = len(body) + len(request.scope["query_string"])
            if size <= SMALL:
                return answer(body)
            pool = self._medium if size <= MEDIUM else self._large
            return await asyncio.get_running_loop().run_in_executor(pool, answer, body)
        finally:
            self._open -= 1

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
