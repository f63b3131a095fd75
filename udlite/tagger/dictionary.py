"""A user's dictionary, laid over a trained tagger."""

from dataclasses import replace

from udlite.document.table import Table
from udlite.tagger.counting import Entries, Inventory
from udlite.tagger.edits import Edits
from udlite.tagger.model import Tagger
from udlite.tagger.tagset import Tagset
from udlite.text.spelling import Kinship


def restrict(tagger: Tagger, dictionary: Table, kinship: Kinship) -> Tagger:
    """A tagger that gives the dictionary's words only their listed analyses."""
    inventory = Inventory(tagger)
    words = tagger.lexicon.words._replace(forced=Entries(dictionary, inventory, kinship).listing())
    lexicon = tagger.lexicon._replace(
        analyses=inventory.analysis_table(), edits=Edits.of(list(inventory.edits)), words=words
    )
    tagset = Tagset.of(list(inventory.tags), tagger.tagset.part_names)
    return replace(tagger, tagset=tagset, lexicon=lexicon)
