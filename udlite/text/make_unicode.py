"""Rebuild unicode.npz: `python -m udlite.text.make_unicode`. Needs the `regex` package.

The table is shipped so that a model gives the same results under every Python version.
"""

import sys
import unicodedata
from pathlib import Path

import numpy as np
import regex

from udlite.text import kinds

FOLDS = {"'": "‘’‚‛′ʼ´΄", '"': "“”„‟″", "-": "‐‑‒–−", "--": "—―", "...": "…"}
KINDS = {  # the first match decides
    kinds.BREAK: r"[\n\r\v\f\x85\u2028\u2029]",
    kinds.SPACE: r"[\p{Zs}\0-\x1f\x7f]",
    kinds.INVISIBLE: r"[\p{DI}\p{Cc}\ufff9-\ufffb[\p{Cf}&&\p{GCB=Control}]]",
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
ROLES = {  # the first match decides
    kinds.STRAIGHT_QUOTE: r"[\"'＂＇]",
    kinds.LEFT_QUOTE: r"[\p{Pi}&&\p{Quotation_Mark}]",
    kinds.RIGHT_QUOTE: r"[[\p{Pf}&&\p{Quotation_Mark}]\u02bc′″]",
    kinds.OPENER: r"[\p{Ps}¿¡]",
    kinds.CLOSER: r"\p{Pe}",
    kinds.STOP: r"[\p{Sentence_Terminal}…]",
    kinds.PAUSE: r"\p{Terminal_Punctuation}",
    kinds.EMPHASIS: r"[*_]",
    kinds.PICTURE: r"[\p{Extended_Pictographic}\p{GCB=RI}]",
}


def main() -> None:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))

    def matching(pattern: str) -> list[int]:
        return [match.start() for match in regex.finditer(pattern, everything, regex.V1)]

    table = np.zeros(len(everything), kinds.CHARACTER)
    table["kind"], table["repeat"] = kinds.SYMBOL, 1
    for field, patterns in ("kind", KINDS), ("role", ROLES):
        for value, pattern in reversed(patterns.items()):
            table[field][matching(pattern)] = value
    for flag, pattern in GLUE.items():
        table["glue"][matching(pattern)] |= flag
    for number, script in enumerate(kinds.SCRIPTS, 1):
        table["script"][matching(rf"[\p{{{script}}}&&\p{{L}}]")] = number
    table["script"][matching(r"[\u30fc]")] = kinds.KATAKANA  # the length mark
    for code, character in enumerate(everything):
        title = character.title()
        table["to_lower"][code] = ord(character.lower()[0]) - code
        table["to_title"][code] = ord(title) - code if len(title) == 1 else 0
        table["decomposed"][code] = len(unicodedata.normalize("NFD", character))
    blank = (table["kind"] <= kinds.SPACE).nonzero()[0]
    table["to_folded"][blank] = ord(" ") - blank
    for plain, characters in FOLDS.items():
        for code in map(ord, characters):
            table["to_folded"][code], table["repeat"][code] = ord(plain[0]) - code, len(plain)
    distinct, rows = np.unique(table, return_inverse=True)
    path = Path(__file__).with_name("unicode.npz")
    np.savez_compressed(path, rows=rows.astype(np.uint16), characters=distinct)


if __name__ == "__main__":
    main()
