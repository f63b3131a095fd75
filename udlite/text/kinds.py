"""The layout of the Unicode table."""

# Columns. The TO_ columns are added to a code point; folding repeats its result REPEAT times.
KIND, GLUE, SCRIPT, TO_FOLDED, REPEAT, TO_LOWER, TO_TITLE, DECOMPOSED = range(COLUMNS := 8)

# Kinds. Those up to INVISIBLE make up the gaps between tokens; those from LOWER on are letters.
BREAK, SPACE, INVISIBLE, PUNCTUATION, SYMBOL, DIGIT, MARK, LOWER, UPPER, LETTER = range(10)

# Glue flags, which hold grapheme clusters together. Flags' letters come in PAIRS.
JOINS_PREVIOUS, JOINS_NEXT, PAIRS = 1, 2, 4
