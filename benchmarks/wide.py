"""Every command and Python call on a sentence, a page and a corpus, in several languages.

Each argument is MODEL=FILE,FILE…, with CoNLL-U files whose text the model was not tuned on.
Commands are timed inside this process with the model loaded: `benchmarks.speed` reports start-up.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import udlite
from benchmarks.timing import best_time
from udlite.cli import main as run_command
from udlite.cli.tables import tabulate
from udlite.document.table import join_tables
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import raw_text

PAGE = 20  # sentences


def calls(nlp: udlite.Pipeline, text: str, folder: Path) -> dict[str, Callable[[], Any]]:
    parsed = nlp(text)
    sentences, words = (
        [s.text for s in parsed.sentences],
        [[w.form for w in s] for s in parsed.sentences],
    )
    plain, annotated = folder / "in.txt", folder / "in.conllu"
    plain.write_text(text, "utf-8")
    annotated.write_text(written := parsed.to_conllu(), "utf-8")

    def cli(*args: str | Path) -> Callable[[], None]:
        def run() -> None:
            with patch("udlite.load", return_value=nlp, create=True):
                assert run_command([*map(str, args), "-o", os.devnull]) == 0

        return run

    return {
        **{f"udlite {stage}": cli(stage, "-j1", plain) for stage in nlp.stages},
        "udlite parse --joint": cli("parse", "-j1", "--joint", plain),
        "udlite parse --ranges --confidence": cli(
            "parse", "-j1", "--ranges", "--confidence", plain
        ),
        "udlite parse, tagged CoNLL-U": cli("parse", "-j1", annotated),
        "udlite convert --to csv": cli("convert", "--to=csv", annotated),
        **{f"nlp.{stage}": partial(getattr(nlp, stage), text) for stage in nlp.stages},
        "nlp.pipe, every lemma": lambda: [
            w.lemma for doc in nlp.pipe(sentences) for w in doc.words
        ],
        "nlp.parse(from_words)": lambda: nlp.parse(udlite.Document.from_words(words)),
        "from_conllu, to_conllu": lambda: udlite.Document.from_conllu(written).to_conllu(),
        "udlite.evaluate": lambda: udlite.evaluate(parsed, parsed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+", metavar="MODEL=FILES")
    header, columns = ["Thousand words/s"], []
    for language in parser.parse_args().languages:
        model, files = language.split("=")
        nlp, corpus = udlite.load(model), join_tables([as_table(path) for path in files.split(",")])
        whole = raw_text(corpus)
        sentences = [s.text for s in nlp.tokenize(whole).sentences]
        typical = min(sentences, key=lambda s: abs(len(nlp.tokenize(s)) - 20))
        page = " ".join(sentences[len(sentences) // 2 :][:PAGE])
        for size, text, repeats in (
            ("sentence", typical, 20),
            ("page", page, 10),
            ("corpus", whole, 3),
        ):
            with tempfile.TemporaryDirectory() as folder:
                words, timed = len(nlp.tokenize(text)), calls(nlp, text, Path(folder))
                columns.append(
                    {
                        name: round(words / best_time(call, repeats) / 1000)
                        for name, call in timed.items()
                    }
                )
            header.append(f"{Path(model).stem[:2]} {size}")
    print(*tabulate(header, [(name, *(c[name] for c in columns)) for name in columns[0]]), sep="\n")


if __name__ == "__main__":
    main()
