"""`udlite serve`."""

import argparse
import re

from udlite.cli.annotate import positive
from udlite.optional import import_optional
from udlite.pipeline.options import all_cores

PACKAGES = "starlette uvicorn httptools python-multipart"


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def origin(text: str) -> str:
    """As browsers spell it."""
    if not re.fullmatch(r"\*|null|[\w+.-]+://[^/\s*]+/?", text):
        raise argparse.ArgumentTypeError(f"expected * or a site as https://host, not {text!r}")
    return text.lower().removesuffix("/")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        metavar="MODEL",
        help="a bundled name or a path, or NAME:ALIAS=MODEL to rename it; the first is the "
        "default; default: all bundled languages",
    )
    add("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer only")
    add("--port", type=port, default=8001, help="0 picks a free one; default: 8001")
    add(
        "--allow-origin",
        action="append",
        default=[],
        type=origin,
        metavar="ORIGIN",
        help="a site whose pages may call the API, as https://example.org, or *; may be repeated",
    )
    add(
        "--max-request-size",
        type=positive,
        default=1024,
        metavar="KIB",
        help="refuse a larger body; default: 1024",
    )
    add("-j", "--jobs", type=positive, metavar="N", help="large requests at once; default: cores")


def run(args: argparse.Namespace) -> None:
    for module in PACKAGES.replace("-", "_").split():
        import_optional(module, "udlite serve", PACKAGES)
    from udlite.catalog import bundled_languages
    from udlite.server.answers import warm_up
    from udlite.server.app import create_app
    from udlite.server.intake import Intake
    from udlite.server.listen import bind, listen
    from udlite.server.models import Models, ServedModel

    with bind(args.host, args.port) as listener:
        names = args.models or dict.fromkeys(["en", *bundled_languages()])
        models = [ServedModel.load(name) for name in names]
        intake = Intake(args.max_request_size * 1024, args.jobs or all_cores())
        app = create_app(Models(models), intake, args.allow_origin)
        warm_up(models[0])
        listen(app, listener)
