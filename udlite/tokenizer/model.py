"""A tokenizer: conventions, a network, and rules for multi-word tokens."""

from collections.abc import Iterable
from typing import NamedTuple

from udlite.kernels.arrays import Array, Bools
from udlite.text.unicode import UNICODE
from udlite.tokenizer.listing import ABBREVIATION, APART, WHOLE, listing_of
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.network import Network, label_pieces
from udlite.tokenizer.pieces import Pieces
from udlite.tokenizer.rules import Conventions


class Tokenizer(NamedTuple):
    conventions: Conventions
    network: Network
    splitter: Splitter

    @property
    def cuts(self) -> Bools:
        return self.conventions.cuts

    def label(self, pieces: Pieces, lines: bool = False) -> Array:
        """A `LABEL` for each piece. With `lines`, sentences end only where paragraphs do."""
        return label_pieces(self.network, self.conventions, pieces, UNICODE, lines)

    def with_abbreviations(self, forms: Iterable[str]) -> "Tokenizer":
        """Each is one token, and ends no sentence before a name or a number."""
        entries, known = dict.fromkeys(forms, ABBREVIATION | WHOLE | APART), self.conventions
        listed = listing_of(entries, known.cuts, known.kinship, known.listed)
        return self._replace(conventions=known._replace(listed=listed))

    def check(self) -> None:
        for part in self:
            part.check()
