"""The application on a socket."""

import gc
import logging
import socket

import uvicorn
from starlette.applications import Starlette
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from udlite.errors import UsageError

MAX_HEAD_BYTES = 64 * 1024
SHUTDOWN_SECONDS = 10
# Any site may call the API, as with UDPipe; no browser may take an echoed text for a page.
HEADERS = [("Access-Control-Allow-Origin", "*"), ("X-Content-Type-Options", "nosniff")]


class _BoundedProtocol(HttpToolsProtocol):
    """uvicorn's fast parser would keep a request's address and headers at any length."""

    _held = 0

    def data_received(self, data: bytes) -> None:
        self._held += len(data)
        super().data_received(data)
        if self._held > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("")

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._held = 0
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        too_long = "the address and headers are longer than 64 KiB; send the text by POST\n"
        super().send_400_response(too_long if self._held > MAX_HEAD_BYTES else msg)


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit this. Without it, a reply's body waits for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def listen(app: Starlette, listener: socket.socket) -> None:
    """Serve until a signal comes, and then finish the requests that are under way."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bad requests
    config = uvicorn.Config(
        app,
        http=_BoundedProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # an address holds the text of a GET request
        proxy_headers=False,
        server_header=False,
        headers=HEADERS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if ":" in host else host
    logging.getLogger("udlite").info("listening on http://%s:%d/ (Ctrl-C stops)", address, port)
    gc.freeze()  # or each full collection would hold up requests to walk the compiler's objects
    uvicorn.Server(config).run([listener])
