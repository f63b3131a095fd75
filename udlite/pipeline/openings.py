"""Tell each document's language from its opening, however the stream is cut or paused."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from udlite.document.batch import Opens, Passage, join_passages
from udlite.document.table import Table, join_tables
from udlite.formats.outline import comment, openings
from udlite.text.strings import Strings

Detect = Callable[[str], str | None]  # a bundled language, or None where that is unclear
Item = Passage | Table | None

DEFAULT = "en"
OPENING, LIVE_OPENING, OPENING_SENTENCES = 1 << 15, 1 << 12, 64  # characters, unless stated
_PARAGRAPH_END, _LINE_END = re.compile(r"\n[^\S\n]*\n|\u2029"), re.compile(r"\n")
_PROSE = re.compile(r"(?<!\S)[a-z]|[.!?]\s*$")  # a heading or a name says little


def with_languages(items: Iterable[Item], detect: Detect) -> Iterator[Item]:
    """A document is held back until its language is settled."""
    held: Passage | Table | None = None
    is_open = False  # a document of given sentences is under way
    try:
        for item in items:
            if isinstance(item, Passage):
                if isinstance(held, Table):
                    yield _with_comments(held, detect, is_open, is_complete=True)[0]
                    held = None
                is_open = False
                if held or (item.opens == Opens.DOCUMENT and item.language is None):
                    whole = join_passages([held, item]) if held else item
                    item = with_language(whole, detect)
                    held = None if item else whole
                if item:
                    yield item
            elif item is None or not item.n_sentences:
                yield item
            else:
                table = join_tables([held, item]) if isinstance(held, Table) else item
                item, held = _with_comments(table, detect, is_open, is_complete=False)
                is_open = held is None
                if item.n_sentences:
                    yield item
    except Exception:
        yield from _released(held, detect)  # what came before a fault is still answered
        raise
    yield from _released(held, detect)


def _released(held: Item, detect: Detect) -> Iterator[Item]:
    if isinstance(held, Passage):
        yield held._replace(language=_recorded(held, detect(held.text)))
    elif held:
        yield _with_comments(held, detect, is_open=False, is_complete=True)[0]


def with_language(passage: Passage, detect: Detect) -> Passage | None:
    """The start of a document, or None if more of it is needed."""
    text, size = passage.text, LIVE_OPENING if passage.is_live else OPENING
    # A pipe may wait for an answer after any paragraph, so there the first clear one decides.
    endings = _LINE_END if passage.lines else _PARAGRAPH_END
    for end in endings.finditer(text, 0, size * passage.is_live):
        language = detect(text[: end.start()])
        if language and (language != DEFAULT or _PROSE.search(text, 0, end.start())):
            break
    else:
        if len(text) < size and not passage.closes:
            return None
        language = detect(text[:size])
    language = _recorded(passage, language)
    return passage._replace(language=language) if language else passage


def _recorded(passage: Passage, language: str | None) -> str | None:
    """English goes without saying in a lone text."""
    if passage.id is not None:
        return language or DEFAULT
    return None if language == DEFAULT else language


def _with_comments(
    table: Table, detect: Detect, is_open: bool, is_complete: bool
) -> tuple[Table, Table | None]:
    """Give `# language` to foreign documents. Also returns the sentences that must wait."""
    opens, has_language = openings(table) == Opens.DOCUMENT, comment(table, "language")[0]
    opens[0] |= not is_open
    starts, count, found = opens.nonzero()[0].tolist(), table.n_sentences, {}

    def words(first: int, stop: int) -> str:
        rows = np.arange(table.bounds[first], table.bounds[stop])
        return table.form.take(rows).lines().replace("\n", " ")

    for start, stop in zip(starts, [*starts[1:], count], strict=False):
        # An English sentence is answered at once, since a pipe may wait for that.
        if has_language[start] or (
            _PROSE.search(first := words(start, start + 1)) and detect(first) == DEFAULT
        ):
            continue
        if stop == count and stop - start < OPENING_SENTENCES and not is_complete:
            count = start
        elif (language := detect(words(start, min(stop, start + OPENING_SENTENCES)))) not in (
            None,
            DEFAULT,
        ):
            found[start] = f"{table.comments.item(start)}# language = {language}\n"
    if found:
        table = table._replace(
            comments=table.comments.replace(np.array([*found]), Strings.of(found.values()))
        )
    if count == table.n_sentences:
        return table, None
    return table.select(np.arange(count)), table.select(np.arange(count, table.n_sentences))
