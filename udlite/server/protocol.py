"""uvicorn's fast HTTP protocol, with the limits that it lacks."""

import asyncio
from typing import Any

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024
HEAD_SECONDS = 10  # for a request's address and headers to arrive
STALL_SECONDS = 60  # for a client to take any more of its answer


class _Parser(HttpRequestParser):
    """It stops at an offer to change protocols, and keeps the bytes that follow the headers."""

    def __init__(self, protocol: "Protocol") -> None:
        super().__init__(protocol)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's own has
        self.rest = b""

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except HttpParserUpgrade as offer:
            self.rest = data[offer.args[0] :]


class Protocol(HttpToolsProtocol):
    parser: _Parser
    _held = 0  # bytes since the last body or request ended
    _plain_head = b""  # of a request that offered another protocol, without the offer
    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.parser = _Parser(self)
        self._timer = self.loop.call_later(HEAD_SECONDS, self._drop)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self._held += len(data)
        super().data_received(data)
        while self._plain_head:  # the parser skipped that request's body, so start it again
            data, self._plain_head = self._plain_head + self.parser.rest, b""
            self.parser = _Parser(self)
            super().data_received(data)
        if self._held > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("")

    def on_headers_complete(self) -> None:
        method = self.parser.get_method()
        if self.parser.should_upgrade() and method != b"CONNECT":
            start = b"%s %s HTTP/%s" % (method, self.url, self.parser.get_http_version().encode())
            headers = (b": ".join(header) for header in self.headers if header[0] != b"upgrade")
            self._plain_head = b"\r\n".join([start, *headers, b"\r\n"])
        else:
            self._timer.cancel()
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._plain_head:
            self._held = 0
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline and self in self.connections:
            self._timer.cancel()
            self._timer = self.loop.call_later(HEAD_SECONDS, self._drop)
        super().on_response_complete()

    def _drop(self, unsent_before: int = 0) -> None:
        """End the connection, unless its client is still taking an answer."""
        unsent = self.transport.get_write_buffer_size()
        if unsent in (0, unsent_before):
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(STALL_SECONDS, self._drop, unsent)

    def send_400_response(self, msg: str) -> None:
        too_long = "the address and headers are longer than 64 KiB; send the text by POST\n"
        super().send_400_response(too_long if self._held > MAX_HEAD_BYTES else msg)
