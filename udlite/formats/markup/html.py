"""The text that a browser shows of a page, less its code and its menus."""

import re
from collections import Counter
from collections.abc import Iterator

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


def read(source: Source) -> Iterator[Passage]:
    text, prose = whole_text(source), Prose(source)
    page = Page(prose)
    if fault := page.read(text):
        raise source.error(line_at(text, fault[0]), f"malformed HTML: {fault[1]} is never closed")
    prose.metadata += page.metadata.items()
    yield from prose.finish()


class Page:
    def __init__(self, prose: Prose) -> None:
        self.metadata: dict[str, str] = {}
        self._prose = prose
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()  # of the open elements
        self._hiding: tuple[int, Token] | None = None  # the outermost hidden one, with its depth
        self._title: list[str] | None = None
        self._follows_break = False

    def read(self, text: str, offset: int = 0) -> tuple[int, str] | None:
        """Returns the place and the name of anything that is left open and hides the rest."""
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
                    self._prose.add(data, offset + start, offset + end)
                    self._follows_break &= data.isspace()
                elif self._title is not None:
                    self._title.append(data)
            elif kind is TokenType.START_TAG:
                self._start(token)
            elif kind is TokenType.END_TAG:
                self._end(token.tag or "")
        if end < len(text):
            return end, "a tag"
        if spelling.startswith("<!--") and not spelling.endswith(("-->", "--!>")):
            return end - len(spelling), "a comment"
        if self._hiding and (tag := self._hiding[1].tag) not in _ENDED_BY:
            return self._hiding[1].col, f"<{tag}>"
        return None

    def _start(self, token: Token) -> None:
        tag, attributes = token.tag or "", dict(token.attrs or ())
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
                self._title = []
        if tag not in _VOID and not token.self_closing:
            if is_hidden and not self._hiding:
                self._hiding = len(self._open), token
            self._open.append(tag)
            self._counts[tag] += 1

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
        if self._hiding and len(self._open) <= self._hiding[0]:
            if self._title:
                self.metadata.setdefault("title", "".join(self._title))
            self._hiding = self._title = None
        if tag in _BLOCKS and not self._hiding:
            self._prose.gap(PARAGRAPH)
