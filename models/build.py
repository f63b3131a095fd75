"""Rebuild bundled models: python -m models.build DATA WORK [CODE…]

Each step leaves a file in WORK/CODE, and a later run goes on from those. The model is the last.
"""

import argparse
import lzma
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import udlite
from models import cards, segmenters
from models.clitics import listed_clitics
from models.compounds import joint_marker
from models.recipes import RECIPES, Language
from models.releases import Update, with_features
from udlite.bundle import Model
from udlite.corpus.memory import forget
from udlite.corpus.pool import Pool
from udlite.corpus.self_training import lemmatized, parser_of
from udlite.corpus.settings import SilverSettings
from udlite.corpus.silver import Harvest, label
from udlite.document.table import Table, join_tables
from udlite.document.writer import write_conllu
from udlite.files import replacing
from udlite.formats.dictionary import Dictionary
from udlite.grammar.rules import Grammar
from udlite.pipeline.stages import Pipeline
from udlite.text.strings import Strings
from udlite.training.card import new_card, summary
from udlite.training.combine import combine, with_xpos_of
from udlite.training.run import PARTS
from udlite.training.settings import Settings
from udlite.training.strong import train_strong
from udlite.training.treebanks import Treebank, read_files

USUAL_SILVER = 350_000  # words
STEPS = "teacher", "silver", "tokenizer", "model"


@dataclass
class Build:
    language: Language
    folder: Path

    @cached_property
    def teacher(self) -> Pipeline:
        """The bundled teacher, taken on to this language."""
        return self._kept("teacher", lambda: self._teach(self._for_teacher(), self.language.code))

    @cached_property
    def silver(self) -> Table:
        """Raw text with the teacher's UPOS, FEATS and trees."""
        path, language = self.folder / "silver.conllu.xz", self.language
        if not path.exists():
            held_out = join_tables([t.table for t in (language.test, language.dev) if t])
            gold = join_tables([treebank.table for treebank in language.gold])
            harvest = Harvest(gold, held_out, SilverSettings(max_words=self._n_words))
            parse, segmenter = parser_of(self.teacher, self.folder / "labels"), self._segmenter()
            for table, _ in self._pool.draw(self._first_tokenizer, harvest):
                words = segmenters.resegment(table, segmenter) if segmenter else table
                harvest.add(*label(words, [parse], parse))
            table = harvest.silver()
            table = table._replace(comments=Strings.repeat("", table.n_sentences))
            with replacing(path) as file:
                file.write(lzma.compress(write_conllu(table), preset=2))
            forget(self.folder / "labels")
        return language.with_pronouns(language.updated(read_files([path])))

    @cached_property
    def tokenizer(self) -> Pipeline:
        if "segmenter" not in self.language.recipe:
            return self._first_tokenizer
        return self._kept(
            "second-tokenizer", lambda: self._tokenize(Treebank("silver", self.silver, [], {}))
        )

    @cached_property
    def model(self) -> Pipeline:
        return self._kept("model", lambda: self._with_card(self._fast()))

    def _fast(self) -> Pipeline:
        language = self.language
        gold, silver = self._up_to_date()
        first, *others = gold[: 1 if language.recipe.get("alone") else None]
        base, settings = Pipeline(self.tokenizer.model, {}), language.recipe.get("settings", {})
        nlp = self.learn(first, others, silver, base=base, dev=language.dev, **settings)
        return with_all_rules(nlp, language.dev) if language.recipe.get("all_rules") else nlp

    def _up_to_date(self) -> tuple[list[Treebank], Table]:
        """The gold and the silver data. What the teacher learnt from an older file is stale too."""
        language = self.language
        if "older" not in language.recipe:
            return language.gold, self.silver
        older, today = language.releases()
        update = Update(older.table, today)
        first, *others = (treebank for treebank in language.gold if treebank.name != older.name)
        lemma = Strings.of(map(self._marked, older.table.lemma.tolist()))
        updated = language.updated(update(older.table._replace(lemma=lemma)))
        updated = with_xpos_of(today.table, updated)
        if first.name == today.name:
            return [first, older._replace(table=updated), *others], self.silver
        first = first._replace(table=join_tables([updated, today.table]))
        return [first, *others], language.updated(update(self.silver))

    def learn(
        self, first: Treebank, others: list[Treebank], silver: Table, **options: Any
    ) -> Pipeline:
        """A tagger and a parser. The other treebanks count as silver, lest they outvote the first.

        The teacher leaves lemmas and XPOS to a tagger that knows the gold data and the list.
        """
        options |= {"dictionary": self.dictionary}
        if others and self.language.recipe.get("own_features"):
            own = udlite.train(first, parts=["tagger"], dictionary=self.dictionary)
            others = [other._replace(table=with_features(other.table, own)) for other in others]
        tagger = udlite.train(first, *others, parts=["tagger"], dictionary=self.dictionary)
        _, *others = combine([first, *others], 1000, np.random.default_rng(1))
        silver = lemmatized(join_tables([silver, *(other.table for other in others)]), tagger)
        return udlite.train(first, parts=["tagger", "parser"], silver=silver, **options)

    def _with_card(self, nlp: Pipeline) -> Pipeline:
        language, test = self.language, self.language.test
        card = nlp.card | new_card(language.gold, None, list(PARTS))
        card |= {"name": language.code, "language": language.code}
        card["silver_words"] = self.silver.n_words
        card |= {"data": cards.credited(card["data"]), "lemma_lists": cards.lemma_lists(language)}
        card["licence"] = cards.licence_of(card["data"] + card["lemma_lists"])
        card["silver"] = "model-labelled, by the model `teacher`, whose card credits its own data"
        card["text"] = cards.raw_texts(language)
        scores = {"test": {"data": test.name, **summary(nlp, test.table)}}
        card["scores"] = card.pop("scores", {}) | scores
        return Pipeline(nlp.model, card)

    @property
    def _n_words(self) -> int:
        return int(self.language.recipe.get("silver", USUAL_SILVER))

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.language.text(), self._n_words)

    @cached_property
    def dictionary(self) -> Dictionary:
        if self.language.recipe.get("segmenter") == "unidic":
            return segmenters.unidic_lemmas([unit.text for unit in self._pool.units])
        rows = self.language.dictionary.lemmas
        return Dictionary(None, [(form, self._marked(lemma), tags) for form, lemma, tags in rows])

    @cached_property
    def _marked(self) -> Callable[[str], str]:
        language = self.language
        if "joints" not in language.recipe:
            return str
        lemmas = join_tables([treebank.table for treebank in language.gold]).lemma.tolist()
        return joint_marker(language.dictionary.lemmas, lemmas, language.recipe["joints"])

    @cached_property
    def _first_tokenizer(self) -> Pipeline:
        return self._kept("tokenizer", self._tokenize)

    def _tokenize(self, *more: Treebank) -> Pipeline:
        language, tokens = self.language, self.folder / "tokens.txt"
        own = Path(__file__).with_name("tokens").glob(f"{language.code}.txt")
        lines = listed_clitics(language.dictionary, language.recipe.get("clitics", []))
        tokens.write_text("\n".join([*lines, *(path.read_text("utf-8") for path in own)]), "utf-8")
        return udlite.train(
            *self.language.gold,
            *more,
            parts=["tokenizer"],
            text=self._pool.units,
            language=self.language.code,
            dictionary=self.language.dictionary,
            tokens=tokens,
            extra_cap=1000 if more else 2,
        )

    def _segmenter(self) -> segmenters.Segmenter | None:
        kind, language = self.language.recipe.get("segmenter"), self.language
        if kind != "teacher":
            return segmenters.by_unidic if kind else None
        units = [segmenters.as_units(treebank) for treebank in self._for_teacher()]
        teacher = self._kept("segmenter", lambda: self._teach(units, f"{language.code} units"))
        forms = language.gold[0].table.form.tolist()
        return segmenters.by_teacher(teacher, sum(" " in form for form in forms) > len(forms) / 100)

    def _for_teacher(self) -> list[Treebank]:
        from models.teacher import sample  # which needs torch

        return [self.language.gold[0], *sample(self.language.gold + self.language.sisters)[1:]]

    def _teach(self, treebanks: list[Treebank], name: str) -> Pipeline:
        base = udlite.load("teacher").model.teacher
        assert base
        teacher = train_strong(treebanks, name, base, Settings(), 1, float, self.folder.parent)
        return Pipeline(Model(teacher=teacher), {"name": name})

    def _kept(self, name: str, make: Callable[[], Pipeline]) -> Pipeline:
        path = self.folder / f"{name}.udlite"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            make().save(path)
        return udlite.load(path)


def with_all_rules(nlp: Pipeline, dev: Treebank | None) -> Pipeline:
    """Also those of UD's rules that the training data breaks."""
    parser = nlp.model.parser
    assert parser
    parser = replace(parser, grammar=Grammar.strict(parser.grammar.relations[:-1]))
    strict = Pipeline(nlp.model._replace(parser=parser), dict(nlp.card))
    strict.card["scores"] = {"dev": summary(strict, dev.table)} if dev else {}
    return strict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("codes", nargs="*", metavar="CODE", default=list(RECIPES))
    parser.add_argument("--until", choices=STEPS, default=STEPS[-1], help="the last step to take")
    args = parser.parse_args()
    for code in args.codes:
        result = getattr(Build(Language(code, args.root), args.work / code), args.until)
        print(code, result.card["scores"] if args.until == "model" else "done", flush=True)


if __name__ == "__main__":
    main()
