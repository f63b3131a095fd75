"""The addresses, as an ASGI application."""

import logging
import traceback
from collections.abc import Callable, Sequence
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from udlite.errors import UdliteError
from udlite.server import answers, page
from udlite.server.forms import Fields, decode, read_form, read_query
from udlite.server.intake import Client, Intake
from udlite.server.models import UDPIPE_STAGES, Models, ServedModel

EXPOSED = ["X-Billing-Input-NFC-Len", "X-Model-Licence"]  # to the pages of other sites

Answer = Callable[[ServedModel, Fields, answers.Watch], Response]

logger = logging.getLogger("udlite")


def create_app(models: Models, intake: Intake, origins: Sequence[str] = ()) -> Starlette:
    """`origins` are the other sites whose pages may call the API, or `*` for all."""

    def route(path: str, answer: Answer, stage: str | None = None) -> Route:
        def read_fields(query: bytes, kind: str, body: bytes) -> Fields:
            if stage is None:
                return read_query(query) | read_form(kind, body)
            return answers.weblicht_fields(stage, read_query(query)) | {"data": decode(body)}

        async def respond(request: Request) -> Response:
            query, kind = request.scope["query_string"], request.headers.get("content-type", "")
            _check_origin(request, origins)
            async with intake.admit(request) as body:
                client, size = Client(request), len(query) + len(body)
                fields = await intake.run(client, size, read_fields, query, kind, body)
                model, work = models.find(fields.get("model", "")), answers.work(fields)
                response = await intake.run(
                    client, work, answer, model, fields, client.while_present
                )
            response.headers["X-Model-Licence"] = quote(model.licence, " /:;,()+")
            return response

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

    weblicht = [route(f"/weblicht/{stage}", answers.weblicht, stage) for stage in UDPIPE_STAGES]
    fixed = {"/models": JSONResponse(models.describe()), **page.page_files(models)}
    sharing = Middleware(
        CORSMiddleware, origins, ["GET", "POST"], allow_headers=["*"], expose_headers=EXPOSED
    )
    return Starlette(
        routes=[
            route("/process", answers.process),
            route("/view", page.view),
            *weblicht,
            *(Route(path, response, methods=["GET", "POST"]) for path, response in fixed.items()),
        ],
        middleware=[sharing] if origins else [],
        exception_handlers={HTTPException: _report},
    )


def _check_origin(request: Request, origins: Sequence[str]) -> None:
    """A browser hides the answer from another site's page, but would still ask for the work."""
    headers = request.headers
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if is_foreign and not is_link and not {"*", headers.get("origin")}.intersection(origins):
        raise HTTPException(403, "a page of another site may call only with --allow-origin")


async def _report(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return PlainTextResponse(f"{error.detail}\n", error.status_code, error.headers)
