"""What commands show on standard error: messages, and one line of progress on a terminal."""

import logging
import sys
import time
from datetime import timedelta
from typing import Any, Self

ERASE_LINE = "\r\x1b[K"
SECONDS_BETWEEN_UPDATES = 0.2
_BAR = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"


def _is_terminal() -> bool:
    return bool(sys.stderr) and sys.stderr.isatty()


class MessageHandler(logging.StreamHandler):
    """Writes each message in place of the progress line, which the next update draws again."""

    def format(self, record: logging.LogRecord) -> str:
        return f"{ERASE_LINE if _is_terminal() else ''}udlite: {record.getMessage()}"


class Progress:
    """A line that rewrites itself, and is gone when its `with` block ends."""

    def __init__(self, enabled: bool = True) -> None:
        self._started = time.monotonic()
        self._bar: Any = None
        if enabled and _is_terminal():
            from tqdm import tqdm

            self._bar = tqdm(
                total=1,
                bar_format="{desc}",
                leave=False,
                dynamic_ncols=True,
                mininterval=SECONDS_BETWEEN_UPDATES,
                miniters=0,
                smoothing=0,
            )

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def show(self, text: str, done: float | None = None) -> None:
        """Call as often as you like. `done`, from 0 to 1, adds a bar and the time left."""
        if self._bar is not None:
            self._bar.bar_format = "{desc}" if done is None else _BAR
            self._bar.set_description_str(text, refresh=False)
            self._bar.n = min(done or 0, 1)
            self._bar.last_print_n = 0  # tqdm would not draw a share that has fallen
            self._bar.update(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")
