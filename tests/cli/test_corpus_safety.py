"""`udlite corpus annotate` among files that it did not write, and files that move."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from itertools import count
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import udlite
from udlite.formats.folders import below_common_folder


@pytest.fixture
def annotate(cli, nlp, monkeypatch):
    monkeypatch.setattr(udlite, "load", lambda *_, **__: nlp)
    return lambda *args: cli("corpus", "annotate", "-o", "out", "--stage", "tokenize", *args)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def outputs(folder="out"):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in Path(folder).rglob("*.conllu")}


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_a_file_that_udlite_did_not_write_is_never_replaced(annotate, options):
    for name in "dev", "other":
        write(f"in/{name}.txt", f"Otters {name}.")
    write("out/dev.conllu", "gold")
    status, _, err = annotate("in", *options)
    assert (status, outputs()["dev.conllu"], "other.conllu" in outputs()) == (1, "gold", True)
    assert re.search("in/dev.txt: .*dev.conllu exists, and no receipt", err)


def test_an_edit_is_kept_and_reported_until_it_is_forced(annotate):
    write("in/a.txt", "Otters swim.")
    annotate("in")
    write("out/a.conllu", edited := outputs()["a.conllu"].replace("swim", "dive"))
    for options in (), ("--ranges",):
        status, _, err = annotate("in", *options)
        assert (status, "--force" in err, "1 edited and kept" in err) == (0, True, True)
    write("in/a.txt", "Otters play.")
    assert (annotate("in").status, outputs()) == (1, {"a.conllu": edited})
    assert (annotate("in", "--force").status, "play" in outputs()["a.conllu"]) == (0, True)
    assert "1 up to date" in annotate("in", "--force").err


def test_the_result_of_an_input_that_is_gone_is_not_replaced_by_a_namesakes(annotate):
    write("m1/1.txt", "Otters swim.")
    write("m2/1.txt", "Seals dive.")
    annotate("m1/1.txt")
    first = outputs()
    os.rename("m1", "away")
    status, _, err = annotate("m2/1.txt")
    assert (status, outputs(), "m1/1.txt, which is gone" in err) == (1, first, True)


def test_an_output_keeps_its_name(annotate):
    write("t/a.txt", "Otters swim.")
    annotate("t")
    write("t/a.csv", "text\nSeals dive.")
    write("u/a.txt", "Bears fish.")
    for inputs in ["t"], ["t", "u"]:
        assert annotate(*inputs).err.startswith("udlite: 1 annotated")
    os.rename("t", "moved")
    assert annotate("moved", "u").err.startswith("udlite: 0 annotated")
    assert set(outputs()) == {"a.conllu", "a.csv.conllu", "u/a.conllu"}


def test_a_project_that_moves_whole_goes_on(annotate, monkeypatch, tmp_path):
    write("old/in/a.txt", "Otters swim.")
    monkeypatch.chdir("old")
    annotate("in")
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    write("in/a.txt", "Otters dive.")
    assert (annotate("in").status, "dive" in outputs()["a.conllu"]) == (0, True)


def test_a_text_that_is_held_twice_is_reported(annotate):
    write("in/a.txt", "Otters swim.")
    annotate("in")
    assert re.search("a.conllu.gz holds the same text", annotate("in", "--compress", "gz").err)


@pytest.mark.parametrize("damage", ["[]", "", "null", '{"source": 1, "made_from": []}', "[" * 9999])
def test_a_damaged_receipt_vouches_for_nothing(annotate, damage):
    write("in/a.txt", "Otters swim.")
    annotate("in")
    [receipt] = Path("out/.udlite").iterdir()
    receipt.write_text(damage)
    assert annotate("in").status == 0  # the same bytes come out, so nothing is lost
    receipt.write_text(damage)
    write("out/a.conllu", "edited")
    assert (annotate("in").status, outputs()) == (1, {"a.conllu": "edited"})


def test_a_folder_of_version_1_is_resumed(annotate):
    def sha256(text):
        return hashlib.sha256(text.encode()).hexdigest()

    for name in "intact", "edited", "unfinished":
        write(f"in/{name}.txt", text := f"Otters {name}.")
        if name != "unfinished":
            write(f"out/{name}.conllu", "old")
            os.utime(f"out/{name}.conllu", (1000, 3000 if name == "edited" else 1000))
            receipt = {
                "source": os.path.abspath(f"in/{name}.txt"),
                "made_from": {"input": sha256(text), "recipe": '{"version": "1.0.0"}'},
                "words": 3,
                "size": len("old"),
            }
            write(path := f"out/.udlite/{sha256(f'{name}.conllu')[:32]}", json.dumps(receipt))
            os.utime(path, (2000, 2000))
    for summary in "2 annotated .*0 up to date", "0 annotated .*2 up to date":
        status, _, err = annotate("in")
        assert status == 0
        assert re.search(f"{summary}, 1 edited and kept", err)
    assert [name for name, text in outputs().items() if text == "old"] == ["edited.conllu"]


def test_inputs_on_two_drives():
    folders = [PureWindowsPath(path) for path in ("C:/texts", "D:/texts", "//host/share/x")]
    names = below_common_folder(folders, [folder / "a.txt" for folder in folders])
    assert names == [Path(path, "a.txt") for path in ("C/texts", "D/texts", "host/share/x")]


INPUTS = st.sampled_from(["t/a.txt", "t/a.csv", "t/b.txt", "t/u/a.txt", "u/a.txt", "u/b.txt"])
OUTPUTS = st.sampled_from(["a.conllu", "a.txt.conllu", "b.conllu", "t/a.conllu", "u/a.conllu"])
PICKS = st.integers(0, 5)


def pick(number, *folders):
    files = sorted(p for folder in folders for p in Path(folder).rglob("[!.]*.*") if p.is_file())
    return files[number % len(files)] if files else None


def test_nothing_is_lost_or_doubled_in_silence(annotate, tmp_path):
    class Corpus(RuleBasedStateMachine):
        """Each text is known by a word of its own, and each edit by the word `mine`."""

        @initialize()
        def begin(self):
            os.chdir(tempfile.mkdtemp(dir=tmp_path))
            self.numbers, self.sources = count(), {}
            self.write_input("t/a.txt")
            self.run(["t"])

        @rule(name=INPUTS)
        def write_input(self, name):
            write(name, f"text\nw{next(self.numbers):04}")

        @rule(number=PICKS, name=INPUTS, action=st.sampled_from([shutil.move, shutil.copy]))
        def move_input(self, number, name, action):
            if (path := pick(number, "t", "u")) and not os.path.exists(name):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                action(path, name)

        @rule()
        def move_folder(self):
            if os.path.isdir("t"):
                shutil.rmtree("u", ignore_errors=True)
                os.rename("t", "u")

        @rule(number=PICKS, folders=st.sampled_from([("t", "u"), ("out",)]))
        def delete(self, number, folders):
            if path := pick(number, *folders):
                path.unlink()

        @rule(name=OUTPUTS)
        def write_gold(self, name):
            write(f"out/{name}", "mine")

        @rule(number=PICKS)
        def edit_output(self, number):
            if path := pick(number, "out"):
                path.write_text(path.read_text().replace("text", "mine", 1))  # of the same size

        @rule(number=PICKS, name=OUTPUTS, action=st.sampled_from([shutil.move, shutil.copy]))
        def move_output(self, number, name, action):
            if (path := pick(number, "out")) and not os.path.exists(target := f"out/{name}"):
                Path(target).parent.mkdir(exist_ok=True)
                action(path, target)

        @rule(folders=st.sampled_from([["t"], ["u"], ["t", "u"], ["t/u"]]))
        def run(self, folders):
            if not (folders := [folder for folder in folders if pick(0, folder)]):
                return
            before = outputs()
            err = annotate(*folders, "-j", 1).err
            after = outputs()
            files = {path: path.read_text()[-5:] for f in folders for path in Path(f).rglob("*.*")}
            holders = defaultdict(list)
            for name, text in after.items():
                for word in set(re.findall(r"w\d{4}", text)):
                    holders[word].append(name)

            assert before.keys() <= after.keys()
            for name, text in before.items():
                if after[name] != text:  # only for a new text, or a new format, of the same input
                    assert "mine" not in text
                    assert self.sources[re.search(r"w\d{4}", text)[0]] & files.keys()
            for names in holders.values():
                assert sum(f"/out/{name}" not in err for name in names) <= 1
            for path, word in files.items():
                self.sources.setdefault(word, set()).add(path)
                assert word in holders or f"udlite: {path}" in err or "edited and kept" in err

    run_state_machine_as_test(Corpus, settings=settings(max_examples=60, stateful_step_count=40))
