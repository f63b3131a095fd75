"""What each format costs, next to parsing raw text into CoNLL-U on one thread.

python -m benchmarks.formats TEXT [--characters N]

Times are processor time, the least of five runs, and leave out start-up.
"""

import argparse
import csv
import html
import io
import re
import textwrap
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, count
from pathlib import Path

import udlite
from udlite import formats
from udlite.cli.tables import tabulate
from udlite.document.batch import Batch
from udlite.formats.rows import write_columns
from udlite.pipeline.options import Options
from udlite.text.strings import Strings

REPEATS = 5
MARKUP = "xml", "html", "markdown", "srt", "vtt"


def seconds(runs: dict[str, Callable[[], Iterable[object]]]) -> dict[str, float]:
    """They take turns, so that a busy moment harms none of them alone."""

    def once(run: Callable[[], Iterable[object]]) -> float:
        started = time.process_time()
        deque(run(), maxlen=0)
        return time.process_time() - started

    rounds = [{name: once(run) for name, run in runs.items()} for _ in range(REPEATS)]
    return {name: min(own[name] for own in rounds) for name in runs}


def sample(batches: list[Batch], format: str) -> bytes:
    """The text in an input format. Tables and JSON get a sentence on each row."""
    if format in MARKUP:
        return marked_up(sample(batches, "text").decode(), format).encode()
    if format not in (*formats.TABLES, "jsonl"):
        return b"".join(formats.write(batches, format))
    lines = sample(batches, "lines").decode().split("\n")[:-1]
    columns = {"id": Strings.of(map(str, range(len(lines)))), "text": Strings.of(lines)}
    if format in ("csv", "tsv"):
        writer = csv.writer(file := io.StringIO(), delimiter="," if format == "csv" else "\t")
        writer.writerows([("id", "text"), *enumerate(lines)])
        return file.getvalue().encode()
    return b"".join(write_columns(list(columns), [columns], {}, format))


def marked_up(text: str, format: str) -> str:
    """In lines of 70 characters, or cues of 42, with every 20th word in italics."""
    opening, closing = ("*", "*") if format == "markdown" else ("<i>", "</i>")
    is_cues, counter = format in ("srt", "vtt"), count(1)

    def spell(line: str) -> str:
        words = html.escape(line, quote=False).split()
        return " ".join(w if next(counter) % 20 else opening + w + closing for w in words)

    paragraphs = [
        [spell(line) for line in textwrap.wrap(part, 42 if is_cues else 70, break_on_hyphens=False)]
        for part in re.split(r"\n\s*\n", text)
    ]
    if is_cues:
        clock = f"%H:%M:%S{',' if format == 'srt' else '.'}000"
        times = (time.strftime(clock, time.gmtime(second)) for second in count())
        lines = enumerate(chain.from_iterable(paragraphs), 1)
        cues = "".join(f"{n}\n{next(times)} --> {next(times)}\n{line}\n\n" for n, line in lines)
        return "WEBVTT\n\n" * (format == "vtt") + cues
    if format == "markdown":
        return "\n\n".join(map("\n".join, paragraphs))
    body = "".join("<p>{}</p>\n".format("\n  ".join(lines)) for lines in paragraphs)
    return f"<TEI><text><body>{body}</body></text></TEI>" if format == "xml" else body


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("text", type=Path, metavar="TEXT")
    parser.add_argument("--characters", type=int, default=2_000_000, metavar="N")
    args = parser.parse_args()
    nlp, text = udlite.load(), args.text.read_text("utf-8")[: args.characters].encode()

    def parse(data: bytes, format: str) -> Iterable[Batch]:
        return nlp.stream(formats.read(io.BytesIO(data), format), Options())

    batches = list(parse(text, "text"))
    n_words = sum(batch.table.n_words for batch in batches)
    reading = seconds({f: partial(parse, sample(batches, f), f) for f in formats.READERS})
    writing = seconds({f: partial(formats.write, batches, f) for f in formats.WRITERS})
    totals = {f"--from {f}": spent + writing["conllu"] for f, spent in reading.items()}
    totals |= {f"--to {f}": reading["text"] + spent for f, spent in writing.items()}
    rows = [
        [name, f"{n_words / total:,.0f}", f"{total / totals['--from text'] - 1:+.0%}"]
        for name, total in totals.items()
    ]
    print(*tabulate(["Format", "Words/s", "Time"], rows), sep="\n")


if __name__ == "__main__":
    main()
