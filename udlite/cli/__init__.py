"""The `udlite` command: picks a subcommand, and turns every way of ending into an exit status.

A command's module has `configure(parser)` and `run(args)`, which may return an exit status. It
is imported only when chosen, and leaves heavy imports to `run`, so that help appears at once.
"""

import argparse
import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from udlite import __version__
from udlite.cli.progress import MessageHandler
from udlite.errors import UdliteError, UsageError

COMMANDS = {
    "tokenize": ("annotate", "split text into sentences and words"),
    "tag": ("annotate", "add lemmas, parts of speech and features"),
    "parse": ("annotate", "add dependency trees, and all that they need"),
    "convert": ("convert", "change the format, with no model"),
    "search": ("search", "find and count patterns, in raw or parsed text"),
    "train": ("train", "make a model from a treebank"),
    "evaluate": ("evaluate", "score a model or its output against a treebank"),
    "benchmark": ("benchmark", "measure words per second on this computer"),
    "models": ("models", "list the bundled models, or show one model's card"),
    "serve": ("serve", "run the REST API and its web page"),
    "udpipe": ("udpipe", "run with UDPipe 1's own flags"),
    "corpus": ("corpus", "annotate, check and learn from large corpora"),
}
SIGNALLED = 128  # shells report a signal as this plus its number
SIGPIPE = 13  # Windows has no name for it

logger = logging.getLogger("udlite")
bytes(1 << 23)  # once glibc has freed this much at once, it keeps each batch's memory for reuse


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"udlite: {message} (see '{self.prog} --help')\n")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # all output is UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # a last search of all numba's objects would only delay the exit
    handler = MessageHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    # Unwinding, unlike dying, removes half-written files.
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]  # heeds nohup
    for stop in stops:
        signal.signal(stop, lambda number, _: sys.exit(SIGNALLED + number))
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        if sys.stdout:
            sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return SIGNALLED + signal.SIGINT
    except BrokenPipeError:
        return SIGNALLED + SIGPIPE
    except UdliteError as error:
        logger.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        logger.error("%s%s", place, error.strerror or error)
        return 1
    except MemoryError:
        logger.error("out of memory")
        return 1
    finally:
        _settle_output()
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)
        logger.removeHandler(handler)


def _run(argv: Sequence[str]) -> int | None:
    listing = "".join(f"  {name:<11}{summary}\n" for name, (_, summary) in COMMANDS.items())
    top = _Parser(
        prog="udlite",
        usage="udlite COMMAND [options]",
        description=f"Raw text to Universal Dependencies.\n\ncommands:\n{listing}",
        epilog='try:  echo "Otters swim." | udlite parse',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"udlite {__version__}")
    top.add_argument("command", metavar="COMMAND", choices=COMMANDS, help=argparse.SUPPRESS)
    command = top.parse_args(argv[:1] or ["--help"]).command

    module_name, summary = COMMANDS[command]
    module = import_module(f"udlite.cli.{module_name}")
    parser = _Parser(prog=f"udlite {command}", description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(command=command)
    module.configure(parser)
    args, rest = parser.parse_known_args(argv[1:])
    if rest:  # files on both sides of an option, or a mistake
        parse = parser.parse_args if parser._subparsers else parser.parse_intermixed_args
        args = parse(argv[1:])
    return module.run(args)


def _settle_output() -> None:
    """Drop output that cannot be written, or Python would complain of it again on exit."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
