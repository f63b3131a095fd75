"""The tagger's features, as data that goes into each model's file."""

from typing import Annotated, NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, record, require_within
from udlite.kernels.sums import MOST_TERMS
from udlite.tagger.candidates import N_CLUES, N_TRAITS

# Nearby words. After these come the landmarks.
BEFORE_2, BEFORE, HERE, AFTER, AFTER_2 = range(N_NEIGHBOURS := 5)

# A feature pairs two traits, each of some nearby word, and has a weight for each part of a tag.
TEMPLATE = record(place="u2", trait="u2", other_place="u2", other_trait="u2")
# A landmark is the nearest word on one side whose likeliest UPOS has its bit in `uposes`.
LANDMARK = record(uposes="i8", is_ahead="?")
# A single has one weight for the whole candidate. It pairs a clue, or the TAG itself, with a trait
# of the word, or the tag's UPOS, or NOTHING.
SINGLE = record(clue="i2", trait="i2")
TAG = -1
UPOS, NOTHING = -1, -2


class Templates(NamedTuple):
    own: Annotated[Array, TEMPLATE]  # these depend on the word alone
    context: Annotated[Array, TEMPLATE]
    landmarks: Annotated[Array, LANDMARK]
    singles: Annotated[Array, SINGLE]

    @staticmethod
    def of(*tables: list[tuple[int, ...]]) -> "Templates":
        """A template of one trait may be given as its place and that trait."""
        own, context = (np.array([(row * 2)[:4] for row in rows], TEMPLATE) for rows in tables[:2])
        return Templates(own, context, np.array(tables[2], LANDMARK), np.array(tables[3], SINGLE))

    def check(self) -> None:
        require(sum(map(len, self)) <= MOST_TERMS)
        require((self.own["place"] == HERE).all() and (self.own["other_place"] == HERE).all())
        n_places = N_NEIGHBOURS + len(self.landmarks)
        for table in self.own, self.context:
            require_within(table, place=n_places, other_place=n_places)
            require_within(table, trait=N_TRAITS, other_trait=N_TRAITS)
        require(((self.singles["clue"] >= TAG) & (self.singles["clue"] < N_CLUES)).all())
        require(((self.singles["trait"] >= NOTHING) & (self.singles["trait"] < N_TRAITS)).all())
