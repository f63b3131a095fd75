import json
from pathlib import Path

from udlite.cli.sample import sample_text


def test_benchmark_of_a_file(cli):
    Path("text.txt").write_text(sample_text(20_000))
    report = json.loads(cli("benchmark", "text.txt", "--json").out)
    assert list(report["words_per_second"]) == ["tokenize", "tag", "parse"]
    assert report["words"] == cli("tokenize", "text.txt", "--to=horizontal").out.replace(
        "\n", " "
    ).count(" ")
    assert "Start-up" in cli("benchmark", "text.txt").out


def test_benchmark_of_nothing(cli):
    Path("empty.txt").write_text(" \n")
    assert "starts with no text" in cli("benchmark", "empty.txt").err


def test_the_sample_does_not_repeat_itself():
    paragraphs = sample_text(200_000).split("\n\n")
    assert (
        len(set(paragraphs)) > 0.99 * len(paragraphs)
        and len(set(" ".join(paragraphs).split())) > 4000
    )


def test_models(cli):
    assert "\nen " in cli("models").out and "UD_English-EWT" in cli("models", "en").out
    assert cli("models", "xx").status == 1
