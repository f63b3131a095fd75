"""What udlite costs before it is up to speed: the first run, start-up and memory."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import command
from udlite.catalog import bundled_languages
from udlite.cli.tables import tabulate

ROUNDS = 3


def first_run(checkout: Path, text: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        env = {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}
        return command("parse", text, env=env, repeats=1).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a long English text")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="of another release")
    args = parser.parse_args()
    checkouts = {"First run, with compiling": Path(__file__).parents[1]}
    checkouts |= {"The same, in the other release": args.beside} if args.beside else {}
    with tempfile.TemporaryDirectory() as folder:
        (short := Path(folder, "short.txt")).write_text("The otters didn't swim.\n")
        rounds = [[first_run(path, short) for path in checkouts.values()] for _ in range(ROUNDS)]
        firsts = (f"{min(times):.1f} s" for times in zip(*rounds, strict=True))
        sentence = command("parse", short, repeats=5)
        table = "text,language\n" + "".join(f"Udlite 2,{code}\n" for code in bundled_languages())
        (mixed := Path(folder, "mixed.csv")).write_text(table)
        every = command("parse", mixed, "--language-column", "language", repeats=1)
    rows = [
        *zip(checkouts, firsts, strict=True),
        ("One sentence, process start to exit", f"{sentence.seconds:.2f} s"),
        ("udlite --help", f"{command('--help').seconds:.3f} s"),
        ("Peak memory, one sentence", f"{sentence.megabytes:.0f} MB"),
        ("Peak memory, parse -j 2", f"{command('parse', '-j2', args.text).megabytes:.0f} MB"),
        ("Peak memory, a row in each language", f"{every.megabytes:.0f} MB"),
    ]
    print(*tabulate(["Cost", ""], rows), sep="\n")


if __name__ == "__main__":
    main()
