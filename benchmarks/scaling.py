"""Time and peak memory of `udlite parse -j 2` on awkward inputs, and on ten times as much."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import command
from udlite.cli.tables import tabulate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, at least 3 MB")
    flat = " ".join(parser.parse_args().text.read_text("utf-8")[:3_000_000].split()) + " "
    cases = {
        "One given sentence": ("lines", lambda n: "the goat ate hay and " * 4000 * n),
        "One token": ("text", lambda n: "See " + "xyz" * 130_000 * n + " now."),
        "Text without spaces": ("text", lambda n: "See " + "xy-z." * 200_000 * n + " now."),
        "A file without blank lines": ("text", lambda n: flat * n),
        "Endless new words": (
            "text",
            lambda n: "".join(f"Parcel q{i:x}z arrived.\n\n" for i in range(100_000 * n)),
        ),
        "Tabs and stray quotation marks": (
            "tsv",
            lambda n: "id\ttext\tnote\n" + '1\ta"\t"b\n' * 50_000 * n,
        ),
        "One cell of quotation marks": (
            "csv",
            lambda n: 'text\n"' + '"",""b\n' * 60_000 * n + '"',
        ),
        "A wide header over short rows": (
            "csv",
            lambda n: ",".join(["text", *map(str, range(20_000 * n))]) + "\na" * 100_000 * n,
        ),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_text("Otters swim.")
        start_up = command("parse", "-j2", path, repeats=5).seconds
        for name, (format, make) in cases.items():
            row = [name]
            for times in 1, 10:
                size = path.write_text(make(times), "utf-8")
                run = command("parse", "-j2", f"--from={format}", path, repeats=2)
                row += [
                    f"{size / 1e6:.2f}",
                    f"{run.seconds - start_up:.2f}",
                    f"{run.megabytes:.0f}",
                ]
            rows.append(row)
    columns = ["Million characters", "Seconds", "MB"]
    print(*tabulate(["Input", *columns, "Ten times", *columns[1:]], rows), sep="\n")


if __name__ == "__main__":
    main()
