"""What the corpus tools gain, and how fast they run.

python -m benchmarks.corpus DATA [MEASUREMENT…] [--dev]

DATA holds ud-recent/ with English-EWT and Swedish-Talbanken, and raw/ with en.txt and
sv.horizontal.txt. `flags`, `corrections` and `rates` use the bundled English model.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import udlite
from udlite.cli.tables import tabulate
from udlite.corpus import load_rules
from udlite.corpus.flags import Checker
from udlite.corpus.rewriting import Rewriter
from udlite.corpus.self_training import BEFORE, self_train
from udlite.document.table import Table
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import without_annotation, without_trees

PARTS = 8  # files that the raw text is cut into
REPEATS = 3


def english(args: argparse.Namespace, part: str) -> Path:
    return args.data / f"ud-recent/UD_English-EWT/en_ewt-ud-{part}.conllu"


def command(*arguments: object) -> float:
    """Run udlite, and return the seconds that it took."""
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "udlite", *map(str, arguments)],
        check=True,
        stderr=subprocess.DEVNULL,
    )
    return time.perf_counter() - started


def compare(models: dict[str, udlite.Pipeline], gold: Table | Path) -> list[str]:
    scores = {name: udlite.evaluate_model(nlp, gold)["raw_text"] for name, nlp in models.items()}
    rows = [[name, s["UPOS"].f1, s["LAS"].f1] for name, s in scores.items()]
    gain = ["gain", rows[1][1] - rows[0][1], rows[1][2] - rows[0][2]]
    return tabulate(["From raw text", "UPOS", "LAS"], [*rows, gain])


def self_training(args: argparse.Namespace, folder: Path) -> list[str]:
    """A tenth of English EWT is gold; the rest is text with gold tags and no trees."""
    train = as_table(english(args, "train"))
    is_gold = np.arange(train.n_sentences) % 10 == 0
    gold, text = train.select(is_gold.nonzero()[0]), train.select((~is_gold).nonzero()[0])
    dev, test = english(args, "dev"), english(args, "test")
    result = self_train([gold], [without_trees(text)], dev=dev, test=[test])
    models = {BEFORE: result.models[BEFORE], f"handed back: {result.best}": result.model}
    return compare(models, dev if args.dev else test)


def vectors(args: argparse.Namespace, folder: Path) -> list[str]:
    """Swedish trained on Talbanken dev; with --dev, on its first three quarters."""
    treebank = args.data / "ud-recent/UD_Swedish-Talbanken"
    train = as_table(treebank / "sv_talbanken-ud-dev.conllu")
    gold: Table | Path = treebank / "sv_talbanken-ud-test.conllu"
    if args.dev:
        parts = np.split(np.arange(train.n_sentences), [train.n_sentences * 3 // 4])
        train, gold = map(train.select, parts)
    raw, path = args.data / "raw/sv.horizontal.txt", folder / "sv.vec"
    command("corpus", "vectors", raw, "--from", "horizontal", "-j", 1, "-o", path)
    plain = udlite.train(train)
    return compare({"plain": plain, "with vectors": udlite.train(train, vectors=path)}, gold)


def parsed(args: argparse.Namespace) -> tuple[Table, Table]:
    """English gold trees, and the bundled model's from gold tokens."""
    gold = as_table(english(args, "dev" if args.dev else "test"))
    return gold, udlite.load("en").parse(udlite.Document.from_table(without_annotation(gold))).table


def flags(args: argparse.Namespace, folder: Path) -> list[str]:
    gold, system = parsed(args)
    rows = []
    for name, confidence in (("", 0.5), (", confidence aside", 0)):
        counts = Checker(english(args, "train"), confidence).counts(system)
        for group, chosen in (("no flag", counts == 0), ("flagged", counts > 0)):
            sentences = chosen.nonzero()[0]
            score = udlite.evaluate(gold.select(sentences), system.select(sentences))["LAS"]
            rows.append([group + name, len(sentences), score.f1])
    return tabulate(["From gold tokens", "Sentences", "LAS"], rows)


def corrections(args: argparse.Namespace, folder: Path) -> list[str]:
    gold, system = parsed(args)
    rewriter = Rewriter(load_rules("corrections"))
    rewriter(system, gold)
    rows = [[rule.name, c.hits, c.fixes, c.breaks] for rule, c in rewriter.counts.items()]
    total = ["all", *(sum(row[column] for row in rows) for column in (1, 2, 3))]
    return tabulate(["Rule", "Hits", "Fixes", "Breaks"], [*rows, total])


def rates(args: argparse.Namespace, folder: Path) -> list[str]:
    """Whole commands, start-up included; the best of a few runs."""
    paragraphs = (args.data / "raw/en.txt").read_text("utf-8").split("\n\n")
    texts, trees = folder / "texts", folder / "parsed.conllu"
    texts.mkdir()
    for part, rows in enumerate(np.array_split(np.arange(len(paragraphs)), PARTS)):
        (texts / f"{part}.txt").write_text("\n\n".join(paragraphs[row] for row in rows), "utf-8")
    rest = trees, "-o", folder / "out.conllu"
    commands = {
        "parse": ["parse", *sorted(texts.iterdir()), "-o", trees],
        "corpus annotate": ["corpus", "annotate", texts, "-o", folder / "run{run}"],
        "corpus check": ["corpus", "check", *rest, "--gold", english(args, "train")],
        "corpus rewrite": ["corpus", "rewrite", *rest, "--rules", "corrections"],
    }
    seconds = {
        name: min(
            command(*(str(word).replace("{run}", str(run)) for word in line))
            for run in range(REPEATS)
        )
        for name, line in commands.items()
    }
    words = as_table(trees).n_words
    rows = ([name, round(words / s), seconds["parse"] / s] for name, s in seconds.items())
    return tabulate(["Command", "Words/s", "% of parse"], rows)


MEASUREMENTS = {
    "self-training": self_training,
    "vectors": vectors,
    "flags": flags,
    "corrections": corrections,
    "rates": rates,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("names", nargs="*", metavar="MEASUREMENT", help=", ".join(MEASUREMENTS))
    parser.add_argument("--dev", action="store_true", help="score on dev instead of test")
    args = parser.parse_args()
    if unknown := set(args.names) - set(MEASUREMENTS):
        parser.error(f"there is no measurement called {unknown.pop()}")
    for name in args.names or MEASUREMENTS:
        with tempfile.TemporaryDirectory() as folder:
            print(name, *MEASUREMENTS[name](args, Path(folder)), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
