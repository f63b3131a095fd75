"""The layout of the Unicode table."""

from udlite.kernels.arrays import record

CHARACTER = record(
    kind="i1",
    glue="i1",
    script="i1",
    role="i1",
    repeat="i2",  # how many times folding writes its result
    decomposed="i2",  # its length in NFD
    to_folded="i4",  # these three are added to the code point
    to_lower="i4",
    to_title="i4",
)

# Kinds. Those up to INVISIBLE make up the gaps between tokens; those from LOWER on are letters.
BREAK, SPACE, INVISIBLE, PUNCTUATION, SYMBOL, DIGIT, MARK, LOWER, UPPER, LETTER = range(10)

# Scripts that may be written without spaces. All others count as script 0.
SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
HAN, KATAKANA = (SCRIPTS.index(name) + 1 for name in ("Han", "Katakana"))

# Glue flags, which hold grapheme clusters together. Flags' letters come in PAIRS.
JOINS_PREVIOUS, JOINS_NEXT, PAIRS = 1, 2, 4

# Roles. Which way a quotation mark faces depends on the language, and so on the spaces around it.
NO_ROLE, PICTURE, EMPHASIS, LEFT_QUOTE, RIGHT_QUOTE, STRAIGHT_QUOTE = range(6)
OPENER, CLOSER, PAUSE, STOP = range(6, 10)
