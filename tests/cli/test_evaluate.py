import json
from pathlib import Path

import pytest

import udlite


@pytest.fixture
def gold(cli):
    text = udlite.load("en")("The zqotters swim.").to_conllu()
    Path("gold.conllu").write_text(text)
    return text


def test_a_system_file_as_a_table_and_as_json(cli, gold):
    system = gold.replace("\tdet\t", "\tamod\t")
    rows = cli("evaluate", "gold.conllu", "--system", "-", "--by-relation", stdin=system).out
    rows = [" ".join(row.split()) for row in rows.splitlines()]
    assert {"LAS 75.00 75.00 75.00 4 4", "det as amod 1"} <= set(rows)
    options = "--json", "--by-relation", "--train", "gold.conllu"
    scores = json.loads(cli("evaluate", "gold.conllu", "--system", "-", *options, stdin=system).out)
    assert (scores["LAS"]["f1"], scores["LAS"]["correct"]) == (0.75, 3)
    assert scores["unseen"]["LAS"]["gold"] == 0


def test_a_model_from_each_start(cli, gold):
    lines = cli("evaluate", "gold.conllu", "--joint").out.splitlines()
    assert lines[0].endswith("Raw text  Gold tokens  Gold tags")
    assert lines[10].split() == ["LAS", "100.00", "100.00", "100.00"]
    scores = json.loads(cli("evaluate", "gold.conllu", "-m", "en", "--json", "--by-relation").out)
    assert scores["gold_tokens"]["unseen"]["UPOS"]["gold"] == 1
    assert "tags" not in scores["gold_tags"]


@pytest.mark.parametrize(
    ("options", "stdin", "message"),
    [
        ((), "", "standard input is empty"),
        ((), "Prose.\n", "line 1: expected 10 columns"),
        ((), "1\tOther" + "\t_" * 8, "not of the same text"),
        (("--beam", "2"), "", "go with a model"),
    ],
)
def test_mistakes(cli, gold, options, stdin, message):
    status, out, err = cli("evaluate", "gold.conllu", "--system", "-", *options, stdin=stdin)
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert message in err
