"""The bundled models on their test sets, from raw text, by the official scorer and validator.

DATA is as for `models.build`. Its languages.tsv has UDPipe's and Stanza's published scores.
"""

import argparse
import csv
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

import udtools

import udlite
from benchmarks.accuracy import METRICS, official_scores
from models.recipes import RECIPES, Language
from udlite.cli.tables import tabulate
from udlite.document.table import Table
from udlite.document.writer import write_conllu
from udlite.evaluation.models import raw_text

SHOWN = "Sentences", "Words", "UPOS", "UFeats", "Lemmas", "LAS"
PEERS = "udpipe_2.5_lemmas", "udpipe_2.5_las", "stanza_2.12_las"


def validator_errors(table: Table, code: str) -> Counter[str]:
    """At level 3, by the validator's name for each test."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "checked.conllu")).write_bytes(write_conllu(table))
        validator = udtools.Validator(lang=code, level=3, output=None)
        incidents = validator.validate_files([str(path)]).error_tracker
    return Counter(incident.testid for incident in incidents if incident.is_error())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("codes", nargs="*", metavar="CODE", default=list(RECIPES))
    parser.add_argument("-m", "--model", help="in place of each language's own, such as teacher")
    args = parser.parse_args()
    with open(args.root / "languages.tsv", encoding="utf-8") as file:
        published = {row["code"]: row for row in csv.DictReader(file, delimiter="\t")}
    rows, errors = [], Counter[str]()
    for code in args.codes:
        gold = Language(code, args.root).test.table
        parsed = udlite.load(args.model or code)(raw_text(gold)).table
        scores = dict(zip(METRICS, official_scores(gold, parsed), strict=True))
        errors += (own := validator_errors(parsed, code))
        beyond = (own - validator_errors(gold, code)).total() * 1000 / parsed.n_sentences
        peers = (float(cell) / 100 if (cell := published[code][p]) else "" for p in PEERS)
        rows.append([code, *map(scores.get, SHOWN), *peers, round(beyond)])
    columns = list(zip(*(row for row in rows if row[-3]), strict=True))
    rows.append(["Mean beside UDPipe", *map(mean, columns[1:-1])])
    header = "Model", *SHOWN, "UDPipe lemmas", "UDPipe LAS", "Stanza LAS", "Errors"
    print(*tabulate(header, rows), sep="\n")
    print("\nErrors:", ", ".join(f"{name} {count}" for name, count in errors.most_common()))


if __name__ == "__main__":
    main()
