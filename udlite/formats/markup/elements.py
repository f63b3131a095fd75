"""What XML's elements mean for the text: TEI's by their names, and others by where they stand."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from udlite.document.markup import PAGE, SPEAKER
from udlite.formats.markup.prose import GLUE, PARAGRAPH, SPACE, WRAP, Prose
from udlite.formats.source import Source

_TEI = {"tei", "tei.2", "teicorpus", "teicorpus.2"}
_DOCUMENTS = {"tei", "tei.2", "doc", "document", "article", "html"}
_HIDDEN = set("teiheader script style pre programlisting".split())
_HIDDEN_IN_TEI = _HIDDEN | set(
    "note del fw figdesc desc certainty index interp interpgrp metamark facsimile sourcedoc "
    "standoff timeline formula eg egxml binaryobject speaker".split()
)
_ALTERNATIVES = {"choice", "app"}  # of whose children one is read
_UNCORRECTED = {"sic", "orig", "abbr"}
_SPEECHES = {"sp", "u", "said", "q", "stage"}
_BREAKS = {"lb", "cb"}
# These are words of their own, also with no space between them.
_APART = set("w role roledesc actor forename surname rolename".split())
# These are inline in a paragraph, but blocks among paragraphs.
_INSETS = set("label quote cit bibl q said".split())

_PARAGRAPHS = set("p para ab head u item cell li td th h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _PARAGRAPHS | set(
    "front body back div div0 div1 div2 div3 div4 div5 div6 div7 lg sp stage list table row figure "
    "opener closer salute signed dateline byline trailer epigraph argument postscript titlepart "
    "docauthor docimprint docedition castitem addrline blockquote".split()
)
_RUNNING = _PARAGRAPHS | {"l", "s"}
_SPACED = set("l s br gap space pause".split())
_INLINE = set(
    "a b i em strong span sub sup bold italic emphasis hi emph q said quote name persname "
    "placename orgname foreign ref seg w c pc pb milestone".split()
)
_GAPS = dict.fromkeys(_BLOCKS, PARAGRAPH) | dict.fromkeys(_SPACED, SPACE)
_GAPS |= dict.fromkeys(_BREAKS, WRAP) | dict.fromkeys(_INLINE, "")
_NO_PART_OF_NAME = {"idno", "note", "birth", "death", "affiliation", "email"}
_YEAR = re.compile(r"\d{4}")


@dataclass(slots=True)
class _Element:
    name: str  # as written
    tag: str  # in small letters, without a prefix
    is_hidden: bool = False
    is_running: bool = False  # it holds running text, so its unknown children are inline
    gap: str | None = ""  # at its end; None for a paragraph's end, unless text follows at once
    is_choice: bool = False
    has_chosen: bool = False
    spare: list[tuple[str, int, int]] | None = None  # a choice's text, if none is corrected
    is_document: bool = False
    speaker: tuple[str | None] | None = None  # the one to go back to
    captured: list[str] | None = None  # its text, which is a value


# These only wrap text, so one record serves all of a name.
_PLAIN = {
    tag: _Element(tag, tag, is_running=True) for tag in _INLINE - _SPEECHES - {"pb", "milestone"}
}


class Elements:
    def __init__(self, source: Source, prose: Prose, warn: Callable[[str], None]) -> None:
        self.n_documents = 0
        self._source, self._prose, self._warn = source, prose, warn
        self._open = [_Element("", "")]
        self._is_tei = self._is_in_document = self._owes_break = self._starts_line = False
        self._just_ended = ""  # the last tag, if it was an end with no text after it
        self._has_spaces = False  # between `w` elements, so that those that touch are meant to
        self._editions: set[str] = set()  # whose pages count
        self._inherited: dict[str, str] = {}  # the root's attributes
        self._header: dict[str, list[str]] = {}
        self._captured: list[str] | None = None

    @property
    def innermost(self) -> str:
        return self._open[-1].name

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        is_in_text = parent.is_running and not (parent.is_hidden or parent.is_choice)
        self._has_spaces = self._has_spaces or "join" in attributes
        if self._just_ended in _APART:
            self._part_words(parent, name.rpartition(":")[2].lower(), attributes)
        self._just_ended = ""
        if is_in_text and name in _PLAIN:  # the quick way, since a corpus may tag every word
            self._open.append(_PLAIN[name])
            return
        tag = name.rpartition(":")[2].lower()
        is_running = tag in _RUNNING and (self._is_tei or tag != "item")  # elsewhere, a record
        element = _Element(name, tag, parent.is_hidden, parent.is_running or is_running)
        self._open.append(element)
        element.is_choice = self._is_tei and tag in _ALTERNATIVES
        if parent.is_choice:
            element.is_hidden |= parent.has_chosen or tag in _UNCORRECTED
            parent.has_chosen |= not element.is_hidden
            if parent.spare is None and element.is_hidden:
                parent.spare = element.spare = []
        elif parent.spare is not None and tag not in _HIDDEN_IN_TEI:
            element.spare = parent.spare
        if tag == "pb":
            self._turn_page(attributes)
        if element.is_hidden or tag in (_HIDDEN_IN_TEI if self._is_tei else _HIDDEN):
            element.is_hidden = True
            self._start_value(element, attributes)
            return
        if tag == "include" and "href" in attributes:
            self._warn(f"the included file {attributes['href']!r} is not read; name it as an input")
        if self._owes_break:
            self._prose.gap(PARAGRAPH)
            self._owes_break = False
        if len(self._open) <= 3 or tag in _DOCUMENTS:
            self._start_document(element, attributes)

        gap = _GAPS.get(tag, "" if self._is_tei or parent.is_running else None)
        if tag in _INSETS and not parent.is_running and parent.tag.startswith(("div", "body")):
            gap = PARAGRAPH
        if attributes.get("break") == "no":
            gap = GLUE
        elif attributes.get("break") == "yes":
            gap = SPACE
        self._starts_line |= tag in _BREAKS
        element.gap = gap
        if gap != "":
            self._prose.gap(gap or PARAGRAPH)
        if tag in _SPEECHES:
            element.speaker = (self._prose.notes.get(SPEAKER),)
            if tag == "stage":
                self._prose.note({SPEAKER: None})
            elif who := attributes.get("who"):
                self._prose.note({SPEAKER: "|".join(n.removeprefix("#") for n in who.split())})

    def text(self, text: str, start: int, end: int) -> None:
        element = self._open[-1]
        if not self._has_spaces and "w" in (element.tag, self._just_ended):
            self._has_spaces = " " in text
        self._just_ended = ""
        if element.is_hidden:
            if self._captured is not None and element.tag not in _NO_PART_OF_NAME:
                self._captured.append(text)
            elif element.spare is not None:
                element.spare.append((text, start, end))
        elif not text.isspace():
            element.is_running, self._owes_break = True, False
            if self._starts_line:
                self._prose.rejoin(text.lstrip()[0])
                self._starts_line = False
            self._prose.add(text, start, end)
        elif not element.is_choice:
            self._prose.add(text, start, end)

    def end(self, _: str) -> None:
        element = self._open.pop()
        self._just_ended = element.tag
        if element.is_hidden:
            self._end_value(element)
            return
        if element.spare and not element.has_chosen:
            for piece in element.spare:
                self.text(*piece)
        if element.gap:
            self._prose.gap(element.gap)
        self._owes_break |= element.gap is None
        if element.speaker:
            self._prose.note({SPEAKER: element.speaker[0]})
        if element.is_document:
            self.n_documents += self._prose.close(even_empty=True)
            self._is_in_document = False
            self._begin({})

    def _part_words(self, parent: _Element, tag: str, attributes: dict[str, str]) -> None:
        touches = tag == "w" and (self._has_spaces or "part" in attributes)
        if tag in _APART and not (touches or parent.is_hidden or parent.is_choice):
            self._prose.gap(WRAP)

    def _turn_page(self, attributes: dict[str, str]) -> None:
        """The first page with a plain number settles the edition."""
        page, named = attributes.get("n"), attributes.get("ed") or attributes.get("edRef", "")
        editions = set(named.split()) or {""}
        if not self._editions and page and page.isdigit():
            self._editions = editions
        if not self._editions or self._editions & editions:
            self._prose.note({PAGE: page})

    def _start_document(self, element: _Element, attributes: dict[str, str]) -> None:
        """The root is one, until it turns out to hold others."""
        tag, is_root = element.tag, len(self._open) == 2
        self._is_tei |= tag in _TEI or "tei-c.org" in attributes.get("xmlns", "")
        own = {
            name.removeprefix("xml:"): value
            for name, value in attributes.items()
            if not name.startswith(("xmlns", "xsi:"))
        }
        if is_root:
            self._prose.begin(own.pop("id", self._source.id), own.items())
            self._inherited = own
            return
        is_record = bool(own) and len(self._open) == 3 and self._open[1].tag not in _DOCUMENTS
        is_record &= not self._is_tei and (tag == "div" or tag not in _GAPS)
        if (tag in _DOCUMENTS or is_record) and not (self._is_in_document or element.is_running):
            self.n_documents += self._prose.close()
            element.is_document = self._is_in_document = True
            self._begin(own)

    def _begin(self, own: dict[str, str]) -> None:
        number, self._editions = self.n_documents + 1, set()
        id = own.pop("id", None) or (f"{self._source.id}:{number}" if self._source.id else number)
        self._prose.begin(str(id), (self._inherited | own).items())

    def _start_value(self, element: _Element, attributes: dict[str, str]) -> None:
        """Of the hidden text, the header's title, authors and dates are kept, and speakers."""
        tag, above = element.tag, self._open[-2].tag
        if self._captured is not None:
            self._captured.append("" if tag == "hi" else " ")
        elif (
            (tag in ("title", "author") and above == "titlestmt")
            or (tag == "date" and {"sourcedesc", "creation"} & {e.tag for e in self._open[-6:]})
            or (tag == "speaker" and (self._prose.notes.get(SPEAKER),) == self._open[-2].speaker)
        ):
            element.captured = self._captured = []
            if tag == "title" and attributes.get("type") == "main":
                element.tag = "main title"
            if when := attributes.get("when"):
                element.captured, self._captured = [when], None

    def _end_value(self, element: _Element) -> None:
        if element.captured is not None:
            value, self._captured = " ".join("".join(element.captured).split()), None
            if element.tag == "speaker":
                self._prose.note({SPEAKER: value.rstrip(".:")})
            elif value:
                self._header.setdefault(element.tag, []).append(value)
        elif element.tag == "teiheader":
            names = "main title", "title", "author", "date"
            main_titles, titles, authors, dates = (self._header.pop(name, []) for name in names)
            dated = [(year[0], date) for date in dates if (year := _YEAR.search(date))]
            found = {
                "title": next(iter(main_titles + titles), ""),
                "author": "|".join(authors),
                "date": min(dated)[1] if dated else "",  # later ones are of reprints and scans
            }
            self._prose.metadata += [(name, value) for name, value in found.items() if value]
