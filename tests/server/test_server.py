"""`udlite serve`, through HTTP."""

import http.client
import json
import socket
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, Request, build_opener

import httpx
import pytest
from samples import TWO_SENTENCES
from serving import command_line, serving

import udlite
from udlite.catalog import model_path
from udlite.cli import main
from udlite.server import answers, intake
from udlite.server.models import Models, ServedModel

TEXT = 'The cafe\u0301 isn\'t "open" & 1+1\\2.\r\n\r\nOtters 🦦 swim.\n'
STAGES = {"tokenizer": "", "tagger": "", "parser": ""}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = {"Content-Type": 'multipart/form-data; boundary="b0"'}
LIMIT = 1024 * 1024


@pytest.fixture(scope="module")
def server():
    allowed = "--allow-origin", "https://Friend.example/"
    with serving(*allowed, "en", f"english-ewt-ud-2.5:eng={model_path('en')}") as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def nlp():
    return udlite.load("en")


@pytest.fixture(scope="module")
def expected():
    return command_line("parse", text=TEXT)


def multipart(fields, encoding="8bit"):
    """A body as UDPipe's own client makes it."""
    parts = (
        f'--b0\r\nContent-Disposition: form-data; name="{name}"\r\n'
        f"Content-Transfer-Encoding: {encoding}\r\n"
        f"Content-Type: text/plain; charset=utf-8\r\n\r\n{value}\r\n"
        for name, value in fields.items()
    )
    return f"{''.join(parts)}--b0--\r\n".encode(errors="surrogateescape")


def result(client, **fields):
    return client.post("/process", data=fields).raise_for_status().json()["result"]


def assert_refused(response, status, cause):
    assert (response.status_code, response.text.count("\n")) == (status, 1)
    assert cause in response.text
    assert response.headers["content-type"].startswith("text/plain")


def test_models(client):
    stages = ["tokenizer", "tagger", "parser"]
    assert client.get("/models").json() == {
        "models": {"en": stages, "english-ewt-ud-2.5": stages},
        "default_model": "en",
    }


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("GET", {"params": {**STAGES, "data": TEXT}}),
        ("POST", {"data": {**STAGES, "data": TEXT}}),
        ("POST", {"data": STAGES, "files": {"data": ("a.txt", TEXT.encode("utf-8-sig"))}}),
        ("POST", {"params": {**STAGES, "data": "overridden"}, "data": {"data": TEXT}}),
    ],
    ids=["get", "form", "upload", "query-and-body"],
)
def test_process_equals_the_command_line(client, expected, method, options):
    response = client.request(method, "/process", **options)
    assert list(response.json()) == ["model", "acknowledgements", "result"]
    assert (response.json()["model"], response.json()["result"]) == ("en", expected)
    assert response.headers["content-type"] == "application/json"
    characters = len("".join(unicodedata.normalize("NFC", TEXT).split()))
    assert response.headers["x-billing-input-nfc-len"] == str(characters)


def test_a_request_as_udpipes_own_client_sends_it(server, expected):
    body = multipart({"input": "conllu", "output": "conllu", "data": TEXT, **STAGES})
    request = Request(f"{server.url}/process", body, MULTIPART)
    with build_opener(ProxyHandler({})).open(request) as response:
        assert json.load(response)["result"] == expected


def test_presence_turns_a_stage_on_and_none_turns_it_off(client, nlp):
    def answer(query):
        return client.get(f"/process?data=Otters+swim.&{query}").json()["result"]

    assert answer("tokenizer") == nlp.tokenize("Otters swim.").to_conllu()
    assert answer("tokenizer&tagger&parser=none") == nlp.tag("Otters swim.").to_conllu()


def test_formats_and_options(client):
    assert result(client, data=TWO_SENTENCES) == TWO_SENTENCES
    assert result(client, data="a b\nc\n", input="horizontal", output="vertical") == "a\nb\n\nc\n\n"
    assert result(client, data="", **STAGES) == ""
    assert "TokenRange=5:9" in result(client, data="cafe\u0301 open", tokenizer="ranges")


@pytest.mark.parametrize(
    ("asked", "given"),
    [("", "en"), *((name, "english-ewt-ud-2.5") for name in ("eng", "english"))],
)
def test_model_names(client, asked, given):
    assert client.get("/process", params={"data": "", "model": asked}).json()["model"] == given


def test_a_model_answers_to_its_language_and_treebank(nlp):
    models = Models([ServedModel("mine", [], nlp)])
    assert {models.find(name).name for name in ("en", "english", "english-ewt")} == {"mine"}


def test_weblicht_stages_chain(client, expected):
    text = TEXT
    for stage in "tokenize", "tag", "parse":
        response = client.post(f"/weblicht/{stage}?model=eng", content=text.encode())
        assert response.headers["content-type"] == "application/conllu"
        text = response.content.decode()
    assert text == expected


def test_weblicht_takes_the_options_of_its_stages(client):
    def answer(address, text):
        return client.post(f"/weblicht/{address}", content=text)

    text = "Stop. Go on.\nUp"
    strings = {"tokenizer": "presegmented", "tagger": "", "parser": "beam_search=1"}
    query = "tokenize?tokenizer=presegmented&tagger&parser=beam_search=1"
    assert answer(query, text).text == result(client, data=text, **strings)
    assert answer("tokenize?tokenizer=presegmented", text).text.count("sent_id") == 2
    assert_refused(answer("parse?parser=beam_search=999", TWO_SENTENCES), 400, "beam width")


def test_answers_name_the_models_licence(client, nlp):
    licence = nlp.card["licence"]
    assert licence in client.get("/process?data=").json()["acknowledgements"][-1]
    assert client.post("/weblicht/tag").headers["x-model-licence"] == licence


def test_only_allowed_sites_may_call(client):
    def call(origin, **more):
        return client.post("/process", data={"data": ""}, headers={"Origin": origin, **more})

    foreign = {"Sec-Fetch-Site": "cross-site"}
    allowed = call("https://friend.example", **foreign).raise_for_status()
    assert allowed.headers["access-control-allow-origin"] == "https://friend.example"
    assert "access-control-allow-origin" not in call("https://other.example").headers
    assert_refused(call("https://other.example", **foreign), 403, "--allow-origin")


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
@pytest.mark.parametrize("connection", ["Upgrade, HTTP2-Settings", "close, Upgrade"])
def test_an_offer_of_http2_is_answered_over_http1(client, expected, wrap, connection):
    headers = {"Connection": connection, "Upgrade": "h2c", "HTTP2-Settings": "", **MULTIPART}
    for _ in range(2):
        body = wrap(multipart({"data": TEXT, **STAGES}))
        assert client.post("/process", content=body, headers=headers).json()["result"] == expected


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tokenizer": ""}, "'data' is missing"),
        ({"data": "Otters swim."}, "data, line 1: expected 10 columns"),
        ({"data": "", "model": "EN"}, "no model 'EN'; this server has en, english"),
        ({"data": "", "input": "pdf"}, "input format"),
        ({"data": "", "output": "pdf"}, "output format"),
        ({"data": "", "parser": "beam_search=1000000"}, "beam width is from 1 to"),
        ({"data": "", "parser": "beam_search=wide"}, "whole number"),
        ({"data": "", "tokenizer": "colour"}, "'colour' has no effect"),
        ({"data": "", "tokenizer": "ranges;" * 200}, "option string has more than 1,000"),
        (dict.fromkeys(map(str, range(100)), ""), "more than 64 parameters"),
    ],
)
def test_a_mistake_gets_400_and_one_line(client, fields, cause):
    assert_refused(client.post("/process", data=fields), 400, cause)
    response = client.post("/process", content=multipart(fields), headers=MULTIPART)
    assert_refused(response, 400, cause)


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"tokenizer&data=cr%E8me", FORM, 415, "UTF-8"),
        (b"tokenizer&data=cr\xe8me", FORM, 415, "UTF-8"),
        (multipart({"data": "cr\udce8me"}), MULTIPART, 415, "UTF-8"),
        (multipart({"data": "YQ=="}, "base64"), MULTIPART, 415, "transfer encoding"),
        (multipart({"data": "", "tagger": ""})[:-10], MULTIPART, 400, "cut short"),
        (b"--b0\r\nno header\r\n\r\n", MULTIPART, 400, "malformed"),
        (multipart({"data": ""}), {"Content-Type": "multipart/form-data"}, 400, "malformed"),
        (b'{"data": ""}', {"Content-Type": "application/json"}, 400, "as a form"),
    ],
)
def test_bad_bodies(client, body, headers, status, cause):
    assert_refused(client.post("/process", content=body, headers=headers), status, cause)


def test_other_paths_and_methods(client):
    assert_refused(client.get("/app.py"), 404, "Not Found")
    assert_refused(client.options("/process"), 405, "Method Not Allowed")


def test_a_request_never_opens_a_file(client, tmp_path):
    response = client.post("/process", data={"data": "", "model": str(model_path("en"))})
    assert_refused(response, 400, "there is no model")
    (tmp_path / "beam").write_text("3")
    fields = {"data": "", "parser": f"beam_search=file:{tmp_path / 'beam'}"}
    assert_refused(client.post("/process", data=fields), 400, "whole number")


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("POST", "/process", headers={"Content-Length": str(LIMIT + 1), **FORM})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_the_size_limit_is_exact(client, wrap):
    body = b"data=&padding=".ljust(LIMIT, b"x")
    assert client.post("/process", content=wrap(body), headers=FORM).status_code == 200
    response = client.post("/process", content=wrap(body + b"x"), headers=FORM)
    assert_refused(response, 413, "--max-request-size")


def test_costly_options_count_as_size(client):
    costly = {"tokenizer": "joint_with_parsing", "parser": "beam_search=64"}
    assert answers.work({"data": "a" * 100, **costly}) > intake.SMALL
    assert "\tswim\t" in result(client, data="Otters swim.", **costly)
    assert_refused(client.post("/process", data={"data": "a " * 50_000, **costly}), 413, "beam")


def test_long_runs_of_marks_come_back(client):
    text = "❤" + "\u0316" * 600 + "\u0301" * 600
    assert result(client, data=text, tokenizer="", output="plaintext") == text


def test_an_overlong_address_is_refused(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"GET /process?data=".ljust(64 * 1024 + 1, b"a"))
        assert b"send the text by POST" in connection.makefile("rb").read()


def test_concurrent_requests_of_every_size_get_their_own_results(client, nlp):
    sizes = [3000, 200, 200, *[1] * 93]
    texts = [f"Parcel {number} arrived late today. " * size for number, size in enumerate(sizes)]
    with ThreadPoolExecutor(32) as pool:
        results = list(pool.map(lambda text: result(client, data=text, **STAGES), texts))
    assert results == [nlp(text).to_conllu() for text in texts]


def test_the_log_holds_no_request_text_and_ctrl_c_ends_quietly():
    with serving("en") as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        client.get("/process?tokenizer&data=secret", timeout=120).raise_for_status()
        client.get("/process?data=secret")
        client.get("/process?data=&tagger=secret")
        client.get("/secret")
        client.post("/process", content=b"--b0\r\nsecret header: 1\r\n", headers=MULTIPART)
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"POST /process HTTP/1.1\r\nHost: localhost\r\n")
            connection.sendall(b"Content-Length: 99\r\n\r\ndata=secret")
        client.get("/models")
    assert server.log.partition("listening")[2].count("\n") == 1
    assert server.status == 130


def test_mistakes_at_the_start_get_one_line(server, capsys, monkeypatch):
    def complaint(*arguments):
        assert main(["serve", *arguments])
        [line] = capsys.readouterr().err.splitlines()
        return line

    assert f"port {server.port}: Address already in use" in complaint("--port", str(server.port))
    assert "two models are called en" in complaint("--port", "0", "en", "en")
    assert "missing.udlite" in complaint("--port", "0", "missing.udlite")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install starlette uvicorn" in complaint("--port", "0")
