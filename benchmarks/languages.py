"""How well and how fast udlite tells languages apart, beside py3langid.

DATA is as for `models.build`. The profiles were made from none of this text.
"""

import argparse
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path

import py3langid

from benchmarks.timing import best_time
from models.recipes import RECIPES, Language
from udlite.cli.tables import tabulate
from udlite.evaluation.models import raw_text
from udlite.text.languages import detect
from udlite.training.raw import read_text

FEWEST_WORDS, MOST_PARAGRAPHS = 15, 500


def paragraphs_of(language: Language) -> list[str]:
    mixed, folder = language.recipe.get("mixed", []), language.root / "text" / language.code
    files = [path for path in sorted(folder.iterdir()) if path.name not in mixed]
    texts = [unit.text for unit in read_text(files, 400_000)]
    is_unspaced = language.code in ("ja", "zh")
    long = [t for t in texts if (len(t) / 1.7 if is_unspaced else len(t.split())) >= FEWEST_WORDS]
    return long[:MOST_PARAGRAPHS]


def by_udlite(text: str) -> str:
    return code if (code := detect(text)) in RECIPES else "en"


def by_py3langid(text: str) -> str:
    return py3langid.classify(text)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    root = parser.parse_args().root
    samples = {code: paragraphs_of(Language(code, root)) for code in RECIPES}
    english = raw_text(Language("en", root).split()[1].table).strip().split("\n\n")
    py3langid.set_languages(list(RECIPES))
    detectors: dict[str, Callable[[str], str]] = {"udlite": by_udlite, "py3langid": by_py3langid}
    rows = []
    for name, choose in detectors.items():
        answers = {code: Counter(map(choose, texts)) for code, texts in samples.items()}
        shares = {code: own[code] / own.total() for code, own in answers.items()}
        worst = min(shares, key=shares.__getitem__)
        kept = sum(choose(text) == "en" for text in english) / len(english)
        seconds = best_time(lambda choose=choose: deque(map(choose, english), 0)) / len(english)
        mean = sum(shares.values()) / len(shares)
        rows.append(
            [name, mean, f"{100 * shares[worst]:.1f} ({worst})", kept, f"{seconds * 1e6:.0f}"]
        )
    print(*tabulate(["Detector", "Mean", "Worst", "English-EWT dev", "µs each"], rows), sep="\n")


if __name__ == "__main__":
    main()
