"""The application on a socket."""

import gc
import logging
import socket

import uvicorn
from starlette.applications import Starlette

from udlite.errors import UsageError
from udlite.server.protocol import Protocol

SHUTDOWN_SECONDS = 10
HEADERS = [("X-Content-Type-Options", "nosniff")]  # no browser may take an echoed text for a page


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
        http=Protocol,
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
