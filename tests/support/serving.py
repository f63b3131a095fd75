"""The real server, started for a test on the loopback address."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

UDLITE = [sys.executable, "-m", "udlite"]


def as_from_a_terminal():
    """A shell's background jobs, and so their children, start with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def serving(*arguments):
    """Gives the server's `url` and `port`; after the block, also its `log` and `status`."""
    command = [*UDLITE, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=as_from_a_terminal,
    ) as process:
        server = SimpleNamespace(log="")
        try:
            for line in process.stdout:
                server.log += line
                if match := re.search(r"listening on (http://127\.0\.0\.1:(\d+))/", line):
                    break
            else:
                raise AssertionError(f"the server did not start: {server.log}")
            server.url, server.port = match[1], int(match[2])
            yield server
        finally:
            process.send_signal(signal.SIGINT)
            server.log += process.communicate(timeout=30)[0]
            server.status = process.returncode


def command_line(*arguments, text=""):
    run = subprocess.run(
        [*UDLITE, *arguments], input=text.encode(), capture_output=True, check=True
    )
    return run.stdout.decode()
