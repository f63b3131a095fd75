"""CommonMark with GitHub's additions, through pulldown-cmark."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pyromark
import yaml
from pyromark import Options

from udlite.document.batch import Passage
from udlite.formats.markup.html import Page
from udlite.formats.markup.prose import (
    PARAGRAPH,
    SPACE,
    WRAP,
    Prose,
    character_numbers,
    line_at,
    whole_text,
)
from udlite.formats.records import as_text
from udlite.formats.source import Source

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
_HIDDEN = {"CodeBlock", "Image"}
# Text between two rules is no front matter, so a name with spaces, or after a gap, must be small.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *\n(?=#|[\w\"-]+ *[:=]|\s*+[a-z][\w -]{0,40}[:=])(.*?\n)(?:\1|\.\.\.) *$",
    re.S | re.M,
)
_CODE_TAG = re.compile(r"<(script|style)\b", re.IGNORECASE)
_TAG = re.compile(r"<(?P<end>/?)(?P<name>\w+)")
_NEXT_PARAGRAPH = re.compile(r"\n\r?\n\S")
_INDENT = re.compile(r"(?<=\n)[ \t>]+")
_LINE_BREAK = re.compile(r"<br\b", re.IGNORECASE)


def read(source: Source) -> Iterator[Passage]:
    # The parser takes no lone carriage return for a line's end.
    text, prose = re.sub(r"\r(?!\n)", "\n", whole_text(source)), Prose(source)
    body, prose.metadata = _front_matter(source, text)
    places = character_numbers(text[body:].encode(), body)
    hidden = 0  # how many hidden elements are open
    html: list[str] = []  # the lines of a block of it, in their places
    html_start = html_end = 0
    events: Any = pyromark.events_with_range(text[body:], options=_OPTIONS)
    page, closed = Page(prose), _closed_tags(text[body:], places)
    for event, span in events:
        start, end = places[span["start"]], places[span["end"]]
        kind, value = (event, "") if isinstance(event, str) else event.popitem()
        if kind in ("Start", "End"):
            name = value if isinstance(value, str) else next(iter(value))
            hidden += (name in _HIDDEN) * (1 if kind == "Start" else -1)
            if name == "HtmlBlock":
                page.read("".join(html), html_start)
                # A hidden element goes on into the next blocks only if one of them ends it.
                fault = page.hidden_from not in closed and page.close()
                if fault and _NEXT_PARAGRAPH.search(text, fault[0], end):
                    source.warn(line_at(text, fault[0]), fault[1])
                html, html_start, html_end = [], start, start
            if name not in _INLINE:
                prose.gap(PARAGRAPH)
        elif kind == "Html":
            html.append(text[start:end].rjust(end - html_end))
            html_end = end
        elif kind == "InlineHtml" and not _LINE_BREAK.match(value):
            # Prose about HTML names tags that it never closes.
            if page.hidden_from is not None or (start in closed and _CODE_TAG.match(value)):
                page.read(value, start)
        elif hidden or page.hidden_from is not None:
            continue
        elif kind == "Text":
            prose.add(value, start, end)
        elif kind == "Code":
            words = _INDENT.sub(lambda found: " " * len(found[0]), text[start:end]).lstrip("`")
            start, words = end - len(words), words.rstrip("`")
            prose.add(words, start, start + len(words))
        elif kind in ("SoftBreak", "HardBreak", "InlineHtml"):
            prose.gap(WRAP if kind == "SoftBreak" else SPACE)
    yield from prose.finish()


def _closed_tags(text: str, places: Sequence[int]) -> set[int]:
    """Where the elements start that have an end tag, outside code."""
    closed, waiting = set[int](), defaultdict[str, list[int]](list)
    events: Any = pyromark.events_with_range(text, options=_OPTIONS) if "</" in text else ()
    for event, span in events:
        if not isinstance(event, str) and (html := event.get("Html") or event.get("InlineHtml")):
            for tag in _TAG.finditer(html):
                starts = waiting[tag["name"].lower()]
                if not tag["end"]:
                    starts.append(places[span["start"]] + tag.start())
                elif starts:
                    closed.add(starts.pop())
    return closed


def _front_matter(source: Source, text: str) -> tuple[int, list[tuple[str, str]]]:
    """Where the body starts, and the plain fields above it, in YAML or TOML."""
    if not (match := _FRONT_MATTER.match(text.replace("\r\n", " \n"))):
        return 0, []
    try:
        is_yaml = match[1] == "---"
        fields = yaml.load(match[2], yaml.BaseLoader) if is_yaml else tomllib.loads(match[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = line_at(text, match.start(2) + mark.index) if mark else 1
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise source.error(line, f"malformed front matter: {cause}") from None
    if not isinstance(fields, dict):  # text between two rules
        return 0, []
    return match.end(), [(n, as_text(v)) for n, v in fields.items() if not isinstance(v, dict)]
