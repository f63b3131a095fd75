"""The bundled models beside spaCy's medium ones, on their test sets, from raw text, on one core.

DATA is as for `models.build`. Choose languages whose spaCy model has UD's relations, and whose
treebank has few multi-word tokens, since spaCy splits none.
"""

import argparse
import re
from collections import deque
from pathlib import Path

import spacy

import udlite
from benchmarks.accuracy import METRICS, official_scores
from benchmarks.timing import best_time
from models.recipes import Language
from udlite.cli.tables import tabulate
from udlite.evaluation.models import raw_text

SHOWN = "UPOS", "Lemmas", "LAS"
LONGEST = 3000  # characters; spaCy is quickest on texts of about this size


def conllu_of(doc: spacy.tokens.Doc) -> str:
    lines = []
    for sentence in doc.sents:
        for number, word in enumerate(sentence, 1):
            head = 0 if word.head == word else word.head.i - sentence.start + 1
            cells = (
                number,
                word.text,
                word.lemma_,
                word.pos_,
                "",
                word.morph,
                head,
                word.dep_.lower(),
            )
            lines.append("\t".join(str(cell) or "_" for cell in cells) + "\t_\t_\n")
        lines.append("\n")
    return "".join(lines)


def compare(code: str, root: Path) -> list[object]:
    gold = Language(code, root).test.table
    # Both get the same texts. A long paragraph is cut where a sentence ends.
    pattern = rf".{{1,{LONGEST}}}$|.{{1,{LONGEST}}}[.!?](?= [A-Z])|.+"
    paragraphs = (" ".join(paragraph.split()) for paragraph in raw_text(gold).split("\n\n"))
    texts = [part.strip() for paragraph in paragraphs for part in re.findall(pattern, paragraph)]
    ours = udlite.load(code)
    theirs = spacy.load(f"{'nb' if code == 'no' else code}_core_news_md", exclude=["ner"])
    written = (doc.to_conllu() for doc in ours.pipe(texts)), map(conllu_of, theirs.pipe(texts))
    scores = [official_scores(gold, udlite.Document.from_conllu("".join(w))) for w in written]
    seconds = [best_time(lambda nlp=nlp: deque(nlp.pipe(texts), 0)) for nlp in (ours, theirs)]
    figures = (own[METRICS.index(metric)] for metric in SHOWN for own in scores)
    speeds = (round(gold.n_words / time) for time in seconds)
    return [code, *figures, *speeds, f"{seconds[1] / seconds[0]:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("codes", nargs="+", metavar="CODE")
    args = parser.parse_args()
    header = (name for metric in (*SHOWN, "Words/s") for name in (metric, "spaCy"))
    rows = [compare(code, args.root) for code in args.codes]
    print(*tabulate(["Model", *header, "Ratio"], rows), sep="\n")


if __name__ == "__main__":
    main()
