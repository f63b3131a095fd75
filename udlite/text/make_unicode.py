"""Rebuild unicode.npz: `python -m udlite.text.make_unicode`. Needs the `regex` package.

The table is shipped so that a model gives the same results under every Python version.
"""

import sys
import unicodedata
from pathlib import Path

import numpy as np
import regex

from udlite.text import kinds

FOLDS = {"'": "‘’‚‛′ʼ", '"': "“”„‟″", "-": "‐‑‒–−", "--": "—―", "...": "…"}
KINDS = {  # the first match decides
    kinds.BREAK: r"[\n\r\v\f\x85\u2028\u2029]",
    kinds.SPACE: r"[\p{Zs}\p{Cc}]",
    kinds.INVISIBLE: r"[\p{DI}\ufff9-\ufffb[\p{Cf}&&\p{GCB=Control}]]",
    kinds.UPPER: r"[\p{Lu}\p{Lt}]",
    kinds.LOWER: r"\p{Ll}",
    kinds.LETTER: r"[\p{L}--\u02bc]",
    kinds.MARK: r"\p{M}",
    kinds.DIGIT: r"\p{Nd}",
    kinds.PUNCTUATION: r"[\p{P}\u02bc\u2212]",
}
GLUE = {  # a superset of the rules for grapheme clusters in Unicode's UAX #29
    kinds.JOINS_PREVIOUS: r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\p{M}]",
    kinds.JOINS_NEXT: r"[\p{GCB=Prepend}\p{GCB=L}\p{GCB=ZWJ}\p{InCB=Linker}]",
    kinds.PAIRS: r"\p{GCB=RI}",
}
# Scripts that may be written without spaces. All others count as script 0.
SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")


def main() -> None:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))

    def matching(pattern: str) -> list[int]:
        return [match.start() for match in regex.finditer(pattern, everything, regex.V1)]

    table = np.zeros((len(everything), kinds.COLUMNS), np.int32)
    table[:, kinds.KIND], table[:, kinds.REPEAT] = kinds.SYMBOL, 1
    for kind, pattern in reversed(KINDS.items()):
        table[matching(pattern), kinds.KIND] = kind
    for flag, pattern in GLUE.items():
        table[matching(pattern), kinds.GLUE] |= flag
    for number, script in enumerate(SCRIPTS, 1):
        table[matching(rf"[\p{{{script}}}&&\p{{L}}]"), kinds.SCRIPT] = number
    table[matching(r"[\u30fc]"), kinds.SCRIPT] = SCRIPTS.index("Katakana") + 1  # the length mark
    for code, character in enumerate(everything):
        table[code, kinds.TO_LOWER] = ord(character.lower()[0]) - code
        table[code, kinds.TO_TITLE] = (
            ord(title) - code if len(title := character.title()) == 1 else 0
        )
        table[code, kinds.DECOMPOSED] = len(unicodedata.normalize("NFD", character))
    blank = (table[:, kinds.KIND] <= kinds.SPACE).nonzero()[0]
    table[blank, kinds.TO_FOLDED] = ord(" ") - blank
    for plain, characters in FOLDS.items():
        for code in map(ord, characters):
            table[code, [kinds.TO_FOLDED, kinds.REPEAT]] = ord(plain[0]) - code, len(plain)
    properties, rows = np.unique(table, axis=0, return_inverse=True)
    path = Path(__file__).with_name("unicode.npz")
    np.savez_compressed(path, rows=rows.astype(np.uint16), properties=properties)


if __name__ == "__main__":
    main()
