"""A pattern's text as tokens, its values, and messages that point into it."""

import re
from typing import NamedTuple

from udlite.errors import UsageError

END = "end"
SHOWN = 24  # characters on each side of a mistake

_SPACE = re.compile(r"(?:\s|%.*)*+")
_TOKEN = re.compile(
    r"""(?P<string>(?:re)?(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')(?:i\b)?)
    |(?P<slashes>/(?:[^/\\]|\\.)++/(?:i\b)?)
    |(?P<word>\d++\.\d++|[^\s!-/:-@[-^`{-~‘-‟]++(?:-\w++)*+)
    |->>|->|-\[|<<|>>|<>|.""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # word, string, slashes, end, or else the symbol itself
    text: str
    start: int
    opens_line: bool


class Scanner:
    def __init__(self, text: str, title: str) -> None:
        self._text, self._title, self._at = text, title, 0
        self.next = self._read()

    def take(self, *kinds: str) -> Token | None:
        """The next token, if it is of one of these kinds."""
        if self.next.kind not in kinds:
            return None
        token, self.next = self.next, self._read()
        return token

    def expect(self, kind: str, wanted: str = "") -> Token:
        if token := self.take(kind):
            return token
        if self.next.kind in ('"', "'"):
            raise self.error("this quotation mark is never closed")
        raise self.error(f"expected {wanted or repr(kind)}")

    def peek(self) -> Token:
        """The token after the next."""
        at, token = self._at, self._read()
        self._at = at
        return token

    def value(self) -> str | re.Pattern[str]:
        """A bare or quoted string, or the expression that `re"…"`, `/…/` or `"…"i` stands for."""
        token = self.take("string", "slashes")
        if token is None:
            parts = [self.expect("word", "a value, in quotes unless it is one plain word").text]
            while self.take(":"):
                parts.append(self.expect("word", "a subtype").text)
            return ":".join(parts)
        flags = re.IGNORECASE if token.text.endswith("i") else re.NOFLAG
        body = token.text.removeprefix("re").removesuffix("i")[1:-1]
        if token.text[0] in "\"'":
            body = re.sub(r"""\\([\\"'])""", r"\1", body)
            return re.compile(re.escape(body), flags) if flags else body
        try:
            return re.compile(body, flags)
        except (re.error, RecursionError, OverflowError) as error:
            cause = getattr(error, "msg", "too complex")
            raise self.error(f"this regular expression is faulty ({cause})", token) from None

    def error(self, cause: str, token: Token | None = None) -> UsageError:
        at = (token or self.next).start
        *above, before = self._text[:at].split("\n")
        after = self._text[at:].partition("\n")[0]
        line = f"line {len(above) + 1}, " if "\n" in self._text.strip() else ""
        shown = f"{'…' * (len(before) > SHOWN)}{before[-SHOWN:]}▶{after[:SHOWN]}"
        shown = " ".join(shown.split()) + "…" * (len(after) > SHOWN)
        return UsageError(f"{self._title}, {line}column {len(before) + 1}: {cause}: {shown}")

    def _read(self) -> Token:
        space = _SPACE.match(self._text, self._at)
        assert space
        if not (match := _TOKEN.match(self._text, space.end())):
            return Token(END, "", self._at, True)
        self._at = match.end()
        return Token(match.lastgroup or match[0], match[0], match.start(), "\n" in space[0])
