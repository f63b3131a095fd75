"""What commands show on standard error: messages, and one line of progress on a terminal."""

import logging
import shutil
import sys
import time
from typing import Self

ERASE_LINE = "\r\x1b[K"
SECONDS_BETWEEN_UPDATES = 0.2


def _is_terminal() -> bool:
    return bool(sys.stderr) and sys.stderr.isatty()


class MessageHandler(logging.StreamHandler):
    """Writes each message in place of the progress line, which the next update draws again."""

    def format(self, record: logging.LogRecord) -> str:
        return f"{ERASE_LINE if _is_terminal() else ''}udlite: {record.getMessage()}"


class Progress:
    """A line that rewrites itself, and is gone when its `with` block ends."""

    def __init__(self, enabled: bool = True) -> None:
        self._enabled = enabled and _is_terminal()
        self._started = self._updated = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def show(self, text: str, done: float | None = None) -> None:
        """Call as often as you like. `done`, from 0 to 1, adds a percentage and the time left."""
        if not self._enabled or time.monotonic() - self._updated < SECONDS_BETWEEN_UPDATES:
            return
        self._updated = time.monotonic()
        if done:
            text += f", {done:.0%}, {duration(self.seconds * (1 - done) / done)} left"
        self._draw(text[: shutil.get_terminal_size().columns - 1])

    def _draw(self, text: str) -> None:
        print(ERASE_LINE + text, end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._enabled and self._updated > self._started:
            self._draw("")


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
