import csv
import io
from pathlib import Path

from toy import toy_treebank

SLIPS = {
    "LEMMA": (2, "badgerr"),
    "UPOS": (3, "VERB"),
    "FEATS": (5, "Number=Sign"),
    "DEPREL": (7, "det"),
}


def test_planted_slips_come_first_with_their_lines(cli):
    lines = [line.split("\t") for line in toy_treebank(160).split("\n")]
    badgers = [n for n, cells in enumerate(lines) if cells[1:2] == ["badger"]]
    wanted = set()
    for n, (name, (column, value)) in zip(badgers[::3], SLIPS.items(), strict=False):
        wanted.add((str(n + 1), name, value, lines[n][column]))
        lines[n][column] = value
    Path("UD_Mine").mkdir()
    Path("UD_Mine/b.conllu").write_text("\n".join(map("\t".join, lines)))
    Path("UD_Mine/a.conllu").write_text(toy_treebank(20, seed=1))

    status, out, err = cli("corpus", "check", "UD_Mine")
    assert status == 0, err
    rows = list(csv.DictReader(io.StringIO(out), delimiter="\t"))
    top = {(r["line"], r["column"], r["value"], r["suggestion"]) for r in rows[:8]}
    assert wanted <= top
    assert rows[0]["file"] == "UD_Mine/b.conllu" and "badger" in rows[0]["sentence"]
    assert [r["score"] for r in rows] == sorted((r["score"] for r in rows), reverse=True)


def test_what_cannot_be_checked(cli):
    assert "at least 4 sentences" in cli("corpus", "check", stdin=toy_treebank(3)).err
    assert "add --gold" in cli("corpus", "check", "-o", "x.conllu", stdin=toy_treebank(9)).err
    assert "go with --gold" in cli("corpus", "check", "--max-flags", 1, stdin=toy_treebank(9)).err


def test_a_treebank_without_trees_or_lemmas(cli):
    status, out, _ = cli("corpus", "check", stdin=toy_treebank(40, blank=(2, 6, 7)))
    assert status == 0 and out.startswith("file\tline\t")
    assert "\tHEAD\t" not in out and "\tLEMMA\t" not in out
