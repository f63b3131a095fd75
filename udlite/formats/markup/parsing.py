"""Expat, which opens no other file and bounds the growth of entities, with udlite's messages."""

from collections.abc import Callable
from xml.parsers import expat

from udlite.formats.source import Source

_ADVICE = {
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "; one element must hold all the others",
    expat.errors.XML_ERROR_INVALID_TOKEN: "; in text, write &amp; for & and &lt; for <",
    expat.errors.XML_ERROR_NO_ELEMENTS: "; is the file cut short?",
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "; write the character itself",
}


def new_parser(source: Source) -> expat.XMLParserType:
    def refuse_entity(_: str | None, __: str | None, path: str | None, *___: object) -> int:
        cause = (
            f"an entity stands for the file {path!r}, which udlite does not read; put its text here"
        )
        raise source.error(parser.CurrentLineNumber, cause)

    parser = expat.ParserCreate("utf-8")  # whatever the file was before decoding
    parser.ExternalEntityRefHandler = refuse_entity
    return parser


def parse(
    parser: expat.XMLParserType,
    source: Source,
    data: bytes,
    is_last: bool,
    innermost: Callable[[], str],
) -> None:
    """`innermost` names the element that is open."""
    try:
        parser.Parse(data, is_last)
    except expat.ExpatError as error:
        cause = expat.errors.messages[error.code]
        advice = _ADVICE.get(cause, "")
        if cause == expat.errors.XML_ERROR_TAG_MISMATCH:
            advice = f"; <{innermost()}> is still open"
        raise source.error(error.lineno, f"malformed XML: {cause}{advice}") from None
