"""A MaltParser-style baseline: the swap system, decided greedily by a linear SVM."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from udlite import Document, Sentence
from udlite.document.table import Table
from udlite.nn.optimizer import Optimizer
from udlite.parser.scorers import N_ROLES, Projected
from udlite.parser.transitions import LEFT, RIGHT, SHIFT, SWAP, SWAPPING_MOVES, SYSTEMS
from udlite.text.strings import Strings
from udlite.training.parser.losses import Losses
from udlite.training.parser.network import HIDDEN
from udlite.training.parser.oracles import STATIC, Batch, Policy, find_examples

HASHER = FeatureHasher(1 << 18, input_type="string")


class State:
    def __init__(self, sentence: Sentence) -> None:
        self.words, n = [None, *sentence.words], len(sentence)
        self.stack, self.buffer, self.moves = [0], list(range(n, 0, -1)), 0
        self.heads, self.relations = [0] * (n + 1), ["root"] * (n + 1)
        self.children: list[list[int]] = [[] for _ in self.words]

    def has_choice(self) -> bool:
        """Makes the forced shifts first. The last word left is the root."""
        while len(self.stack) < 3 and self.buffer:
            self.apply(SHIFT, "")
        return len(self.stack) > 2

    def allows(self, move: int) -> bool:
        if move == SWAP:
            return self.stack[-2] < self.stack[-1] and self.moves < SWAPPING_MOVES * len(self.words)
        return move != SHIFT or bool(self.buffer)

    def apply(self, move: int, relation: str) -> None:
        self.moves += 1
        if move == SHIFT:
            self.stack.append(self.buffer.pop())
        elif move == SWAP:
            self.buffer.append(self.stack.pop(-2))
        else:
            dependent = self.stack.pop(-2 if move == LEFT else -1)
            self.heads[dependent], self.relations[dependent] = self.stack[-1], relation
            self.children[self.stack[-1]].append(dependent)

    def features(self) -> list[str]:
        places = [*(self.stack[::-1] + [0] * 3)[:3], *(self.buffer[:-4:-1] + [0] * 3)[:3]]
        words = [self.words[place] for place in places]
        s0, s1, s2, b0, b1, _ = tags = [word and word.upos for word in words]
        distance = max(min(places[0] - places[1], 6), -1)
        found = [f"{n}p{tag}" for n, tag in enumerate(tags)]
        found += [
            f"a{s0, s1}",
            f"b{s0, s1, b0}",
            f"c{s0, s1, s2}",
            f"d{s0, b0, b1}",
            f"e{s0, s1, distance}",
        ]
        for n in 0, 1, 3:
            if word := words[n]:
                found += [f"{n}w{word.form.lower()}", f"{n}l{word.lemma}", f"{n}x{word.xpos}"]
                found += [
                    f"{n}v{word.lemma, s0, s1}",
                    *(f"{n}f{v, s0, s1}" for v in word.feats.items()),
                ]
                for pick in min, max:
                    child = pick(self.children[places[n]], default=0)
                    found += [
                        f"{n}{pick.__name__}{self.relations[child], extra}"
                        for extra in (0, (s0, s1))
                    ]
        return found


def _gold_moves(heads: list[int]) -> Iterator[int]:
    """From udlite's lazy oracle, which reads no scores."""
    size, blank = len(heads) + 1, Losses(Optimizer(np.random.default_rng(0), 0, 0), HIDDEN, 1, 0)
    unread = Projected(np.zeros((size, N_ROLES * HIDDEN), np.float32), np.zeros(size, np.int64))
    batch = Batch(np.array([0, len(heads)]), np.array(heads), unread)
    examples = find_examples(Policy(blank.scorers(), SYSTEMS["swap"]), batch, np.array([STATIC]))
    return iter(examples["target"].tolist())


def train_and_parse(train: Table, test: Table) -> Table:
    """Both have predicted tags."""
    examples, targets = [], []
    for sentence in Document.from_table(train).sentences:
        state, moves = State(sentence), _gold_moves([word.head for word in sentence])
        while state.has_choice():
            move = next(moves)
            dependent = state.words[state.stack[-2 if move == LEFT else -1]]
            relation = dependent.deprel if move in (LEFT, RIGHT) else ""
            examples.append(state.features())
            targets.append(f"{move} {relation}")
            state.apply(move, relation)
    svm = LinearSVC(C=2, multi_class="crammer_singer", tol=0.1, random_state=0)
    svm.fit(normalize(HASHER.transform(examples)), targets)
    actions = [(int(name[0]), name[2:]) for name in svm.classes_]

    states = [State(sentence) for sentence in Document.from_table(test).sentences]
    while active := [state for state in states if state.has_choice()]:
        scores = svm.decision_function(normalize(HASHER.transform(s.features() for s in active)))
        for state, ranking in zip(active, (-scores).argsort(1), strict=True):
            state.apply(*next(actions[n] for n in ranking if state.allows(actions[n][0])))
    relations = Strings.of(relation for state in states for relation in state.relations[1:])
    return test._replace(
        head=np.concatenate([state.heads[1:] for state in states]), deprel=relations
    )
