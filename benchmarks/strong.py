"""A treebank and raw text, through a strong model to a fast one. Scores are on the test file."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import udlite
from benchmarks.accuracy import METRICS, official_scores
from benchmarks.timing import best_time
from udlite.cli.tables import tabulate
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import raw_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a UD folder")
    parser.add_argument("text", help="a folder of raw text")
    parser.add_argument("work", type=Path, help="keeps the models, and a later run uses them")
    args = parser.parse_args()
    paths = {name: args.work / f"{name}.udlite" for name in ("gold", "strong", "fast")}
    teaching = "--gold", args.treebank, "--teacher", paths["strong"]
    commands = {
        "gold": ("train", args.treebank),
        "strong": ("train", args.treebank, "--base", "teacher"),
        "fast": ("corpus", "self-train", args.text, *teaching),
    }
    args.work.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        if not path.exists():
            started, line = time.perf_counter(), (*commands[name], "-o", path)
            subprocess.run([sys.executable, "-m", "udlite", *map(str, line)], check=True)
            print(f"{name}: {time.perf_counter() - started:.0f} s", flush=True)

    [gold] = map(as_table, args.treebank.glob("*-ud-test.conllu"))
    text, rows = raw_text(gold), []
    for name, path in paths.items():
        parsed = (nlp := udlite.load(path))(text)
        speed = round(len(parsed) / best_time(lambda nlp=nlp: nlp(text), 2))
        rows.append([name, *official_scores(gold, parsed), speed])
    print(*tabulate(["Model", *METRICS, "Words/s"], rows), sep="\n")


if __name__ == "__main__":
    main()
