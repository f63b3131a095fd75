import random
import shutil
import subprocess
import sysconfig

import pytest

import udlite
from udlite import Document, InputError

RELATIONS = ["nsubj", "nmod", "nmod:poss", "det", "case", "aux:pass", "punct"]
FEATURES = ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing"]
EXAMPLE = """\
1-2	Au	_	_	_	_	_	_	_	_
1	À	à	ADP	_	_	3	case	_	_
2	le	le	DET	_	Definite=Def	3	det	_	_
3	lac	lac	NOUN	_	_	0	root	_	_

"""


def annotate(text, rng):
    """A random annotation of a text, mostly the same for the same words."""

    def pick(values):
        return values[len(form) % len(values)] if rng.random() < 0.85 else rng.choice(values)

    lines = []
    for sentence in pieces(text, rng, (6, 6, 12)):
        forms, ranges = [], {}
        for token in pieces(sentence, rng, (1, 2, 2, 3)):
            words = [token[0] + " " + token[1:] if token[1:] and rng.random() < 0.1 else token]
            if rng.random() < 0.3:
                words = rng.choices(["a", "A", "b", "ab", "ba", "a b"], k=rng.randint(2, 4))
                ranges[len(forms) + 1] = f"{len(forms) + 1}-{len(forms) + len(words)}\t{token}"
            forms += words
        for id, form in enumerate(forms, 1):
            if id in ranges:
                lines.append(ranges[id] + "\t_" * 8)
            head = 0 if id == 1 else rng.choice([1, id - 1])
            tags = pick(["x", "y", "_"]), pick(["NOUN", "DET"]), pick(["N", "_"]), pick(FEATURES)
            deprel = pick(RELATIONS) if head else "root"
            lines.append("\t".join([str(id), form, *tags, str(head), deprel, "_", "_"]))
        lines.append("")
    return "\n".join(lines) + "\n"


def pieces(text, rng, sizes):
    while text:
        size = rng.choice(sizes)
        yield text[:size]
        text = text[size:]


def official_counts(gold, system):
    pytest.importorskip("udtools")
    command = [shutil.which("udeval", path=sysconfig.get_path("scripts")), "--counts", gold, system]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [[cell.strip() for cell in line.split("|")] for line in output.splitlines()[2:]]
    return {row[0]: tuple(map(int, row[1:4])) for row in rows}


def assert_official(gold, system):
    official, scores = official_counts(gold, system), udlite.evaluate(gold, system)
    assert len(scores) == 13
    counts = {name: (score.correct, score.gold, score.system) for name, score in scores.items()}
    assert counts == {name: official[name] for name in scores}
    return scores


@pytest.mark.parametrize("seed", range(2))
def test_counts_equal_the_official_scorer_on_random_annotation(tmp_path, seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=12_000))
    for name in ("gold", "system"):
        (tmp_path / name).write_text(annotate(text, rng), "utf-8")
    scores = assert_official(tmp_path / "gold", tmp_path / "system")
    assert all(0 < score.f1 < 1 for score in scores.values())


def test_counts_equal_the_official_scorer_between_two_releases(treebanks):
    releases = sorted(treebanks.rglob("fr_sequoia-ud-test.conllu"))
    if len(releases) < 2:
        pytest.skip("needs two releases of French-Sequoia")
    assert_official(*releases[:2])


def test_a_wrong_function_word_costs_its_head_in_mlas_only():
    system = Document.from_conllu(EXAMPLE.replace("Definite=Def", "Definite=Ind"))
    scores = udlite.evaluate(Document.from_conllu(EXAMPLE), system)
    assert [scores[name].f1 for name in ("UFeats", "LAS", "MLAS", "BLEX")] == [2 / 3, 1, 0, 1]


def test_bare_words_are_scored():
    bare = Document.from_words([["Au", "lac"]])
    scores = udlite.evaluate(Document.from_conllu(EXAMPLE), bare)
    assert (scores["Words"].precision, scores["Words"].recall) == (1 / 2, 1 / 3)
    assert [scores[name].f1 for name in ("Tokens", "UPOS", "UAS", "CLAS")] == [1, 0, 0, 0]
    assert udlite.evaluate(bare, bare)["UAS"].correct == 0


def test_empty_documents():
    empty = Document.from_conllu("")
    assert {score.f1 for score in udlite.evaluate(empty, empty).values()} == {0}


def test_other_text_is_refused_with_the_place():
    system = Document.from_conllu(EXAMPLE.replace("3\tlac", "3\tloch"))
    with pytest.raises(InputError, match=r"has 'ac' at line 4 where .* has 'och' at line 4"):
        udlite.evaluate(Document.from_conllu(EXAMPLE), system)
