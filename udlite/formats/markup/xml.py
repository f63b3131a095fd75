"""The text of XML, as a stream."""

from collections.abc import Iterator
from html.entities import html5

from udlite.document.batch import Passage
from udlite.formats.markup.elements import Elements
from udlite.formats.markup.parsing import new_parser, parse
from udlite.formats.markup.prose import Prose, character_numbers
from udlite.formats.source import Source

_AMPERSAND = ord("&")


def read(source: Source) -> Iterator[Passage | None]:
    prose = Prose(source)
    elements = Elements(source, prose, lambda cause: source.warn(parser.line, cause))
    parser = _Parser(source, elements)
    for chunk in source.chunks:
        parser.feed(chunk or "")
        yield from prose.take()
        if chunk is None:
            yield None
    parser.feed("", is_last=True)
    yield from prose.finish(elements.n_documents > 0)


class _Parser:
    """Tells `elements` where each text stands, in characters. Expat counts bytes."""

    def __init__(self, source: Source, elements: Elements) -> None:
        self._source, self._elements = source, elements
        self._data, self._first = b"", 0  # what Expat is not done with, and its place
        self._characters = character_numbers(b"")
        self._is_verbatim = False
        self._expat = parser = new_parser(source)
        parser.StartElementHandler, parser.EndElementHandler = elements.start, elements.end
        parser.CharacterDataHandler = self._text
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = self._switch_verbatim
        parser.SkippedEntityHandler = self._undeclared_entity

    @property
    def line(self) -> int:
        return self._expat.CurrentLineNumber

    def feed(self, text: str, is_last: bool = False) -> None:
        parser, data = self._expat, text.encode()
        done = max(parser.CurrentByteIndex - self._first, 0)
        self._data, self._first = self._data[done:] + data, self._first + done
        self._source.check_size(self.line, len(self._data), "a tag or a comment")
        self._characters = character_numbers(self._data, self._characters[done])
        parse(parser, self._source, data, is_last, lambda: self._elements.innermost)

    def _text(self, text: str) -> None:
        at = self._expat.CurrentByteIndex - self._first
        start = self._characters[at]
        if self._data[at] == _AMPERSAND and not self._is_verbatim:
            self._elements.text(text, start, self._characters[self._data.index(b";", at) + 1])
        else:
            self._elements.text(text, start, start + len(text))

    def _switch_verbatim(self) -> None:
        self._is_verbatim = not self._is_verbatim

    def _undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """The file names a DTD, which is not read. Those of TEI and XHTML have HTML's entities."""
        if is_parameter:
            return
        if f"{name};" not in html5:
            cause = f"the entity &{name}; is declared in another file, which udlite does not read"
            raise self._source.error(self.line, cause)
        self._text(html5[f"{name};"])
