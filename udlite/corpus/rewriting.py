"""Running rules over trees, and counting what each one does."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from udlite.corpus.draft import Draft, Values
from udlite.corpus.rules import Change, Refuse, Rule, describe_failure
from udlite.document.cells import Cells
from udlite.document.table import Table
from udlite.document.trees import with_notes
from udlite.document.words import Word
from udlite.errors import UsageError
from udlite.evaluation.alignment import Layout, align
from udlite.evaluation.metrics import Annotation, as_table
from udlite.kernels.arrays import Bools
from udlite.search.fields import Fields
from udlite.search.matcher import Matcher
from udlite.search.matches import Match
from udlite.search.query import Query

ARC = {"head", "deprel"}


@dataclass
class Counts:
    hits: int = 0  # times that the rule changed a sentence that was not refused
    refusals: int = 0
    fixes: int = 0  # words that it made equal to gold
    breaks: int = 0  # words that were equal to gold before it


class Rewritten(NamedTuple):
    table: Table  # refused sentences are as they were, with the comment `# refused = reason`
    refused: Bools


class Rewriter:
    """Each rule in turn goes over its words or matches, from left to right."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.counts = {rule: Counts() for rule in rules}
        self.sentences = 0

    def __call__(self, annotation: Annotation, gold: Annotation | None = None) -> Rewritten:
        """With `gold`, an annotation of the same text, fixes and breaks are counted too."""
        draft = Draft(as_table(annotation))
        self.sentences += draft.table.n_sentences
        judge = None if gold is None else _Judge(as_table(gold), draft)
        reasons: dict[int, str] = {}
        hits: list[tuple[int, Counts, Sequence[int]]] = []
        for rule, counts in self.counts.items():
            found = _Matches(draft, rule.query)
            for rows in found:
                sentence = draft.sentence_of[row := rows[0]]
                outcome = None if sentence in reasons else _ask(rule, draft, rows)
                if isinstance(outcome, dict) and outcome:
                    old = draft.set(outcome)
                    if damage := draft.damage(old):
                        outcome = Refuse(f"the change would {damage}")
                    else:
                        hits.append((sentence, counts, judge.verdicts(old) if judge else ()))
                        found.revise(rows, old)
                if isinstance(outcome, Refuse):
                    reasons[sentence] = f"{rule.name}, word {draft.ids[row]}: {outcome.reason}"
                    counts.refusals += 1
        for sentence, counts, verdicts in hits:
            if sentence not in reasons:
                counts.hits += 1
                counts.fixes += verdicts.count(1)
                counts.breaks += verdicts.count(-1)
        refused = np.zeros(draft.table.n_sentences, np.bool_)
        refused[list(reasons)] = True
        return Rewritten(with_notes(draft.finish(reasons), "refused", reasons), refused)


class _Matches:
    """A query's matches in order, kept true to a draft that changes on the way."""

    def __init__(self, draft: Draft, query: Query) -> None:
        self._draft, self._query = draft, query
        self._columns = {field.column for field in query.fields}
        self._is_local = len(query.blocks) == len(query.nodes) == 1  # it reads one word only
        self._waiting = deque(self._find())

    def __iter__(self) -> Iterator[list[int]]:
        while self._waiting:
            yield self._waiting.popleft()

    def revise(self, last: list[int], changed: Values) -> None:
        """Search the rest of the sentence again, if the changes at the `last` match bear on it."""
        rows = [row for row, column in changed if column in self._columns]
        if not rows or (self._is_local and max(rows) <= last[0]):
            return
        sentence = self._draft.sentence_of[last[0]]
        while self._waiting and self._waiting[0][0] < self._draft.bounds[sentence + 1]:
            self._waiting.popleft()
        self._waiting.extendleft(reversed([rows for rows in self._find(sentence) if rows > last]))

    def _find(self, sentence: int | None = None) -> list[list[int]]:
        matcher = Matcher(self._query, Fields(self._draft.as_table(self._columns, sentence)))
        first = self._draft.bounds[sentence or 0]
        return [rows for found in matcher.matches() for rows in (found + first).tolist()]


def _ask(rule: Rule, draft: Draft, rows: list[int]) -> Values | Refuse | None:
    word = Word(draft, row := rows[0])
    try:
        answer = rule.function(Match(draft, rule.query.nodes, rows) if rule.takes_match else word)
        if not answer:
            return None
        items: list[Any] = list(answer) if isinstance(answer, Iterable) else [answer]
        for item in items:
            if isinstance(item, Refuse):
                return item
            if not isinstance(item, Change):
                raise TypeError(f"a rule returns Change, Refuse or None, not {answer!r}")
        return draft.resolve(word, items) if items else None
    except Exception as error:
        failure = describe_failure(error, rule.function.__code__.co_filename)
        numbers = draft.table.line_numbers
        line = "" if numbers is None else f" at line {numbers[row]} of the input"
        raise UsageError(f"{failure} (rule {rule.name}, on {word.form[:40]!r}{line})") from error


class _Judge:
    """Compares a draft's words with their gold partners."""

    def __init__(self, gold: Table, draft: Draft) -> None:
        gold_rows, rows = align(Layout.of(gold), Layout.of(draft.table))
        self._partner = dict(zip(rows.tolist(), gold_rows.tolist(), strict=True))
        self._gold, self._draft, self._gold_parents = Cells(gold), draft, gold.parents().tolist()

    def verdicts(self, old: Values) -> list[int]:
        """For each word just changed: 1 if it is now right, -1 if it was, else 0.

        The changed columns count; head and relation count together.
        """
        columns: dict[int, set[str]] = defaultdict(set)
        for row, column in old:
            if row in self._partner:
                columns[row] |= ARC if column in ARC else {column}
        return [
            all(self._is_right(row, name, {}) for name in names)
            - all(self._is_right(row, name, old) for name in names)
            for row, names in columns.items()
        ]

    def _is_right(self, row: int, column: str, overrides: Values) -> bool:
        value = overrides.get((row, column), self._draft.get(row, column))
        partner = self._partner[row]
        if column == "head" and value:
            parent = row - self._draft.ids[row] + value
            return self._partner.get(parent) == self._gold_parents[partner]
        return value == getattr(self._gold, column)[partner]
