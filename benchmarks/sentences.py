"""Wrong sentence ends in fiction and conversation, for each bundled language.

TEXT has a folder for each language, with eltec.txt.xz (novels) or tatoeba.lines.txt.xz (a sentence
on each line) or both. This uses only what udlite 1.0 has too, so that it can measure that release.
"""

import argparse
import json
import lzma
import re
import unicodedata
from itertools import accumulate, pairwise
from pathlib import Path

import udlite
from udlite.catalog import bundled_names
from udlite.cli.tables import tabulate

ROOT = Path(__file__).parents[1]
LINES_IN_PARAGRAPH, MOST_LINES = 5, 10_000
_ONE_SENTENCE = re.compile(r"[^.!?。！？؟;:…]+[.!?。！？؟]")


def abbreviations(code: str) -> set[str]:
    """Unicode CLDR's and the recipe's. A single letter may well end a sentence."""
    cldr = json.loads((ROOT / "udlite/training/tokenizer/cldr.json").read_bytes()).get(code, "")
    own = (path.read_text("utf-8") for path in ROOT.glob(f"models/tokens/{code}.txt"))
    words = [*cldr.split(), *"".join(own).splitlines()]
    return {word for word in words if word.endswith(".") and len(word) > 2 and " " not in word}


def is_closing(text: str, at: int) -> bool:
    """A bracket that closes, or a quotation mark with nothing attached after it."""
    category = unicodedata.category(text[at])
    is_quote = category in ("Pi", "Pf") or text[at] in "\"'"
    is_free = not text[at + 1 : at + 2].strip(" \n\xa0,.;:") and text[at] != "«"
    return category == "Pe" or (is_quote and is_free)


def inner_ends(nlp: udlite.Pipeline, text: str) -> list[tuple[int, int]]:
    """Where each sentence ends and the next of its paragraph starts."""
    spans = [(s.words[0].start, s.words[-1].end) for s in nlp.tokenize(text).sentences]
    gaps = ((end, start) for (_, end), (start, _) in pairwise(spans))
    return [(end, start) for end, start in gaps if text.count("\n", end, start) < 2]


def measure(code: str, folder: Path) -> list[int]:
    nlp, known = udlite.load(code), abbreviations(code)
    novels, lines = (
        lzma.decompress(path.read_bytes()).decode() if path.exists() else ""
        for path in (folder / "eltec.txt.xz", folder / "tatoeba.lines.txt.xz")
    )
    sentences = list(filter(_ONE_SENTENCE.fullmatch, lines.splitlines()))[:MOST_LINES]
    gaps = [
        "\n\n" if (n + 1) % LINES_IN_PARAGRAPH == 0 else "" if code in ("ja", "zh") else " "
        for n in range(len(sentences))
    ]
    parts = [sentence + gap for sentence, gap in zip(sentences, gaps, strict=True)]
    starts = zip(accumulate(map(len, parts[:-1])), gaps, strict=False)
    wanted = {start for start, gap in starts if gap != "\n\n"}
    found = {start for _, start in inner_ends(nlp, "".join(parts))}

    text = f"{novels}\n\n" + lines.replace("\n", "\n\n")
    ends = inner_ends(nlp, text)
    lasts = (re.split(r"[^\w.]", text[max(end - 20, 0) : end])[-1] for end, _ in ends)
    n_closing = sum(is_closing(text, start) for _, start in ends)
    return [
        len(ends),
        sum(map(known.__contains__, lasts)),
        n_closing,
        len(parts),
        len(wanted ^ found),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, metavar="TEXT")
    parser.add_argument("codes", nargs="*", metavar="CODE")
    args = parser.parse_args()
    codes = args.codes or [code for code in bundled_names() if (args.text / code).is_dir()]
    rows = [[code, *measure(code, args.text / code)] for code in codes]
    rows.append(["All", *map(sum, list(zip(*rows, strict=True))[1:])])
    header = "Model", "Ends", "After abbreviation", "Before closing mark", "Joined lines", "Errors"
    print(*tabulate(header, rows), sep="\n")


if __name__ == "__main__":
    main()
