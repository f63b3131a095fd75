"""The parts that one model bundles."""

from typing import NamedTuple

from udlite.parser.model import Parser
from udlite.tagger.model import Tagger
from udlite.teacher.model import Teacher
from udlite.text.spelling import NO_KINSHIP, Kinship
from udlite.tokenizer.model import Tokenizer

PARTS = "tokenizer", "tagger", "parser"


class Model(NamedTuple):
    kinship: Kinship = NO_KINSHIP  # the tagger's and the parser's
    tokenizer: Tokenizer | None = None
    tagger: Tagger | None = None
    parser: Parser | None = None
    teacher: Teacher | None = None  # it parses, and leaves the tagger only LEMMA and XPOS

    @property
    def is_multilingual(self) -> bool:
        return self.teacher is not None and len(self.teacher.languages) > 1
