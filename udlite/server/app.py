"""The addresses, as an ASGI application."""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from importlib.resources import files

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from udlite.drawing.page import STYLE
from udlite.errors import UdliteError
from udlite.server import answers
from udlite.server.forms import Fields, decode, read_form, read_query
from udlite.server.intake import Intake
from udlite.server.models import UDPIPE_STAGES, Model, Models

# The page may run its own script and call its own server, and nothing else.
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'"
)

logger = logging.getLogger("udlite")


def create_app(models: Models, intake: Intake) -> Starlette:
    def route(path: str, answer: Callable[[Model, Fields], Response], raw: bool = False) -> Route:
        def read_fields(query: bytes, kind: str, body: bytes) -> Fields:
            return read_query(query) | ({"data": decode(body)} if raw else read_form(kind, body))

        async def respond(request: Request) -> Response:
            query, kind = request.scope["query_string"], request.headers.get("content-type", "")
            async with intake.admit(request) as body:
                fields = await intake.run(len(query) + len(body), read_fields, query, kind, body)
                model = models.find(fields.get("model", ""))
                return await intake.run(answers.work(fields), answer, model, fields)

        async def endpoint(request: Request) -> Response:
            try:
                return await respond(request)
            except UdliteError as error:
                raise HTTPException(400, str(error)) from None
            except HTTPException:
                raise
            except Exception as error:
                # Without its message, which might quote the request.
                frames = "".join(traceback.format_tb(error.__traceback__))
                logger.error("%s failed with %s\n%s", path, type(error).__name__, frames)
                raise HTTPException(500, "udlite failed; the server's log says where") from None

        return Route(path, endpoint, methods=["GET", "POST"])

    def read(name: str) -> str:
        return files("udlite.server").joinpath(name).read_text("utf-8")

    weblicht = [
        route(f"/weblicht/{stage}", partial(answers.weblicht, stage), raw=True)
        for stage in UDPIPE_STAGES
    ]
    fixed = {
        "/models": JSONResponse(models.describe()),
        "/": Response(read("index.html"), 200, {"Content-Security-Policy": POLICY}, "text/html"),
        "/page.css": Response(STYLE + read("page.css"), media_type="text/css"),
        "/page.js": Response(read("page.js"), media_type="text/javascript"),
    }
    return Starlette(
        routes=[
            route("/process", answers.process),
            route("/view", answers.view),
            *weblicht,
            *(Route(path, response, methods=["GET", "POST"]) for path, response in fixed.items()),
        ],
        exception_handlers={HTTPException: _report},
    )


async def _report(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return PlainTextResponse(f"{error.detail}\n", error.status_code, error.headers)
