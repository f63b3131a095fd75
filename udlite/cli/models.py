"""`udlite models`."""

import argparse
import json
from typing import Any

from udlite.catalog import bundled_names, read_card
from udlite.cli.tables import tabulate

METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a bundled name or a file")
    parser.add_argument("--json", action="store_true", help="print cards as JSON")


def run(args: argparse.Namespace) -> None:
    cards = {name: read_card(name) for name in ([args.model] if args.model else bundled_names())}
    if args.json:
        print(json.dumps(cards[args.model] if args.model else cards, indent=2))
    elif args.model:
        print(*_outline(cards[args.model]), sep="\n")
    else:
        rows = []
        for name, card in cards.items():
            scores = card.get("scores", {}).get("test", {})
            shown = (f"{scores[metric]:.1f}" if metric in scores else "-" for metric in METRICS)
            rows.append([name, card["words"], *shown])
        lines = tabulate(["Model", "Training words", *METRICS], rows)
        licences = ["Licence", *(card["licence"] for card in cards.values())]
        print(*map("  ".join, zip(lines, licences, strict=True)), sep="\n")
        print("\nScores are test F1 from raw text. `udlite models NAME` tells more.")


def _outline(node: dict[str, Any]) -> list[str]:
    lines = []
    for key, value in node.items():
        items = value if isinstance(value, list) else [value]
        if items and all(isinstance(item, dict) for item in items):
            for item in items:
                lines += [f"{key}:", *(f"  {line}" for line in _outline(item))]
        elif value is not None:
            lines.append(f"{key}: {', '.join(map(str, items))}")
    return lines
