"""Requests that wait or stall. Holding one still takes the application in this process."""

import asyncio
import threading
from contextlib import suppress

import httpx
import pytest
import uvicorn
from starlette.responses import Response

from udlite.server import answers, intake, protocol
from udlite.server.app import create_app
from udlite.server.models import Models, ServedModel

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
LIMIT = 1024 * 1024


def run_in_process(nlp, scenario):
    async def run():
        app = create_app(Models([ServedModel("en", [], nlp)]), intake.Intake(LIMIT, jobs=1))
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            await asyncio.wait_for(scenario(client), 60)

    asyncio.run(run())


def test_large_requests_do_not_stall_smaller_ones_and_their_queue_is_bounded(nlp, monkeypatch):
    started, release, process = threading.Event(), threading.Event(), answers.process

    def hold_large(model, fields, watch):
        if len(fields["data"]) > intake.MEDIUM:
            started.set()
            assert release.wait(30)
        return process(model, fields, watch)

    async def scenario(client):
        def post(size):
            return client.post("/process", data={"data": "a" * size, "input": "vertical"})

        large = [asyncio.create_task(post(intake.MEDIUM + 1)) for _ in range(2)]
        await asyncio.to_thread(started.wait, 30)
        for size in 1, intake.SMALL + 1:
            assert (await post(size)).status_code == 200
        monkeypatch.setattr(intake, "MAX_REQUESTS", 2)
        assert (await post(1)).status_code == 503
        assert not any(task.done() for task in large)
        release.set()
        assert [(await task).status_code for task in large] == [200, 200]
        assert (await post(1)).status_code == 200

    monkeypatch.setattr(answers, "process", hold_large)
    run_in_process(nlp, scenario)


def run_on_a_socket(nlp, scenario):
    """`scenario` gets a function that sends bytes on a new connection, and gives its streams."""

    async def run():
        app = create_app(Models([ServedModel("en", [], nlp)]), intake.Intake(LIMIT, jobs=1))
        config = uvicorn.Config(app, http=protocol.Protocol, lifespan="off", log_config=None)
        state = uvicorn.server.ServerState()
        listening = await asyncio.get_running_loop().create_server(
            lambda: protocol.Protocol(config, state, {}), "127.0.0.1", 0
        )

        async def send(data):
            reader, writer = await asyncio.open_connection(*listening.sockets[0].getsockname())
            writer.write(data)
            await writer.drain()
            return reader, writer

        async with listening:
            await asyncio.wait_for(scenario(send, state), 60)

    asyncio.run(run())


@pytest.mark.parametrize("start", [b"", b"GET /models HTTP/1.1\r\nHost: localhost\r\n\r\n"])
@pytest.mark.parametrize("rest", [b"", b"\r\n", b"GET /models HTTP/1.1\r\nHost"])
def test_headers_that_never_end_lose_their_connection(nlp, monkeypatch, start, rest):
    async def scenario(send, _):
        reader, writer = await send(start)
        if start:
            await reader.readuntil(b'"en"}')
        writer.write(rest)
        with suppress(ConnectionResetError):
            assert await reader.read() == b""
        writer.close()

    monkeypatch.setattr(protocol, "HEAD_SECONDS", 0.2)
    run_on_a_socket(nlp, scenario)


def test_work_stops_or_never_starts_when_its_client_has_gone(nlp, monkeypatch):
    started, release, steps = threading.Event(), threading.Event(), []

    def slow(_, fields, watch):
        started.set()
        assert release.wait(30)
        steps.append("begun")
        steps.extend(watch(iter([fields["name"]])))
        return Response()

    async def scenario(send, state):
        def request(name):
            body = f"name={name}&data={'a' * (intake.SMALL // 2)}&parser=beam_search=64"
            head = "POST /process HTTP/1.1\r\nHost: localhost\r\n"
            head += f"Content-Type: {FORM['Content-Type']}\r\n"
            return send(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())

        _, running = await request("running")
        await asyncio.to_thread(started.wait, 30)
        _, queued = await request("queued")
        while len(state.tasks) < 2:
            await asyncio.sleep(0.001)
        running.close()
        queued.close()
        while state.tasks:
            await asyncio.sleep(0.001)
        release.set()
        reader, waiting = await request("waiting")
        assert b"200" in await reader.readline()
        waiting.close()

    monkeypatch.setattr(answers, "process", slow)
    run_on_a_socket(nlp, scenario)
    assert steps == ["begun", "begun", "waiting"]


def test_a_stalled_upload_is_dropped(nlp, monkeypatch):
    async def stalled():
        yield b"data="
        await asyncio.Event().wait()

    async def scenario(client):
        assert (await client.post("/process", content=stalled(), headers=FORM)).status_code == 408

    monkeypatch.setattr(intake, "UPLOAD_SECONDS", 0.01)
    run_in_process(nlp, scenario)


def test_a_bug_is_logged_without_the_request(nlp, monkeypatch, caplog):
    async def scenario(client):
        assert (await client.get("/process?data=secret")).status_code == 500

    monkeypatch.setattr(answers, "process", lambda _, fields, __: int(fields["data"]))
    run_in_process(nlp, scenario)
    [logged] = [record.getMessage() for record in caplog.records if record.name == "udlite"]
    assert "ValueError" in logged
    assert "secret" not in logged
