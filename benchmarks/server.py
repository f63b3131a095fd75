"""A bounded load on `udlite serve`, from 32 clients on the loopback address.

    python -m benchmarks.server en_ewt-ud-dev.conllu

The treebank supplies the sentences. Every reply is compared with what `udlite parse` prints.
The clients run in this process, so they share the processor with the server.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

HOST = "127.0.0.1"
CLIENTS = 32
SENTENCES = 1_000
LARGE_BYTES = 700_000  # of text; under the server's limit once it is encoded
UDLITE = [sys.executable, "-m", "udlite"]
BOUNDARY = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"


class Case(NamedTuple):
    request: bytes
    expected: str


def make_request(text: str, multipart: bool) -> bytes:
    fields = {"tokenizer": "", "tagger": "", "parser": "", "data": text}
    kind, body = "application/x-www-form-urlencoded", urlencode(fields).encode()
    if multipart:
        kind = f'multipart/form-data; boundary="{BOUNDARY}"'
        parts = (
            f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
            for name, value in fields.items()
        )
        body = f"{''.join(parts)}--{BOUNDARY}--\r\n".encode()
    headers = f"Host: {HOST}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
    return f"POST /process HTTP/1.1\r\n{headers}\r\n".encode() + body


def command_line_results(texts: list[str], model: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.txt") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        output = Path(folder, "{}.conllu")
        subprocess.run([*UDLITE, "parse", "-m", model, "-o", output, *paths], check=True)
        return [path.with_suffix(".conllu").read_bytes().decode() for path in paths]


async def client(
    port: int, cases: Iterator[Case], deadline: float, keep_alive: bool, waits: list[float]
) -> None:
    """Send cases one after another, and note how long each reply took."""
    writer = None
    for case in cases:
        started = time.perf_counter()
        if started > deadline:
            break
        if writer is None:
            reader, writer = await asyncio.open_connection(HOST, port)
        writer.write(case.request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        waits.append(time.perf_counter() - started)
        if not head.startswith(b"HTTP/1.1 200") or json.loads(body)["result"] != case.expected:
            raise RuntimeError(f"a reply differs from the command line's: {body[:300]!r}")
        if not keep_alive:
            writer.close()
            writer = None
    if writer:
        writer.close()


async def load(
    port: int, cases: list[Case], keep_alive: bool, large: Case | None, args: argparse.Namespace
) -> tuple[list[float], float]:
    """The waits of the small requests, sorted, and the seconds that they took in all."""
    started = time.perf_counter()
    deadline, waits = started + args.seconds, []
    queue = islice(cycle(cases), args.requests)
    beside = [large] if large else []
    background = asyncio.create_task(client(port, cycle(beside), deadline, True, []))
    async with asyncio.timeout(args.seconds + 60):
        await asyncio.gather(
            *(client(port, queue, deadline, keep_alive, waits) for _ in range(CLIENTS))
        )
        seconds = time.perf_counter() - started
        await background
    return sorted(waits), seconds


def megabytes(process: subprocess.Popen[str]) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file with # text comments")
    parser.add_argument("-m", "--model", default="en")
    parser.add_argument("--requests", type=int, default=20_000, help="at most, in each row")
    parser.add_argument("--seconds", type=float, default=10, help="at most, in each row")
    args = parser.parse_args()

    texts = re.findall(r"^# text = (.+)", args.treebank.read_text("utf-8"), re.MULTILINE)
    long_text = "".join(islice(cycle("\n\n".join(texts) + "\n\n"), LARGE_BYTES)).encode()
    long_text = long_text[:LARGE_BYTES].decode(errors="ignore")
    texts = texts[:SENTENCES]
    long_result, *results = command_line_results([long_text, *texts], args.model)
    large = Case(make_request(long_text, multipart=True), long_result)
    forms, multiparts = (
        [Case(make_request(t, multipart), result) for t, result in zip(texts, results, strict=True)]
        for multipart in (False, True)
    )
    rows = {
        "form": (forms, True, None),
        "form, again": (forms, True, None),
        "multipart, new connections": (multiparts, False, None),
        "form, beside large requests": (forms, True, large),
    }

    command = [*UDLITE, "serve", args.model, "--host", HOST, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            ready = next(line for line in server.stderr if "listening" in line)
            port = int(re.findall(r":(\d+)/", ready)[0])
            print(f"{'':28}  requests  a second  median ms  99% ms  MB before  MB after")
            for name, row in rows.items():
                before = megabytes(server)
                waits, seconds = asyncio.run(load(port, *row, args))
                median, tail = (1000 * waits[int(len(waits) * share)] for share in (0.5, 0.99))
                print(
                    f"{name:28}  {len(waits):8,}  {len(waits) / seconds:8,.0f}  {median:9.1f}  "
                    f"{tail:6.1f}  {before:9.1f}  {megabytes(server):8.1f}"
                )
            print("Every reply equalled the command line's.")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
