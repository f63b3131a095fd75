import pytest

import udlite
from udlite import Document
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import raw_text
from udlite.pipeline.stages import Pipeline

TEXT = "The otters didn't swim.\n\nThey slept on the warm rocks."


def test_raw_text_has_paragraphs_and_no_other_line_break():
    miscs = ["SpaceAfter=No", r"SpacesAfter=\n", "SpaceAfter=No", "_", "NewPar=Yes"]
    comments = ["# newdoc\n", "", "# newparser\n", "# newpar id = 2\n", ""]
    rows = zip(comments, "abcde", miscs, strict=True)
    text = "".join(f"{lines}1\t{form}" + "\t_" * 7 + f"\t{misc}\n\n" for lines, form, misc in rows)
    assert raw_text(Document.from_conllu(text).table) == "ab c\n\nd\n\ne\n\n"


def test_raw_text_equals_the_released_one(treebanks):
    def paragraphs(text):
        return [paragraph.split() for paragraph in text.strip().split("\n\n")]

    for path in treebanks.rglob("*-ud-dev.txt"):
        ours = raw_text(as_table(path.with_suffix(".conllu")))
        assert paragraphs(ours) == paragraphs(path.read_text("utf-8"))


def test_gold_annotation_does_not_reach_the_model():
    nlp = udlite.load("en")
    gold = nlp(TEXT).to_conllu().replace("\tDET\t", "\tODD\t").replace("\tdet\t", "\todd\t")
    scores = udlite.evaluate_model(nlp, Document.from_conllu(gold))
    assert scores["raw_text"]["Words"].f1 == 1
    assert scores["raw_text"]["UPOS"].f1 == scores["gold_tokens"]["UPOS"].f1 < 1
    assert all(0 < part["LAS"].f1 < 1 for part in scores.values())


@pytest.mark.parametrize(
    ("missing", "last_metrics"),
    [
        ("parser", {"raw_text": "Lemmas", "gold_tokens": "Lemmas"}),
        ("tagger", {"raw_text": "Words", "gold_tags": "BLEX"}),
        ("tokenizer", {"gold_tokens": "BLEX", "gold_tags": "BLEX"}),
    ],
)
def test_only_the_stages_that_a_model_has_are_scored(missing, last_metrics):
    nlp = udlite.load("en")
    scores = udlite.evaluate_model(Pipeline(nlp.model._replace(**{missing: None}), {}), nlp(TEXT))
    assert {start: list(part)[-1] for start, part in scores.items()} == last_metrics
