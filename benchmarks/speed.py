"""udlite beside UDPipe and spaCy, in one run on one core, as ratios.

udlite's commands get the whole text, and the time of a one-sentence run is taken off. The peers get
paragraphs spread evenly over it, with their models already loaded. Each counts its own words. All
take turns, so that a busy moment harms none of them alone, and each one's best round counts.
"""

import argparse
import re
import tempfile
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import conllu
from ufal import udpipe

import udlite
from benchmarks.chart import draw
from benchmarks.timing import AVX2, best_time, command
from udlite import formats
from udlite.cli.benchmark import processor_name
from udlite.cli.tables import tabulate
from udlite.document.batch import Passage

Rate = Callable[[], float]  # words a second, measured once
PEER_CHARACTERS, ROUNDS = 120_000, 4
LANGUAGES = "en", "cs", "fi", "pl", "ru", "ja"
ONE = "parse -j 1"
PAIRS = [
    (ONE, "UDPipe"),
    (ONE, "spaCy"),
    (f"{ONE}, limited to AVX2", "UDPipe"),
    (f"{ONE} --beam 1", "UDPipe, beam 1"),
    ("tag -j 1", "UDPipe's tokenizer and tagger"),
    ("tokenize -j 1", "UDPipe's tokenizer"),
    ("parse -j 2", ONE),
    (ONE, f"{ONE} -m en"),
    ("nlp(sentence)", "UDPipe"),
    ("nlp.pipe(sentences), every lemma", "UDPipe"),
    ("Document.from_conllu", "conllu, reading"),
    ("Document.to_conllu", "conllu, writing"),
    *((f"{code}, mixed text", "en, mixed text") for code in LANGUAGES[1:]),
    ("en, mixed text", ONE),
]


def of_call(n_words: int, call: Callable[[], object], repeats: int = 1) -> Rate:
    return lambda: n_words / best_time(call, repeats)


def of_command(line: str, text: Path, n_words: int, env: dict[str, str] | None = None) -> Rate:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as short:
        print("The otters didn't swim.", file=short, flush=True)
        start_up = command(*line.split(), short.name, env=env, repeats=4).seconds
    return lambda: n_words / (command(*line.split(), text, env=env, repeats=1).seconds - start_up)


def peers(paragraphs: list[str], udpipe_model: str, spacy_model: str | None) -> dict[str, Rate]:
    model, text, rates = udpipe.Model.load(udpipe_model), "\n\n".join(paragraphs), {}

    def process(tagger: str, parser: str) -> str:
        return udpipe.Pipeline(model, "tokenize", tagger, parser, "conllu").process(text)

    n_words = len(re.findall(r"^\d+\t", process("none", "none"), re.MULTILINE))
    for name, options in {
        "UDPipe": ("", ""),
        "UDPipe, beam 1": ("", "beam_search=1"),
        "UDPipe's tokenizer and tagger": ("", "none"),
        "UDPipe's tokenizer": ("none", "none"),
    }.items():
        rates[name] = of_call(n_words, partial(process, *options))
    if spacy_model:
        import spacy

        nlp = spacy.load(spacy_model, exclude=["ner"])
        texts = [" ".join(paragraph.split()) for paragraph in paragraphs]
        rates["spaCy"] = of_call(sum(map(len, nlp.pipe(texts))), lambda: deque(nlp.pipe(texts), 0))
    return rates


def commands(text: Path, n_words: int) -> dict[str, Rate]:
    lines = ONE, f"{ONE} -m en", f"{ONE} --beam 1", "tag -j 1", "tokenize -j 1", "parse -j 2"
    rates = {line: of_command(line, text, n_words) for line in lines}
    return rates | {f"{ONE}, limited to AVX2": of_command(ONE, text, n_words, AVX2)}


def calls(nlp: udlite.Pipeline, sentences: list[str]) -> dict[str, Rate]:
    few, many = sentences[::10], sentences[::4]
    document = nlp("\n\n".join(sentences[::40]))
    written, n_words = document.to_conllu(), len(document)
    lists = conllu.parse(written)
    return {
        "nlp(sentence)": of_call(sum(map(len, map(nlp, few))), lambda: deque(map(nlp, few), 0)),
        "nlp.pipe(sentences), every lemma": of_call(
            sum(map(len, nlp.pipe(many))),
            lambda: [word.lemma for doc in nlp.pipe(many) for word in doc.words],
        ),
        "Document.from_conllu": of_call(n_words, partial(udlite.Document.from_conllu, written), 5),
        "Document.to_conllu": of_call(n_words, document.to_conllu, 5),
        "conllu, reading": of_call(n_words, partial(conllu.parse, written)),
        "conllu, writing": of_call(n_words, lambda: "".join(s.serialize() for s in lists)),
    }


def languages(texts: Path, scratch: Path) -> dict[str, Rate]:
    rates = {}
    for code in LANGUAGES:
        items = (item for path in sorted((texts / code).iterdir()) for item in formats.read(path))
        text = "".join(item.text for item in items if isinstance(item, Passage))
        (path := scratch / f"{code}.txt").write_text(text, "utf-8")
        n_words = len(udlite.load(code).tokenize(text))
        rates[f"{code}, mixed text"] = of_command(f"{ONE} -m {code}", path, n_words)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("text", type=Path, help="English, with blank lines between paragraphs")
    add("udpipe", help="a UDPipe 1 model for English")
    add("--spacy", metavar="MODEL", help="a name or folder, such as en_core_web_sm")
    add("--languages", type=Path, metavar="TEXT", help="a folder of text for each language")
    add("--picture", type=Path, metavar="SVG", help="draw the headline figures")
    add("--las", type=float, nargs=2, metavar=("UDLITE", "UDPIPE"), help="to draw too")
    args = parser.parse_args()

    text, nlp = args.text.read_text("utf-8"), udlite.load()
    tokenized = nlp.tokenize(text)
    with tempfile.TemporaryDirectory() as scratch:
        paragraphs = text.split("\n\n")[:: len(text) // PEER_CHARACTERS + 1]
        rates = peers(paragraphs, args.udpipe, args.spacy) | commands(args.text, len(tokenized))
        rates |= calls(nlp, [sentence.text for sentence in tokenized.sentences])
        rates |= languages(args.languages, Path(scratch)) if args.languages else {}
        rounds = [{name: rate() for name, rate in rates.items()} for _ in range(ROUNDS)]
    best = {name: round(max(own[name] for own in rounds)) for name in rates}

    rows = [
        (name, best[name], peer, best[peer], f"{best[name] / best[peer]:#.3g}".rstrip("."))
        for name, peer in PAIRS
        if name in best and peer in best
    ]
    print(f"{processor_name()}; {len(tokenized):,} words\n")
    print(*tabulate(["udlite", "Words/s", "Against", "Words/s", "Ratio"], rows), sep="\n")
    if args.picture:
        speeds = {"udlite": best[ONE]} | {n: best[n] for n in ("spaCy", "UDPipe") if n in best}
        las = dict(zip(("udlite", "UDPipe"), args.las or (), strict=False))
        args.picture.write_text(draw(speeds, las), "utf-8")


if __name__ == "__main__":
    main()
