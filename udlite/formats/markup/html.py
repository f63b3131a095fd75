"""The text that a browser shows of a page, less its code and its menus."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize

from udlite.document.batch import Passage
from udlite.document.markup import PAGE
from udlite.formats.markup.prose import PARAGRAPH, SPACE, Prose, line_at, whole_text
from udlite.formats.source import Source

_HIDDEN = set(
    "title script style template noscript noframes noembed iframe svg math pre xmp nav button "
    "select datalist textarea audio video canvas".split()
)
_BLOCKS = set(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre section summary table td th tr ul".split()
)
_VOID = set("area base br col embed hr img input link meta param source track wbr".split())
_RUBY = {"rt", "rp"}  # readings over the characters
# These may lack an end tag. Then they end at the next of their kind, and a paragraph at any block.
_ENDED_BY = {"p": _BLOCKS, "li": {"li"}, "tr": {"tr"}, "option": {"option"}}
_ENDED_BY |= {t: kind for kind in ({"dd", "dt"}, {"td", "th", "tr"}, _RUBY) for t in kind - {"tr"}}
_META = {name: name for name in ("author", "date", "description", "keywords")}
_META |= {"article:published_time": "date"}
_UNSEEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# Under their own names, these would take all that follows for their content.
_EMPTY_IN_XHTML = re.compile(r"<(?=(?:title|script|style|textarea|iframe)\b[^<>]*/>).")
_TEXT, _REFERENCE = TokenType.TEXT, TokenType.CHARACTER_REFERENCE
DEEPEST_INLINE = 32


class _Hidden(NamedTuple):
    tag: str
    depth: int
    place: int


def read(source: Source) -> Iterator[Passage]:
    text, prose = whole_text(source), Prose(source)
    page = Page(prose)
    page.read(text)
    if fault := page.close():
        raise source.error(line_at(text, fault[0]), fault[1])
    prose.metadata += page.metadata.items()
    yield from prose.finish()


class Page:
    def __init__(self, prose: Prose) -> None:
        self.metadata: dict[str, str] = {}
        self._prose = prose
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()  # of the open elements
        self._hiding: _Hidden | None = None  # the outermost one
        self._unclosed: tuple[int, str] | None = None  # the place of a tag or comment, and which
        self._value: tuple[str, list[str]] | None = None  # what the hidden text tells, and that
        self._follows_break = False

    @property
    def hidden_from(self) -> int | None:
        """The place of an element that hides all text until its end tag."""
        return self._hiding.place if self._hiding and self._hiding.tag not in _ENDED_BY else None

    def close(self) -> tuple[int, str] | None:
        """Stop hiding. Returns the place of anything that was left open, and a message."""
        unclosed, self._unclosed = self._unclosed, None
        if self._hiding:
            if self.hidden_from is not None:
                unclosed = unclosed or (self._hiding.place, f"<{self._hiding.tag}>")
            self._end(self._hiding.tag)
        return unclosed and (unclosed[0], f"malformed HTML: {unclosed[1]} is never closed")

    def read(self, text: str, offset: int = 0) -> None:
        # On one line, a token's column is its place. `</>` would vanish without a token.
        flat = text.replace("\r", " ").replace("\n", " ").replace("</>", "<?>")
        flat = _EMPTY_IN_XHTML.sub("<x", flat)
        end, spelling = 0, ""
        for token in tokenize(flat, resolve_references=False, capture_source=True):
            kind, start, data = token.type, token.col, token.data or ""
            spelling = token.source or data
            end = start + len(spelling)
            if kind is _TEXT or kind is _REFERENCE:
                if not self._hiding:
                    data = text[start:end] if kind is _TEXT and data == flat[start:end] else data
                    self._prose.add(data, offset + start, offset + end)
                    self._follows_break &= data.isspace()
                elif self._value:
                    self._value[1].append(data)
            elif kind is TokenType.START_TAG:
                self._start(token, offset + start)
            elif kind is TokenType.END_TAG:
                self._end(token.tag or "")
        if end < len(text):
            self._unclosed = offset + end, "a tag"
        elif spelling.startswith("<!--") and not spelling.endswith(("-->", "--!>")):
            self._unclosed = offset + end - len(spelling), "a comment"

    def _start(self, token: Token, place: int) -> None:
        tag, attributes = token.tag or "", dict(token.attrs or ())
        if self._hiding and tag in _ENDED_BY.get(self._hiding.tag, ()):
            inside = self._open[self._hiding.depth + 1 : self._hiding.depth + DEEPEST_INLINE]
            if _BLOCKS.isdisjoint(inside):  # inline tags that were left open do not hold it up
                self._end(self._hiding.tag)
        while self._open and tag in _ENDED_BY.get(self._open[-1], ()):
            self._end(self._open[-1])
        is_hidden = tag in _HIDDEN or tag in _RUBY
        if not self._hiding:
            is_hidden |= bool(attributes) and self._heed(tag, attributes)
            if tag in _BLOCKS:
                self._prose.gap(PARAGRAPH)
            elif tag == "br":
                self._prose.gap(PARAGRAPH if self._follows_break else SPACE)
                self._follows_break = True
            elif tag == "title":
                self._value = "title", []
        if tag not in _VOID and not token.self_closing:
            if is_hidden and not self._hiding:
                self._hiding = _Hidden(tag, len(self._open), place)
            self._open.append(tag)
            self._counts[tag] += 1
        elif not self._hiding:
            self._value = None

    def _heed(self, tag: str, attributes: dict[str, str]) -> bool:
        """Keep what the attributes tell, and say whether they hide the element."""
        if tag == "html" and "lang" in attributes:
            self.metadata.setdefault("lang", attributes["lang"])
        elif tag == "meta":
            name = attributes.get("name") or attributes.get("property", "")
            if known := _META.get(name.lower()):
                self.metadata.setdefault(known, attributes.get("content", ""))
        elif "pagebreak" in attributes.get("role", "") + attributes.get("epub:type", ""):
            self._prose.note({PAGE: attributes.get("aria-label") or attributes.get("title")})
            self._value = None if self._prose.notes[PAGE] else (PAGE, [])
            return True
        is_hidden = "hidden" in attributes or bool(_UNSEEN.search(attributes.get("style", "")))
        return is_hidden and tag not in ("html", "body")  # those wait only for a script

    def _end(self, tag: str) -> None:
        """It ends whatever is still open inside it, too."""
        if self._counts[tag] and tag not in ("html", "body"):  # a browser reads on past those
            closed = ""
            while closed != tag:
                closed = self._open.pop()
                self._counts[closed] -= 1
        if self._hiding and len(self._open) <= self._hiding.depth:
            name, parts = self._value or ("", [])
            if parts and name == PAGE:
                self._prose.note({PAGE: "".join(parts)})
            elif parts:
                self.metadata.setdefault(name, "".join(parts))
            self._hiding = self._value = None
        if tag in _BLOCKS and not self._hiding:
            self._prose.gap(PARAGRAPH)
