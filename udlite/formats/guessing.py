"""Input whose name says no more than "text": prose, CoNLL-U, or something else to be refused."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from udlite.errors import InputError
from udlite.formats import Item, conllu
from udlite.formats.source import Source
from udlite.formats.text import read_text

LOOKAHEAD = 1_000_000  # characters in which to find CoNLL-U's first word line
OPENING_LINES, OPENING_CHARACTERS = 30, 100_000  # of supposed prose, by which it is judged

_FIRST_CONTENT = re.compile(r"(?:\s++|#[^\r\n]*+)*+([^\r\n]*+)([\r\n]?)")
# Broken CoNLL-U counts too: an error serves better than its cells parsed as prose.
_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*+){6}")
_HEADER = re.compile(r"(?:^|[\r\n])# *(?:sent_id|text|(global\.columns)) *=")

_WHOLE_LINE = re.compile(r"(?<![^\r\n])[^\S\r\n]*+\S[^\r\n]*+(?=[\r\n])")
_SPACED_WORD_LINE = re.compile(r"1(?: +\S+){5} +[\d_]+ +\S+ +(?:_|\d\S+) +(?:_|\S+=\S+) *$")
_LIST_ITEM = re.compile(r"\s*(?:\W{1,3}|\(?\w{1,4}[.)]|[\d.]+\.\d*|[^\t]*:) *\t[^\t]*$")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_MARKUP = re.compile(
    r"\s*(?:(?P<html><(?:!doctype\s+)?html[\s>])|(?P<vtt>WEBVTT\b)|(?P<srt>1\s+[\d:,]{12} --> )"
    r"|(?P<xml><(?:\?xml|!doctype|tei|teicorpus|svg|doc|corpus|text)[\s>]))",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\s*+(?:\(\s*+)?(?:\([A-Z][^\s()]*+\s*+){2}\(")
_NAMES = re.compile(r'(?:"[^"]*"|[\w.-]*)(?:[,;](?:"[^"]*"|[A-Za-z_][\w.-]*))+[,;]*', re.ASCII)
_TEXT_COLUMN = re.compile(r'^"?text"?[,;\t]\S|\S[,;\t]"?text"?(?:[,;\t]|$)', re.IGNORECASE)


def read(source: Source) -> Iterator[Item]:
    head = ""
    for chunk in source.chunks:
        head += chunk or ""
        if len(head) >= LOOKAHEAD or _first_content(head)[2]:
            break
    source = source._replace(chunks=chain([head], source.chunks))
    if is_conllu(head):
        yield from conllu.read(source)
    else:
        yield from read_text(source._replace(chunks=_if_prose(source)))


def is_conllu(head: str) -> bool:
    """Go by the first line that is neither blank nor a comment."""
    first = _first_content(head[:LOOKAHEAD])
    header = _HEADER.search(head, 0, first.start(1))
    return bool(
        _WORD_LINE.match(first[1]) or (header and (header[1] or re.match(r"\d|$", first[1])))
    )


def _first_content(head: str) -> re.Match[str]:
    match = _FIRST_CONTENT.match(head)
    assert match  # every part of the pattern may be empty
    return match


def _if_prose(source: Source) -> Iterator[str | None]:
    """The chunks, held back until their opening is judged, unless someone waits for an answer."""
    opening, given = "", 0
    for chunk in source.chunks:
        if chunk is None:
            yield from (opening[given:], None)
            given = len(opening)
            continue
        opening += chunk
        if len(opening) >= OPENING_CHARACTERS or len(_lines(opening)) == OPENING_LINES:
            break
    if other := _other_than_prose(opening[:OPENING_CHARACTERS]):
        what, advice = other
        raise InputError(
            f"{source.name}: this looks like {what}; {advice}, or add --from text if it is prose"
        )
    yield opening[given:]
    yield from source.chunks


def _lines(text: str) -> list[str]:
    return [line[0] for line in islice(_WHOLE_LINE.finditer(text), OPENING_LINES)]


def _other_than_prose(opening: str) -> tuple[str, str] | None:
    """What it is, and what to do about it."""
    lines = _lines(f"{opening}\n")
    if any(_WORD_LINE.match(line) and line.count("\t") == 9 for line in lines):
        return "CoNLL-U under other lines", "delete those or start them with #"
    if any(map(_SPACED_WORD_LINE.match, lines)):
        return "CoNLL-U with spaces for tabs", "put tabs between its columns"
    if _JSON.match(opening):
        return "JSON", "add --from jsonl"
    if _BRACKETS.match(opening):
        return "trees in brackets", "add --from brackets"
    if markup := _MARKUP.match(opening):
        return "markup, which would become words", f"add --from {markup.lastgroup}"
    if len(lines) < 2:
        return None
    # A tab that indents a line, or follows a bullet or a label, parts no columns.
    widths = Counter(line.strip().count("\t") for line in lines if not _LIST_ITEM.match(line))
    n_rows = max((count for tabs, count in widths.items() if tabs), default=0)
    fewest = 3 if lines[0][0].isdigit() else 2  # two numbered lines are as likely a list
    has_header = any("\t" in line and _TEXT_COLUMN.search(line) for line in lines[:-1])
    if has_header or (n_rows >= fewest and n_rows > len(lines) / 2):
        return "a table with tabs", "add --from tsv (or vertical, for a word on each line)"
    has_names = _NAMES.fullmatch(lines[0]) and re.search("[,;]", lines[1])
    if has_names or any(map(_TEXT_COLUMN.search, lines[:-1][:3])):
        return "a table", "add --from csv"
    return None
