"""The parts that one model bundles."""

from typing import NamedTuple

from udlite.parser.model import Parser
from udlite.tagger.model import Tagger
from udlite.text.spelling import WordClasses
from udlite.tokenizer.model import Tokenizer


class Model(NamedTuple):
    classes: WordClasses
    tokenizer: Tokenizer | None
    tagger: Tagger | None
    parser: Parser | None
