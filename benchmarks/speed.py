"""udlite beside UDPipe and spaCy, in one run on one core, as ratios.

udlite's commands get the whole text, and the time of a one-sentence run is taken off. The peers get
paragraphs spread evenly over it, with their models already loaded. Each counts its own words.
"""

import argparse
import re
import tempfile
from collections import deque
from pathlib import Path

import conllu
from ufal import udpipe

import udlite
from benchmarks.chart import draw
from benchmarks.timing import AVX2, best_time, command
from udlite.catalog import model_path
from udlite.cli.benchmark import processor_name
from udlite.cli.tables import tabulate

PEER_CHARACTERS = 120_000


def udpipe_rate(model: udpipe.Model, text: str, tagger: str, parser: str) -> float:
    pipeline, outputs = udpipe.Pipeline(model, "tokenize", tagger, parser, "conllu"), []
    seconds = best_time(lambda: outputs.append(pipeline.process(text)))
    return len(re.findall(r"^\d+\t", outputs[0], re.MULTILINE)) / seconds


def spacy_rate(name: str, paragraphs: list[str]) -> float:
    import spacy

    nlp = spacy.load(name, exclude=["ner"])
    texts = [" ".join(paragraph.split()) for paragraph in paragraphs]
    return sum(map(len, nlp.pipe(texts))) / best_time(lambda: deque(nlp.pipe(texts), 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, with blank lines between paragraphs")
    parser.add_argument("udpipe", help="a UDPipe 1 model for English")
    parser.add_argument("--spacy", metavar="MODEL", help="a name or folder, such as en_core_web_sm")
    parser.add_argument("--picture", type=Path, metavar="SVG", help="draw the headline figures")
    parser.add_argument(
        "--las",
        type=float,
        nargs=2,
        metavar=("UDLITE", "UDPIPE"),
        help="to draw too: the means from benchmarks.accuracy",
    )
    args = parser.parse_args()

    text, nlp = args.text.read_text("utf-8"), udlite.load()
    paragraphs = text.split("\n\n")[:: len(text) // PEER_CHARACTERS + 1]
    sample, model = "\n\n".join(paragraphs), udpipe.Model.load(args.udpipe)
    peers = {
        "UDPipe": udpipe_rate(model, sample, "", ""),
        "UDPipe, beam 1": udpipe_rate(model, sample, "", "beam_search=1"),
        "UDPipe's tokenizer and tagger": udpipe_rate(model, sample, "", "none"),
        "UDPipe's tokenizer": udpipe_rate(model, sample, "none", "none"),
    }
    if args.spacy:
        peers["spaCy"] = spacy_rate(args.spacy, paragraphs)

    tokenized = nlp.tokenize(text)
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder, "short.txt")
        short.write_text("The otters didn't swim.\n")

        def rate(*options: str, env: dict[str, str] | None = None) -> float:
            start_up = command(*options, short, env=env).seconds
            return len(tokenized) / (command(*options, args.text, env=env).seconds - start_up)

        one = rate("parse", "-j1")
        results = [
            ("parse -j 1", one, "UDPipe", 80),
            ("parse -j 1", one, "spaCy", 25),
            ("parse -j 1, limited to AVX2", rate("parse", "-j1", env=AVX2), "UDPipe", 55),
            ("parse -j 1 --beam 1", rate("parse", "-j1", "--beam=1"), "UDPipe, beam 1", 55),
            ("tag -j 1", rate("tag", "-j1"), "UDPipe's tokenizer and tagger", 80),
            ("tokenize -j 1", rate("tokenize", "-j1"), "UDPipe's tokenizer", 20),
            ("parse -j 2", rate("parse", "-j2"), "parse -j 1", 1.8),
        ]
        costs = [
            ("One sentence, process start to exit", f"{command('parse', short).seconds:.2f} s"),
            ("udlite --help", f"{command('--help').seconds:.3f} s"),
            (
                "Peak memory, parse -j 2",
                f"{command('parse', '-j2', args.text, repeats=1).megabytes:.0f} MB",
            ),
            ("English model file", f"{model_path('en').stat().st_size / 1e6:.1f} MB"),
        ]

    every = [sentence.text for sentence in tokenized.sentences]
    few, many = every[::20], every[::4]
    calls = sum(len(nlp(s)) for s in few) / best_time(lambda: deque(map(nlp, few), 0))
    lemmas = best_time(lambda: [word.lemma for doc in nlp.pipe(many) for word in doc.words])
    results.append(("nlp(sentence)", calls, "UDPipe", 20))
    results.append(
        ("nlp.pipe(sentences), every lemma", sum(map(len, nlp.pipe(many))) / lemmas, "UDPipe", 45)
    )

    document = nlp(sample)
    written, words = document.to_conllu(), len(document)
    lists = conllu.parse(written)
    peers["conllu, reading"] = words / best_time(lambda: conllu.parse(written))
    peers["conllu, writing"] = words / best_time(lambda: "".join(s.serialize() for s in lists))
    reading = best_time(lambda: udlite.Document.from_conllu(written), 10)
    results.append(("Document.from_conllu", words / reading, "conllu, reading", 20))
    results.append(
        ("Document.to_conllu", words / best_time(document.to_conllu, 10), "conllu, writing", 20)
    )

    peers["parse -j 1"] = one
    rows = [
        (
            name,
            round(speed),
            peer,
            round(peers[peer]),
            f"{speed / peers[peer]:.{1 + (goal < 2)}f}",
            f"{goal}",
        )
        for name, speed, peer, goal in results
        if peer in peers
    ]
    print(f"{processor_name()}; {len(tokenized):,} words\n")
    print(*tabulate(["udlite", "Words/s", "Against", "Words/s", "Ratio", "Target"], rows), sep="\n")
    print("", *tabulate(["Cost", ""], costs), sep="\n")
    if args.picture:
        speeds = {"udlite": one} | {
            name: peers[name] for name in ("spaCy", "UDPipe") if name in peers
        }
        las = dict(zip(("udlite", "UDPipe"), args.las or (), strict=False))
        args.picture.write_text(draw(speeds, las), "utf-8")


if __name__ == "__main__":
    main()
