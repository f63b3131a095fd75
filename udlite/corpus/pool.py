"""Draw the sentences to label from all of a text, in memory that does not grow with it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from udlite.corpus.silver import Harvest
from udlite.document.batch import Passage
from udlite.document.table import Table, join_tables
from udlite.document.views import Document
from udlite.document.writer import write_conllu
from udlite.formats import Item
from udlite.kernels.arrays import Ints
from udlite.pipeline.options import Options
from udlite.pipeline.stages import Pipeline
from udlite.training.raw import Sample, Unit, units_of

# The pool holds a few times the words that are wanted, and at least enough for the tokenizer.
TEXT_PER_WORD, CONLLU_PER_WORD, LEAST = 16, 120, 5_000_000  # characters
ROUND = 100_000  # characters of text that are chosen among at a time
LONGEST = 150  # words; longer runs are lists and tables more often than sentences
KNOWN = 2  # a word is new until it has been seen so often


class Pool:
    def __init__(self, items: Iterable[Item], n_words: int) -> None:
        given = Sample(max(CONLLU_PER_WORD * n_words, LEAST))

        def passages() -> Iterator[Passage]:
            for item in items:
                if isinstance(item, Passage):
                    yield item
                elif item is not None:
                    blocks = write_conllu(item).decode().split("\n\n")[:-1]
                    given.add(Unit(f"{block}\n\n", True) for block in blocks)

        self.units = Sample(max(TEXT_PER_WORD * n_words, LEAST), units_of(passages())).units()
        self._blocks = given.units()

    def draw(self, tokenizer: Pipeline, harvest: Harvest) -> Iterator[tuple[Table, float]]:
        """Sentences until the harvest is full, each time with the share that will then be done.

        Where there are more than needed, half are random and half bring the most new words.
        """
        counts, rounds = Counter(harvest.gold.form.lines().lower().split("\n")), self._rounds()
        n_met = 0
        for number, (units, blocks) in enumerate(rounds):
            if harvest.room <= 0:
                return
            batches = tokenizer.stream((Passage(unit.text) for unit in units), Options("tokenize"))
            raw = join_tables([batch.table for batch in batches])
            raw = raw.select((raw.lengths <= LONGEST).nonzero()[0])
            given = Document.from_conllu("".join(block.text for block in blocks)).table
            table = harvest.screen(join_tables([raw, given]))
            n_met += table.n_words
            expected = table.n_words + n_met / (number + 1) * (len(rounds) - number - 1)
            table = table.select(_choose(table, harvest.room / max(expected, 1), counts))
            counts.update(table.form.lines().lower().split("\n"))
            if table.n_words:
                yield table, (number + 1) / len(rounds)

    def _rounds(self) -> list[tuple[list[Unit], list[Unit]]]:
        size = sum(len(unit.text) for unit in self.units)
        size += sum(len(block.text) for block in self._blocks) * TEXT_PER_WORD // CONLLU_PER_WORD
        count = size // ROUND + 1
        return [(self.units[n::count], self._blocks[n::count]) for n in range(count)]


def _choose(table: Table, share: float, counts: Counter[str]) -> Ints:
    if share >= 1:
        return np.arange(table.n_sentences)
    # Names and numbers are always new, and teach little.
    is_new = [form.islower() and counts[form] < KNOWN for form in table.form.tolist()]
    lengths, wanted = table.lengths, share * table.n_words
    novelty = np.array([sum(is_new[a:b]) / (b - a + 3) for a, b in pairwise(table.bounds.tolist())])
    novelty[lengths.cumsum() <= wanted / 2] = np.inf
    order = np.argsort(-novelty, kind="stable")
    return np.sort(order[: lengths[order].cumsum().searchsorted(wanted) + 1])
