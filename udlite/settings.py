"""The settings of training. One set of defaults serves every language."""

from dataclasses import dataclass
from typing import Any

from udlite.errors import UsageError


@dataclass(frozen=True)
class Settings:
    extra_cap: float = 4.0
    capitals: float = 0.04
    lower_case: float = 0.04
    unpunctuated: float = 0.05

    tokenizer_epochs: int = 12
    tokenizer_width: int = 32
    tokenizer_input: int = 32
    tokenizer_rate: float = 0.01
    tokenizer_dropout: float = 0.1
    tokenizer_rarity: float = 2.0
    tokenizer_decay: float = 0.05
    tokenizer_least: int = 1
    tokenizer_aux: float = 0.3
    tokenizer_shuffle: float = 0.3
    tokenizer_par: float = 0.5
    tokenizer_batch: int = 1000
    tokenizer_pace: float = 1.0
    tokenizer_characters: int = 0

    tagger_epochs: int = 8
    tagger_folds: int = 4
    tagger_margin: float = 30.0
    tagger_dropout: float = 0.15
    tagger_size: float = 10
    tagger_prune: float = 2.0
    tagger_local: float = 1.0
    tagger_parts: int = 128
    tagger_bag: int = 1

    parser_epochs: int = 20
    parser_width: int = 64
    parser_input: int = 64
    parser_layers: int = 2
    parser_hidden: int = 64
    parser_label: int = 64
    parser_arc: int = 32
    parser_rate: float = 0.004
    parser_decay: float = 0.1
    parser_dropout: float = 0.25
    parser_input_dropout: float = 0.25
    parser_hidden_dropout: float = 0.1
    parser_rarity: float = 2.0
    parser_least: int = 2
    parser_pace: float = 1.0
    parser_tag_dropout: float = 0.3
    parser_word_dropout: float = 0.1
    parser_gold: float = 0.0
    parser_aux: float = 0.5
    parser_feats: float = 0.0
    parser_arc_loss: float = 1.0
    parser_arc_weight: float = 0.5
    parser_batch: int = 300
    parser_system: str = "auto"
    parser_oracle: str = "static"
    parser_search: float = 0.0

    @staticmethod
    def normalized(changes: dict[str, Any]) -> dict[str, Any]:
        values = {}
        for given, value in changes.items():
            name = given.replace(".", "_").replace("-", "_")
            if not hasattr(Settings, name):
                raise UsageError(f"there is no setting {given!r}")
            values[name] = type(getattr(Settings, name))(value)
        return values


def describe_settings() -> str:
    return ""


def scaled_epochs(epochs: int, n_words: int) -> int:
    """Epochs are stated for 200,000 words; a smaller treebank gets more, a larger one fewer."""
    return max(1, round(epochs * min((200_000 / n_words) ** 0.45, 4)))
