"""What XML's elements mean for the text: TEI's by their names, and others by where they stand."""

import re
from dataclasses import dataclass

from udlite.document.markup import PAGE, SPEAKER
from udlite.formats.markup.prose import GLUE, PARAGRAPH, SPACE, Prose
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
_SPEECHES = {"sp", "u", "said", "q"}

_PARAGRAPHS = set("p para ab head u item cell li td th h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _PARAGRAPHS | set(
    "front body back div div0 div1 div2 div3 div4 div5 div6 div7 lg sp stage list table row figure "
    "opener closer salute signed dateline byline trailer epigraph argument postscript titlepart "
    "docauthor docimprint docedition castitem addrline blockquote".split()
)
_RUNNING = _PARAGRAPHS | {"l", "s"}
_SPACED = set("l s lb cb br gap space pause".split())
_INLINE = set(
    "a b i em strong span sub sup bold italic emphasis hi emph q said quote name persname "
    "placename orgname foreign ref seg w c pc pb milestone".split()
)
_GAPS = dict.fromkeys(_BLOCKS, PARAGRAPH) | dict.fromkeys(_SPACED, SPACE)
_GAPS |= dict.fromkeys(_INLINE, "")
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
    is_document: bool = False
    speaker: tuple[str | None] | None = None  # the one to go back to
    captured: list[str] | None = None  # its text, which is a value


# These only wrap text, so one record serves all of a name.
_PLAIN = {
    tag: _Element(tag, tag, is_running=True) for tag in _INLINE - _SPEECHES - {"pb", "milestone"}
}


class Elements:
    def __init__(self, source: Source, prose: Prose) -> None:
        self.n_documents = 0
        self._source, self._prose = source, prose
        self._open = [_Element("", "")]
        self._is_tei = self._is_in_document = self._owes_break = False
        self._inherited: dict[str, str] = {}  # the root's attributes
        self._header: dict[str, list[str]] = {}
        self._captured: list[str] | None = None

    @property
    def innermost(self) -> str:
        return self._open[-1].name

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        is_in_text = parent.is_running and not (parent.is_hidden or parent.is_choice)
        if is_in_text and name in _PLAIN:  # the quick way, since a corpus may tag every word
            self._open.append(_PLAIN[name])
            return
        tag = name.rpartition(":")[2].lower()
        element = _Element(name, tag, parent.is_hidden, parent.is_running or tag in _RUNNING)
        self._open.append(element)
        element.is_choice = self._is_tei and tag in _ALTERNATIVES
        if parent.is_choice:
            element.is_hidden |= parent.has_chosen or tag in _UNCORRECTED
            parent.has_chosen |= not element.is_hidden
        if tag == "pb":
            self._prose.note({PAGE: attributes.get("n")})
        if element.is_hidden or tag in (_HIDDEN_IN_TEI if self._is_tei else _HIDDEN):
            element.is_hidden = True
            self._start_value(element, attributes)
            return
        if self._owes_break:
            self._prose.gap(PARAGRAPH)
            self._owes_break = False
        if len(self._open) <= 3 or tag in _DOCUMENTS:
            self._start_document(element, attributes)

        gap = _GAPS.get(tag, "" if self._is_tei or parent.is_running else None)
        if attributes.get("break") == "no":
            gap = GLUE
        element.gap = gap
        if gap != "":
            self._prose.gap(gap or PARAGRAPH)
        if tag in _SPEECHES:
            element.speaker = (self._prose.notes.get(SPEAKER),)
            if who := attributes.get("who"):
                self._prose.note({SPEAKER: "|".join(n.removeprefix("#") for n in who.split())})

    def text(self, text: str, start: int, end: int) -> None:
        element = self._open[-1]
        if element.is_hidden:
            if self._captured is not None:
                self._captured.append(text)
        elif not text.isspace():
            element.is_running, self._owes_break = True, False
            self._prose.add(text, start, end)
        elif not element.is_choice:
            self._prose.add(text, start, end)

    def end(self, _: str) -> None:
        element = self._open.pop()
        if element.is_hidden:
            self._end_value(element)
            return
        if element.gap:
            self._prose.gap(element.gap)
        self._owes_break |= element.gap is None
        if element.speaker:
            self._prose.note({SPEAKER: element.speaker[0]})
        if element.is_document:
            self.n_documents += self._prose.close(even_empty=True)
            self._is_in_document = False
            self._begin({})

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
        number = self.n_documents + 1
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
            titles, authors, dates = (self._header.pop(n, []) for n in ("title", "author", "date"))
            dated = [(year[0], date) for date in dates if (year := _YEAR.search(date))]
            found = {
                "title": "".join(titles[:1]),
                "author": "|".join(authors),
                "date": min(dated)[1] if dated else "",  # later ones are of reprints and scans
            }
            self._prose.metadata += [(name, value) for name, value in found.items() if value]
