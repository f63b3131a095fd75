"""A user's dictionary, laid over a trained tagger."""

from udlite.document.table import Table
from udlite.tagger.counting import Entries, Inventory
from udlite.tagger.edits import Edits
from udlite.tagger.model import Tagger
from udlite.tagger.tagset import Tagset


def restrict(tagger: Tagger, dictionary: Table) -> Tagger:
    """A tagger that gives the dictionary's words only their listed analyses."""
    lexicon = tagger.lexicon
    inventory = Inventory(
        tagger.tagset.tags(), lexicon.edits.tolist(), map(tuple, lexicon.analyses.tolist())
    )
    forced = Entries(dictionary, inventory).listing()
    lexicon = lexicon._replace(
        analyses=inventory.analysis_table(), edits=Edits.of(list(inventory.edits)), forced=forced
    )
    return tagger._replace(
        tagset=Tagset.of(list(inventory.tags), tagger.tagset.part_names), lexicon=lexicon
    )


def abbreviations(dictionary: Table) -> frozenset[str]:
    return frozenset(form for form in dictionary.form.tolist() if form.endswith("."))
