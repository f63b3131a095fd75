"""A tokenizer: conventions, a network, and rules for multi-word tokens."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from udlite.kernels.arrays import Array, Bools
from udlite.kernels.pinned import pinned
from udlite.text.kinds import HAN
from udlite.text.unicode import UNICODE
from udlite.tokenizer.listing import ABBREVIATION, APART, WHOLE, listing_of
from udlite.tokenizer.multiword import Splitter
from udlite.tokenizer.network import Network, label_pieces
from udlite.tokenizer.pieces import Pieces
from udlite.tokenizer.rules import Conventions
from udlite.tokenizer.wraps import close_wraps


@dataclass(frozen=True)
class Tokenizer:
    conventions: Conventions
    network: Network
    splitter: Splitter

    @property
    def cuts(self) -> Bools:
        return self.conventions.cuts

    @cached_property
    def _parts(self) -> tuple[Network, Conventions]:
        return pinned(self.network), pinned(self.conventions)

    def label(self, pieces: Pieces, lines: bool = False) -> Array:
        """A `LABEL` for each piece. With `lines`, sentences end only where paragraphs do."""
        if self.cuts[HAN]:
            close_wraps(pieces)
        return label_pieces(*self._parts, pieces, UNICODE, lines)

    def with_abbreviations(self, forms: Iterable[str]) -> "Tokenizer":
        """Each is one token, and ends no sentence before a name or a number."""
        entries, known = dict.fromkeys(forms, ABBREVIATION | WHOLE | APART), self.conventions
        listed = listing_of(entries, known.cuts, known.kinship, known.listed)
        return replace(self, conventions=known._replace(listed=listed))

    def check(self) -> None:
        for part in self.conventions, self.network, self.splitter:
            part.check()
