"""A request's parameters. Starlette's own forms would guess at bad UTF-8 and spool to disk."""

from urllib.parse import parse_qsl

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.exceptions import HTTPException

MAX_FIELDS = 64

Fields = dict[str, str]


def read_query(query: bytes) -> Fields:
    try:
        pairs = parse_qsl(decode(query), True, errors="strict", max_num_fields=MAX_FIELDS)
    except UnicodeDecodeError:
        raise _not_utf8() from None
    except ValueError:
        raise _too_many_fields() from None
    return dict(pairs)


def read_form(content_type: str, body: bytes) -> Fields:
    kind, parameters = parse_options_header(content_type)
    if kind.lower() == b"multipart/form-data":
        return _read_multipart(parameters.get(b"boundary", b""), body)
    if kind.lower() == b"application/x-www-form-urlencoded" or not body:
        return read_query(body)
    raise HTTPException(400, "send the parameters as a form, urlencoded or multipart")


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise _not_utf8() from None


def _read_multipart(boundary: bytes, body: bytes) -> Fields:
    fields: Fields = {}
    headers: dict[bytes, bytes] = {}
    name, value, content = bytearray(), bytearray(), bytearray()
    parts, is_whole = 0, False

    def end_header() -> None:
        headers[bytes(name).lower()] = bytes(value).strip()
        del name[:], value[:]

    def end_part() -> None:
        nonlocal parts
        parts += 1
        if parts > MAX_FIELDS:
            raise _too_many_fields()
        encoding = headers.get(b"content-transfer-encoding", b"binary")
        if encoding.lower() not in (b"7bit", b"8bit", b"binary"):
            raise HTTPException(415, "a part's transfer encoding must be 7bit, 8bit or binary")
        _, disposition = parse_options_header(headers.get(b"content-disposition"))
        fields[decode(disposition.get(b"name", b""))] = decode(bytes(content))
        headers.clear()
        content.clear()

    def end() -> None:
        nonlocal is_whole
        is_whole = True

    try:
        MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, stop: name.extend(data[start:stop]),
                "on_header_value": lambda data, start, stop: value.extend(data[start:stop]),
                "on_header_end": end_header,
                "on_part_data": lambda data, start, stop: content.extend(data[start:stop]),
                "on_part_end": end_part,
                "on_end": end,
            },
        ).write(body)
    except FormParserError:
        is_whole = False
    if not is_whole:
        raise HTTPException(400, "the multipart form is malformed or cut short")
    return fields


def _not_utf8() -> HTTPException:
    return HTTPException(415, "the request is not valid UTF-8")


def _too_many_fields() -> HTTPException:
    return HTTPException(400, f"the request has more than {MAX_FIELDS} parameters")
