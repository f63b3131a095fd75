"""Train on each treebank with default settings, and score its test set from raw text.

Scores come from the official scorer (`udeval`, of the udtools package).
"""

import argparse
import csv
import io
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from udtools import udeval

import udlite
from udlite.cli.tables import tabulate
from udlite.document.writer import write_conllu
from udlite.evaluation.metrics import Annotation, as_table
from udlite.evaluation.models import raw_text

METRICS = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def official_scores(gold: Annotation, system: Annotation) -> list[float]:
    texts = (write_conllu(as_table(side)).decode() for side in (gold, system))
    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in texts))
    return [scores[metric].f1 for metric in METRICS]


def measure(args: argparse.Namespace, folder: Path) -> tuple[str, list[float], str]:
    [gold] = folder.glob(f"*-ud-{args.split}.conllu")
    name, text = gold.name.partition("-")[0], gold.with_suffix(".txt")
    wall, processor = time.perf_counter(), time.process_time()
    nlp = udlite.train(folder, **dict(change.split("=") for change in args.set))
    seconds = f"{time.perf_counter() - wall:.0f} ({time.process_time() - processor:.0f})"
    if args.keep:
        nlp.save(args.keep / f"{name}.udlite")
    raw = text.read_text("utf-8") if text.exists() else raw_text(as_table(gold))
    return name, official_scores(gold, nlp(raw)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+", type=Path, help="UD folders")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--published", type=Path, help="a TSV of treebank, system and the metrics")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the models here")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="treebanks at a time")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.jobs) as pool:
        results = list(pool.map(partial(measure, args), args.treebanks))

    rows = [[name, *scores, seconds] for name, scores, seconds in results]
    rows.append(["Mean", *map(mean, zip(*(scores for _, scores, _ in results), strict=True))])
    if args.published:
        with args.published.open(encoding="utf-8") as file:
            known = [
                r
                for r in csv.DictReader(file, delimiter="\t")
                if r["treebank"] in {n for n, *_ in results}
            ]
        for system in dict.fromkeys(row["system"] for row in known):
            own = [row for row in known if row["system"] == system]
            rows.append(
                [f"Mean, {system}", *(mean(float(r[m]) for r in own) / 100 for m in METRICS)]
            )
    print(*tabulate(["Treebank", *METRICS, "Training s (processor)"], rows), sep="\n")


if __name__ == "__main__":
    main()
