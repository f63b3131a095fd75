"""Score a treebank's text as is, and as people also type it."""

import argparse
import re
import textwrap
import unicodedata
from collections.abc import Callable

import udlite
from udlite.cli.tables import tabulate
from udlite.evaluation.metrics import as_table
from udlite.evaluation.models import raw_text
from udlite.training.variants import recase

METRICS = ("Sentences", "Words", "UPOS", "Lemmas", "LAS")


def typographic(text: str) -> str:
    text = re.sub(r'"(?=\w)', "“", text).replace('"', "”").replace("'", "’")
    return text.replace("--", "—").replace("...", "…")


def plain(text: str) -> str:
    return text.translate(str.maketrans({"“": '"', "”": '"', "’": "'", "—": "--", "…": "..."}))


def wrapped(text: str) -> str:
    """At 40 characters: at spaces or, if the text has hardly any, anywhere."""
    if text.count(" ") < len(text) / 20:
        return re.sub(r".{40}(?=.)", "\\g<0>\n", text)
    wrapper = textwrap.TextWrapper(40, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(map(wrapper.fill, text.split("\n\n")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", help="a CoNLL-U file")
    parser.add_argument("-m", "--model", default="en")
    args = parser.parse_args()
    nlp, gold = udlite.load(args.model), as_table(args.gold)
    # How the text is changed, and how forms are then changed on both sides to be compared.
    styles: dict[str, tuple[Callable[[str], str], Callable[[str], str]]] = {
        "As is": (str, str),
        "Capitals": (str.upper, str.upper),
        "Lower case": (str.lower, str.lower),
        "Typographic punctuation": (typographic, plain),
        "NFD": (lambda text: unicodedata.normalize("NFD", text), str),
        "Hard-wrapped": (wrapped, str),
    }
    rows = []
    for name, (change, level) in styles.items():
        system = nlp(change(raw_text(gold))).table
        scores = udlite.evaluate(recase(gold, level), recase(system, level))
        rows.append([name, *(scores[metric].f1 for metric in METRICS)])
    print(*tabulate(["Text", *METRICS], rows), sep="\n")


if __name__ == "__main__":
    main()
