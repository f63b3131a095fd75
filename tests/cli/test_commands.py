"""The commands that need no model, and the ways in which any command may end."""

import gzip
import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest
from samples import TWO_SENTENCES, conllu
from serving import as_from_a_terminal

import udlite
from udlite.cli import COMMANDS, main, progress

UDLITE = [sys.executable, "-m", "udlite"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and devices")


def start(*args, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*UDLITE, *map(str, args)], bufsize=0, **(pipes | streams))


def complaints(process):
    lines = process.stderr.read().decode().splitlines()
    return [line for line in lines if "compiling" not in line]


def test_help_imports_nothing_heavy():
    script = (
        "import contextlib, sys; from udlite.cli import main\n"
        "for argv in ['--help'], *([c, '-h'] for c in ('parse', 'convert', 'udpipe')):\n"
        "    with contextlib.suppress(SystemExit): main(argv)\n"
        "sys.exit(len({'numpy', 'numba'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0
    assert all(f"\n  {command} " in result.stdout for command in COMMANDS)


def test_version(cli):
    assert cli("--version").out == f"udlite {udlite.__version__}\n"


def test_formats_and_compression_go_by_extension(cli, tmp_path):
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(TWO_SENTENCES.encode()))
    (tmp_path / "b.txt").write_text(conllu("1 Go"))
    assert cli("convert", "a.conllu.gz", "-o", "{}.horizontal.gz", "b.txt").status == 0
    assert gzip.decompress((tmp_path / "a.horizontal.gz").read_bytes()).startswith(b"Otters do n't")
    assert gzip.decompress((tmp_path / "b.horizontal.gz").read_bytes()) == b"Go\n"


def test_convert_takes_folders_and_keeps_their_trees(cli, tmp_path):
    (tmp_path / "gold/more").mkdir(parents=True)
    (tmp_path / "gold/README.md").write_text("A treebank.")
    (tmp_path / "gold/a.conllu").write_text(conllu("1 Go _ _ _ _ 0 mine"))
    (tmp_path / "gold/more/a.conllu").write_text(conllu("1 On _ _ _ _ 0 mine"))
    status, out, err = cli("convert", "gold/", "--to", "vrt")
    assert (status, out.count("\t0\tmine\n"), "README.md" in err) == (0, 2, True)
    assert cli("convert", "gold", "--to", "lines", "-o", "new/").status == 0
    assert (tmp_path / "new/a.lines").read_text() == "Go\n"
    assert (tmp_path / "new/more/a.lines").read_text() == "On\n"


def test_a_name_made_from_an_input_replaces_only_what_udlite_wrote(cli, tmp_path):
    command, output = ("convert", "a.horizontal", "-o", "out/{}.lines"), tmp_path / "out/a.lines"
    for text in "Go\n", "On\n":
        (tmp_path / "a.horizontal").write_text(text)
        assert (cli(*command).status, output.read_text()) == (0, text)
    output.write_text("Up\n")
    assert ("--force" in cli(*command).err, output.read_text()) == (True, "Up\n")
    assert (cli(*command, "--force").status, output.read_text()) == (0, "On\n")


def test_output_is_utf8_in_any_locale():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run([*UDLITE, "models", "cs"], env=env, capture_output=True, check=True)
    assert "Hladká" in run.stdout.decode()


def test_several_inputs_share_an_output(cli, tmp_path):
    (tmp_path / "a.horizontal").write_text("Stop\n")
    (tmp_path / "b.conllu").write_text(conllu("# newdoc\n# sent_id = 1\n1 Go"))
    (tmp_path / "c.conllu").write_text(conllu("# sent_id = own\n1 Go"))
    out = cli("convert", "a.horizontal", "b.conllu", "c.conllu", "-", stdin=TWO_SENTENCES).out
    assert re.findall("sent_id = (.*)", out) == ["1", "2", "own", "a", "b"]
    assert re.findall("newdoc id = (.*)", out) == ["a.horizontal", "b.conllu", "c.conllu", "d"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("convert missing.txt", "missing.txt: No such file"),
        ("parse sub", "sub is a folder"),
        ("convert a.conllu -o nowhere/b.csv", "nowhere/b.csv: No such file"),
        ("convert a.conllu -o sub", "sub/a.conllu exists, and no receipt"),
        ("convert a.conllu -o sub/{}.conllu --force", "sub/a.conllu exists, and no receipt"),
        ("udpipe none a.conllu --outfile sub/{}.conllu", "sub/a.conllu exists, and no receipt"),
        ("convert -o new/", "standard input has none"),
        ("convert a.conllu -o {}/", "names no file"),
        ("convert a.conllu -o loop", "loop: Too many levels"),
        ("corpus annotate a.conllu -o loop", "loop.*Too many levels"),
        *(
            (f"convert a.conllu -o t.{end}", f"writes no .{end.split('.')[0].lower()} files")
            for end in ("png", "svgz", "XLS", "pdf", "zip", "tar.gz", "xml", "udlite")
        ),
        ("convert a.conllu --to csv -o book.xlsx", "book.xlsx would hold csv"),
        ("corpus rewrite a.conllu --rules corrections --review old.csv", "would hold CoNLL-U"),
        ("udpipe --train a.conllu sub/a.conllu", "no name for a model"),
        ("train -o a.conllu sub/a.conllu", "no name for a model"),
        ("train a.conllu -o book.ods", "book.ods is not a udlite model"),
        ("corpus self-train a.conllu --gold sub -o book.ods", "not a udlite model"),
        ("train a.conllu", "a.udlite already exists"),
        ("train unseen.conllu", "no word with a visible character"),
        ("train a.conllu -o new/", "names a folder"),
        ("convert a.conllu -o sub/../a.conllu", "also an input"),
        ("convert a.conllu -o {}.conllu", "also an input"),
        ("convert a.conllu sub/a.conllu -o {}.csv", "would both go to a.csv"),
        ("convert -o {}.csv", "standard input has none"),
        ("convert a.conllu bad.conllu -o old.csv", "bad.conllu, line 2: expected ID 2"),
        ("convert latin.txt -o old.csv", "latin.txt, line 1: .*--encoding"),
        ("convert latin.txt --encoding latin-1", "raw text.*udlite tokenize"),
        ("convert --text-column body", "--from"),
        ("convert book.ods", "save it as CSV"),
        ("convert book.xlsx", "book.xlsx: damaged"),
        ("convert --to docx", "invalid choice: 'docx'"),
        ("convert --fast", "unrecognized arguments: --fast"),
        ("parse -j 0", "whole number"),
        ("parse --beam 1000", "beam width"),
        ("parse -m a.conllu -o a.conllu", "also an input"),
        ("tag --confidence", "need the parser"),
        ("prase", "invalid choice: 'prase'"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(cli, tmp_path, args, message):
    (tmp_path / "sub").mkdir()
    for name in "a.conllu", "sub/a.conllu", "old.csv", "book.xlsx", "book.ods", "a.udlite":
        (tmp_path / name).write_text(conllu("1 Go"))
    (tmp_path / "bad.conllu").write_text(conllu("1 Go\n3 on"))
    (tmp_path / "unseen.conllu").write_text(conllu("1 \u200b _ X _ _ 0 root"), "utf-8")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "latin.txt").write_bytes(b"The cr\xe8me")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before, result = files(), cli(*args.split())
    assert result.status in (1, 2)
    assert re.fullmatch(f"udlite: .*{message}.*\n", result.err)
    assert files() == before


def test_redirections_cannot_overwrite_an_input(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(conllu("1 Go"))
    with path.open("rb") as reading, path.open("ab") as adding:
        for process in (
            start("convert", "-o", path, stdin=reading),
            start("convert", path, stdout=adding),
        ):
            with process:
                assert "also an input" in complaints(process)[0]
    assert path.read_text() == conllu("1 Go")


@posix
def test_redirected_output_is_added_to(tmp_path):
    (tmp_path / "a.conllu").write_text(conllu("1 Go"))
    (tmp_path / "all").write_text("old\n")
    with open(tmp_path / "all", "ab") as adding:
        command = [*UDLITE, "convert", tmp_path / "a.conllu", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=adding, check=True)
    assert (tmp_path / "all").read_text() == "old\n" + conllu("1 Go")


@posix
def test_a_pipe_is_answered_while_it_is_open_and_may_close_early():
    with start("convert", "--to", "horizontal") as process:
        for word in "One", "Two":
            process.stdin.write(conllu(f"1 {word}").encode())
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline() == f"{word}\n".encode()
        process.stdout.close()
        process.stdin.write(conllu("1 Three").encode())
        assert complaints(process) == []
    assert process.returncode == 128 + signal.SIGPIPE


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_file(tmp_path, number):
    with start("convert", "-o", tmp_path / "a.conllu", preexec_fn=as_from_a_terminal) as process:
        process.stdin.write(TWO_SENTENCES.encode())
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.iterdir()):
            time.sleep(0.05)
        process.send_signal(number)
        assert complaints(process) == []
    assert process.returncode == 128 + number
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu("1 Go"))
    result = cli("convert", "a.conllu", "-o", "/dev/full")
    assert (result.status, "No space left on device" in result.err) == (1, True)
    with open("/dev/full", "wb") as full, start("convert", "a.conllu", stdout=full) as process:
        assert complaints(process) == ["udlite: No space left on device"]
    assert process.returncode == 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(tmp_path, monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    (tmp_path / "a.conllu").write_text(TWO_SENTENCES)
    assert main(["convert", str(tmp_path / "a.conllu"), "-o", str(tmp_path / "b.conllu")]) == 0
    shown = capsys.readouterr().err
    assert bool(re.search(r"9 words, .*100%.* 00:00 left\r +\r$", shown)) == is_terminal
