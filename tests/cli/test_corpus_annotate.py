import gzip
import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import udlite
from udlite.corpus.annotation import GROUP_BYTES
from udlite.formats import WRITERS
from udlite.pipeline.stages import Pipeline

TEXT = "The otters didn't swim. They slept on {} rocks.\n\n"
ANNOTATE = "corpus", "annotate"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def outputs(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def test_each_file_gets_what_parse_gives_it(cli):
    write({"in/a.txt": TEXT * 30, "in/sub/b.txt.gz": gzip.compress(b"Stop."), "in/.hidden": "x"})
    write({"in/c.csv": "id,text\nr1,Go on.\n", "in/empty.txt": ""})
    status, _, err = cli(*ANNOTATE, "in", "-o", "in/out", "-j", 2)
    assert (status, "4 annotated" in err) == (0, True)
    sources = {"a": "a.txt", "sub/b": "sub/b.txt.gz", "c": "c.csv", "empty": "empty.txt"}
    assert outputs("in/out") == {
        f"{name}.conllu": cli("parse", f"in/{path}").out.encode() for name, path in sources.items()
    }
    assert "4 up to date" in cli(*ANNOTATE, "in", "-o", "in/out").err
    cli(*ANNOTATE, "in/a.txt", "-o", "vrt", "--to", "vrt", "--compress", "gz")
    assert b"<s" in gzip.decompress(outputs("vrt")["a.vrt.gz"])


@pytest.mark.parametrize("format", WRITERS)
def test_short_texts_that_share_a_batch_come_out_as_alone(cli, format):
    texts = {"a": " Meet Dr.", "b": "Snow melts.\r\n\r\nCafe\u0301 ", "c": " \n", "d": "ok"}
    write({f"in/{name}.txt": text for name, text in texts.items()})
    options = "--to", format, "--ranges", "--confidence"
    assert cli(*ANNOTATE, "in", "-o", "out", *options).status == 0
    assert cli("parse", *sorted(Path("in").iterdir()), "-o", "alone/", *options).status == 0
    assert (len(outputs("out")), outputs("out")) == (len(texts), outputs("alone"))


def test_only_what_changed_is_redone(cli):
    write({f"in/{name}.txt": TEXT.format(name) for name in "abc"})

    def redone(*options):
        return int(cli(*ANNOTATE, "in", "-o", "out", *options).err.split()[1])

    assert [redone(), redone("-j", 3)] == [3, 0]
    write({"in/a.txt": TEXT.replace("swim", "dive"), "in/b.txt": TEXT.format("b")})
    assert redone() == 1
    Path("out/b.conllu").unlink()
    Path("out/c.conllu").unlink()
    assert [redone(), redone("--ranges"), redone("--ranges"), redone()] == [2, 3, 0, 3]
    Pipeline(udlite.load("en").model, {"name": "other"}).save("other.udlite")
    assert redone("-m", "other.udlite") == 3


def test_bad_files_are_reported_and_the_rest_go_on(cli):
    write({"in/latin.txt": b"cr\xe8me", "in/cut.txt.gz": b"\x1f\x8b", "in/good.txt": "Go."})
    status, _, err = cli(*ANNOTATE, "in", "in/missing.txt", "-o", "out")
    assert (status, list(outputs("out"))) == (1, ["good.conllu"])
    for part in ("in/latin.txt, line 1", "in/cut.txt.gz: damaged", "missing.txt: No", "3 failed"):
        assert part in err


def test_two_inputs_never_share_an_output(cli):
    write(dict.fromkeys(["x/a.txt", "x/A.md", "x/a.txt.html", "x/b.txt", "y/b.txt"], "Go."))
    assert cli(*ANNOTATE, "x", "y", "x/b.txt", "-o", "out").status == 0
    names = ["x/A.md", "x/a.txt", "x/a.txt.html", "x/b", "y/b"]
    assert set(outputs("out")) == {f"{name}.conllu" for name in names}
    assert cli(*ANNOTATE, "x", "-o", "later").status == 0
    status, _, err = cli(*ANNOTATE, "y", "-o", "later")
    assert (status, "b.conllu was made from" in err) == (1, True)


@pytest.mark.parametrize("source", ["in", "in/a.conllu"])
def test_no_input_is_replaced(cli, source):
    write({"in/a.conllu": "kept"})
    status, _, err = cli(*ANNOTATE, source, "-o", "in")
    assert (status, "also an input" in err, contents("in")) == (2, True, {"a.conllu": b"kept"})


@contextmanager
def running(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with open("log", "ab") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, Path("log").read_text()
        time.sleep(0.005)


@pytest.fixture
def finished(cli):
    """All that an undisturbed local run leaves, for a folder that takes a while."""
    write({f"in/{n}.txt": (TEXT.format(n) * 400).ljust(GROUP_BYTES) for n in range(16)})
    assert cli(*ANNOTATE, "in", "-o", "out").status == 0
    expected = contents("out")
    shutil.rmtree("out")
    return expected


def is_midway():
    return any(Path("out").glob("*.conllu")) and any(Path("out").glob(".udlite/*.part"))


def test_a_killed_run_ends_with_the_same_bytes(cli, finished):
    with running("udlite", *ANNOTATE, "in", "-o", "out", "-j", 1):
        wait_until(is_midway)
    assert outputs("out").items() <= finished.items()
    assert len(outputs("out")) < 16
    left = 16 - len(outputs("out"))
    assert int(cli(*ANNOTATE, "in", "-o", "out").err.split()[1]) == left
    assert contents("out") == finished


def test_a_scheduler_that_does_not_answer(cli):
    pytest.importorskip("distributed")  # which must add its defaults first
    dask = pytest.importorskip("dask")
    write({"in/a.txt": TEXT})
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = cli(*ANNOTATE, "in", "-o", "out", "--scheduler", address)
    assert (status, "no Dask scheduler answers" in err, err.count("\n")) == (2, True, 1)


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(cli, finished):
    distributed = pytest.importorskip("distributed")
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        start = stack.enter_context
        start(running("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", "at"))
        wait_until(lambda: Path("at").exists() and Path("at").read_text().endswith("}"))
        address = json.loads(Path("at").read_text())["address"]
        options = address, *loopback, "--nthreads", 1, "--no-nanny"
        workers = [start(running("dask", "worker", *options)) for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=300)
        run = start(running("udlite", *ANNOTATE, "in", "-o", "out", "--scheduler", address))
        wait_until(lambda: is_midway() or run.poll() is not None)
        workers[0].kill()
        assert len(outputs("out")) < 16
        assert run.wait(300) == 0, Path("log").read_text()
    assert contents("out") == finished
