"""`udlite search` against udapi and spaCy on parsed English, and against `parse` on raw text.

python -m benchmarks.search TEXT [--characters N] [--repeats N]

Each system counts the lemmas of subject, verb and object, and all must agree. All read the same
CoNLL-U; spaCy also reads its own DocBin, made beforehand, whose making is not timed. Times are
processor time on one thread, the least of several runs that take turns. They include reading and
leave out start-up. It needs udapi, which udtools brings, and spaCy.
"""

import argparse
import gc
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from udapi.block.read.conllu import Conllu

import udlite
from benchmarks.timing import command
from udlite import cli
from udlite.cli.tables import tabulate

PATTERN = "V[upos=VERB]; V -[nsubj]-> S; V -[obj]-> O"
COUNT = ("--count", "S.lemma,V.lemma,O.lemma", "-j", "1")
SENTENCES_IN_DOC = 10  # for spaCy, whose matcher slows down in long documents
COPIES = 8  # of the corpus, to see whether memory grows


def run(*args: str | Path) -> None:
    assert cli.main([str(arg) for arg in args]) == 0


def with_udapi(path: Path) -> Counter:
    """A tree at a time and with no garbage collection, which is its quickest way."""
    reader, counts = Conllu(files=str(path)), Counter()
    reader.next_filehandle()
    gc.disable()
    while (tree := reader.read_tree()) is not None:
        for verb in tree.descendants:
            if verb.upos == "VERB":
                children = verb.children
                for subject in (child for child in children if child.deprel == "nsubj"):
                    for child in children:
                        if child.deprel == "obj":
                            counts[subject.lemma, verb.lemma, child.lemma] += 1
    gc.enable()
    return counts


def with_spacy(read: Callable[[], Iterable[Any]], vocab: Any) -> Counter:
    matcher, counts = spacy.matcher.DependencyMatcher(vocab), Counter()
    dependents = (
        {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": name, "RIGHT_ATTRS": {"DEP": name}}
        for name in ("nsubj", "obj")
    )
    matcher.add("clause", [[{"RIGHT_ID": "V", "RIGHT_ATTRS": {"POS": "VERB"}}, *dependents]])
    for doc in read():
        for _, (verb, subject, other) in matcher(doc):
            counts[doc[subject].lemma_, doc[verb].lemma_, doc[other].lemma_] += 1
    return counts


def spacy_conllu(path: Path, vocab: Any) -> Iterator[Any]:
    """Only the columns that the query needs, in place of spaCy's general converter."""
    blocks = path.read_text("utf-8").split("\n\n")[:-1]
    for start in range(0, len(blocks), SENTENCES_IN_DOC):
        rows, heads = [], []
        for block in blocks[start : start + SENTENCES_IN_DOC]:
            words = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
            heads += (len(rows) - 1 + (int(row[6]) or int(row[0])) for row in words)
            rows += words
        _, forms, lemmas, tags, _, _, _, relations, *_ = map(list, zip(*rows, strict=True))
        yield spacy.tokens.Doc(vocab, forms, lemmas=lemmas, pos=tags, heads=heads, deps=relations)


def spacy_docbin(path: Path, vocab: Any) -> Iterator[Any]:
    return spacy.tokens.DocBin().from_disk(path).get_docs(vocab)


def race(calls: dict[str, Callable[[], Any]], repeats: int) -> tuple[dict[str, float], list[Any]]:
    """Each call's least time, and what the calls returned."""
    seconds, results = dict.fromkeys(calls, float("inf")), {}
    for _ in range(repeats):
        for name, call in calls.items():
            gc.collect()
            started = time.process_time()
            results[name] = call()
            seconds[name] = min(seconds[name], time.process_time() - started)
    return seconds, list(results.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("text", type=Path, metavar="TEXT")
    parser.add_argument("--characters", type=int, default=3_000_000, metavar="N")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        names = "raw.txt", "parsed.conllu", "parsed.spacy", "counts.tsv"
        raw, parsed, docbin, out = (Path(folder, name) for name in names)
        raw.write_text(args.text.read_text("utf-8")[: args.characters], "utf-8")
        vocab = spacy.blank("en").vocab
        from_raw = {
            "parse": partial(run, "parse", raw, "-j", "1", "-o", parsed),
            "search": partial(run, "search", PATTERN, raw, *COUNT, "-o", out),
        }
        raw_seconds, _ = race(from_raw, args.repeats)
        columns = ["LEMMA", "POS", "HEAD", "DEP"]
        spacy.tokens.DocBin(columns, docs=spacy_conllu(parsed, vocab)).to_disk(docbin)
        from_parsed = {
            "udlite": partial(run, "search", PATTERN, parsed, *COUNT, "-o", out),
            "udapi": partial(with_udapi, parsed),
            "spaCy": partial(with_spacy, partial(spacy_conllu, parsed, vocab), vocab),
            "spaCy, from DocBin": partial(with_spacy, partial(spacy_docbin, docbin, vocab), vocab),
        }
        seconds, (_, by_udapi, *by_spacy) = race(from_parsed, args.repeats)
        rows = (line.split("\t") for line in out.read_text("utf-8").split("\n")[1:-1])
        assert Counter({tuple(row[:3]): int(row[3]) for row in rows}) == by_udapi
        assert by_spacy == [by_udapi] * 2

        n_words = sum(map(len, udlite.read(parsed)))
        longer = Path(folder, "longer.conllu")
        longer.write_bytes(parsed.read_bytes() * COPIES)
        peaks = [
            command("search", PATTERN, p, *COUNT, repeats=1).megabytes for p in (parsed, longer)
        ]

    table = [
        [name, f"{spent:.3f}", f"{n_words / spent:,.0f}", f"{spent / seconds['udlite']:.1f}"]
        for name, spent in seconds.items()
    ]
    print(f"{n_words:,} words, {by_udapi.total():,} matches, {len(by_udapi):,} distinct")
    print(*tabulate(["Parsed text", "Seconds", "Words/s", "Times as long"], table), sep="\n")
    parse, search = raw_seconds.values()
    print(f"Raw text: parse {parse:.2f} s, search {search:.2f} s, {search / parse - 1:+.1%}")
    print(f"Peak memory: {peaks[0]:.0f} MB, and {peaks[1]:.0f} MB on {COPIES} copies of the corpus")


if __name__ == "__main__":
    main()
