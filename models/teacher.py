"""Rebuild the bundled teacher, or go on with that: python -m models.teacher DATA WORK"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

import udlite
from models.cards import CREDITS, credited, licence_of
from models.recipes import RECIPES, Language
from udlite.bundle import Model
from udlite.pipeline.stages import Pipeline
from udlite.teacher.encoder import load_encoder
from udlite.teacher.network import sentences_of
from udlite.teacher.train import Course, Source, train_teacher
from udlite.teacher.vectors import VectorStore
from udlite.training.card import new_card
from udlite.training.treebanks import Treebank

ENCODER = "FacebookAI/xlm-roberta-base"
COURSE = Course(epochs=6, rate=0.0015, dropout=0.2, batch=900)
MOST_WORDS, MOST_OF_FIRST = 70_000, 50_000  # of a language; of its first treebank, if it has others


def sample(treebanks: list[Treebank]) -> list[Treebank]:
    """At most MOST_WORDS, shared evenly among the treebanks after the first."""
    sizes = [treebank.table.n_words for treebank in treebanks]
    shares = {0: min(sizes[0], max(MOST_OF_FIRST, MOST_WORDS - sum(sizes[1:])))}
    for other in sorted(range(1, len(sizes)), key=sizes.__getitem__):
        even = (MOST_WORDS - sum(shares.values())) // (len(sizes) - len(shares))
        shares[other] = min(sizes[other], even)
    samples = []
    for number, treebank in enumerate(treebanks):
        order = np.random.default_rng(1).permutation(treebank.table.n_sentences)
        count = treebank.table.lengths[order].cumsum().searchsorted(shares[number], "right")
        samples.append(treebank._replace(table=treebank.table.select(np.sort(order[:count]))))
    return samples


def train(root: Path, work: Path) -> Pipeline:
    """What is held out to choose the fast models' settings is left out here too."""
    treebanks = {}
    for code in RECIPES:
        language = Language(code, root)
        treebanks[code] = sample([*language.split()[0], *language.sisters])
    path = work / "multilingual.udlite"
    if not path.exists():
        sources = [Source(code, t.name, t.table) for code, own in treebanks.items() for t in own]
        with closing(VectorStore(load_encoder(ENCODER), work / "vectors.db")) as vectors:
            vectors.add([s for source in sources for s in sentences_of(source.table)], float)
            teacher = train_teacher(sources, vectors, None, COURSE, 1, float, work / "checkpoint")
        Pipeline(Model(teacher=teacher), {}).save(path)

    card = new_card([treebank for own in treebanks.values() for treebank in own], None, ["parser"])
    card |= {"name": "teacher", "language": None, "languages": list(RECIPES), "encoder": ENCODER}
    card |= {"data": credited(card["data"]), "licence": licence_of(card["data"])}
    return Pipeline(udlite.load(path).model, card | {"pretrained": CREDITS["encoder"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    train(args.root, args.work).save(Path(__file__).with_name("teacher.udlite"))


if __name__ == "__main__":
    main()
