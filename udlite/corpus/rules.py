"""What a file of rewrite rules is made of, and how it is loaded."""

from __future__ import annotations

import runpy
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from udlite.errors import UsageError
from udlite.files import PathLike
from udlite.search.query import META, Block, Field, Filter, Query
from udlite.search.syntax import parse_pattern

if TYPE_CHECKING:
    from udlite.document.words import Word

SHIPPED = {"corrections": "corrections.py", "stanford": "stanford.py"}
SELECTORS = ("form", "lemma", "upos", "xpos", "deprel")


@dataclass(frozen=True, slots=True)
class Change:
    """New values for a word. `head` is a word of the same sentence, or its id, or 0."""

    word: Word
    _: KW_ONLY
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: Mapping[str, str] | None = None
    head: Word | int | None = None
    deprel: str | None = None


@dataclass(frozen=True, slots=True)
class Refuse:
    """Set the whole sentence aside for review."""

    reason: str


Function = Callable[[Any], Change | Refuse | Iterable[Change | Refuse] | None]


@dataclass(frozen=True, eq=False)
class Rule:
    function: Function
    query: Query  # finds what the function is shown
    takes_match: bool = False  # or else the word of the query's only node

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, found: Any) -> Any:
        return self.function(found)


@overload
def rule(function: Function, /) -> Rule: ...
@overload
def rule(pattern: str, /) -> Callable[[Function], Rule]: ...
@overload
def rule(**selectors: str | Collection[str]) -> Callable[[Function], Rule]: ...
def rule(given: Function | str | None = None, /, **selectors: str | Collection[str]) -> Any:
    """Mark a function of a Word as a rule. With `deprel="obj"` or such, it sees only those words.

    With a search pattern, it is a function of each Match. It returns nothing, a `Refuse`, or one
    or several `Change`s, which take effect together.
    """
    if isinstance(given, str) and not selectors:
        query = parse_pattern(given)
        if any(field.node == META for field in query.fields):
            raise UsageError("a rule's pattern cannot use meta")
        return lambda function: Rule(function, query, takes_match=True)
    if selectors.keys() - SELECTORS or not (given is None or callable(given)):
        raise TypeError(f"@rule takes a pattern, or these keywords: {', '.join(SELECTORS)}")
    filters = (
        Filter(Field("W", column), frozenset([values] if isinstance(values, str) else values))
        for column, values in selectors.items()
    )
    query = Query((Block(("W",), tuple(filters)),))
    return Rule(given, query) if given else lambda function: Rule(function, query)


def load_rules(source: PathLike) -> list[Rule]:
    """The rules of a shipped set, or of a Python file, which is run. In the order written."""
    path = Path(__file__).with_name(SHIPPED[str(source)]) if source in SHIPPED else Path(source)
    if not path.is_file():
        raise UsageError(f"{source} is neither a file nor one of: {', '.join(SHIPPED)}")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise UsageError(describe_failure(error, str(path))) from error
    rules = list(dict.fromkeys(value for value in names.values() if isinstance(value, Rule)))
    if not rules:
        raise UsageError(f"{source} has no rule; put udlite.corpus.rule, as @rule, above each")
    return rules


def describe_failure(error: Exception, filename: str) -> str:
    """An error in the user's own code, on one line, with the last place in their file."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == filename:
        lines, cause = [error.lineno], error.msg
    place = f"{filename}, line {lines[-1]}" if lines else filename
    return f"{place}: {type(error).__name__}: {' '.join(cause.split())}"
