"""What each format costs, next to parsing raw text into CoNLL-U on one thread.

python -m benchmarks.formats TEXT [--characters N]

Times are processor time, the least of three runs, and leave out start-up.
"""

import argparse
import csv
import io
import json
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import udlite
from udlite import formats
from udlite.cli.tables import tabulate
from udlite.document.batch import Batch
from udlite.pipeline.options import Options

REPEATS = 3


def seconds(run: Callable[[], Iterable[object]]) -> float:
    def once() -> float:
        started = time.process_time()
        deque(run(), maxlen=0)
        return time.process_time() - started

    return min(once() for _ in range(REPEATS))


def sample(batches: list[Batch], format: str) -> bytes:
    """The text in an input format. Tables and JSON get a sentence on each row."""
    if format not in ("csv", "tsv", "jsonl"):
        return b"".join(formats.write(batches, format))
    rows, file = enumerate(sample(batches, "lines").decode().split("\n")[:-1]), io.StringIO()
    if format == "jsonl":
        file.writelines(json.dumps({"id": id, "text": text}) + "\n" for id, text in rows)
    else:
        csv.writer(file, delimiter="," if format == "csv" else "\t").writerows(
            [("id", "text"), *rows]
        )
    return file.getvalue().encode()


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
    reading = {f: seconds(partial(parse, sample(batches, f), f)) for f in formats.READERS}
    writing = {f: seconds(partial(formats.write, batches, f)) for f in formats.WRITERS}
    totals = {f"--from {f}": spent + writing["conllu"] for f, spent in reading.items()}
    totals |= {f"--to {f}": reading["text"] + spent for f, spent in writing.items()}
    rows = [
        [name, f"{n_words / total:,.0f}", f"{total / totals['--from text'] - 1:+.0%}"]
        for name, total in totals.items()
    ]
    print(*tabulate(["Format", "Words/s", "Time"], rows), sep="\n")


if __name__ == "__main__":
    main()
