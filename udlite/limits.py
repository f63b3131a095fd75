"""What udlite refuses, set well above real use, and where it cuts raw text."""

MAX_SENTENCE_WORDS = 200_000  # in a given sentence
MAX_TOKEN_CHARACTERS = 4_000_000
MAX_RECORD_CHARACTERS = 32_000_000  # in a row of a table, a line of JSON or a given sentence
MAX_PHRASE_DEPTH = 1_000  # levels of a phrase-structure tree, counting its words
MAX_WORKBOOK_BYTES = 1 << 31  # unpacked
MAX_WORKBOOK_ROWS, MAX_CELL_CHARACTERS = 1_048_575, 32_767  # Excel's own, less a header
MAX_TAGS = 10_000  # distinct UPOS, XPOS and FEATS triples in training
MAX_RELATIONS = 1_000
MAX_MODEL_BYTES = 1 << 30  # unpacked
MAX_BEAM = 64
MAX_TEACHER_WORDS = 5_000  # in a sentence for a strong model, which scores every pair of them
MAX_PATTERN_NODES = 32
MAX_MATCHES = 1_000_000  # of a pattern in one sentence
MAX_SEARCH_STEPS = 200_000_000  # words tried and conditions checked, in one sentence

LONGEST_RAW_SENTENCE = 500  # tokens; raw text is cut here if no sentence end comes
