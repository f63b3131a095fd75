"""The settings of training. One set of defaults serves every language."""

import difflib
from dataclasses import dataclass, field, fields
from typing import Any

from udlite.errors import UsageError

_WIDTHS = (32, 64, 96, 128, 192, 256)


def _setting(default: Any, about: str, low: float = 0, high: float = 1, among: tuple = ()) -> Any:
    return field(default=default, metadata={"about": about, "range": (low, high), "among": among})


@dataclass(frozen=True)
class Settings:
    extra_cap: float = _setting(
        4.0, "each further treebank's most words, as a multiple of the first's", 0, 1e6
    )
    capitals: float = _setting(0.04, "share of sentences shown in capitals", 0, 0.5)
    lower_case: float = _setting(0.04, "share shown in lower case", 0, 0.5)
    unpunctuated: float = _setting(0.05, "share shown without their final punctuation")

    tokenizer_epochs: int = _setting(32, "passes over 200,000 words; less data gets more", 1, 1000)
    tokenizer_width: int = _setting(32, "of the GRU", among=_WIDTHS)
    tokenizer_rate: float = _setting(0.01, "peak learning rate", 1e-5, 0.1)
    tokenizer_dropout: float = _setting(0.2, "of inputs and states", 0, 0.9)
    tokenizer_rarity: float = _setting(
        8.0, "a feature seen this often is hidden half the time", 0, 1000
    )
    tokenizer_features: int = _setting(
        22_000, "the most features to keep; more without spaces", 100, 10_000_000
    )

    tagger_epochs: int = _setting(8, "passes over the data", 1, 1000)
    tagger_folds: int = _setting(
        4, "perceptrons, which tag each other's data and are then averaged", 2, 20
    )
    tagger_margin: float = _setting(60.0, "by which the right tag must win", 1, 1000)
    tagger_dropout: float = _setting(0.15, "of features", 0, 0.9)
    tagger_size: float = _setting(2.0, "millions of weights for 200,000 words", 0.01, 200)
    vocabulary_forms: int = _setting(
        250_000, "the most forms of a lemma list to keep", 0, 5_000_000
    )

    parser_epochs: int = _setting(24, "passes over 200,000 words; less data gets more", 1, 1000)
    parser_system: str = _setting(
        "auto", "transition system", among=("auto", "standard", "swap", "link2")
    )
    parser_oracle: str = _setting(
        "static", "dynamic is for the standard system", among=("static", "dynamic")
    )
    parser_search: float = _setting(0.2, "share of sentences taught by the search-based oracle")
    parser_width: int = _setting(64, "of the embeddings and the GRUs", among=_WIDTHS)
    parser_layers: int = _setting(2, "of the encoder", 1, 6)
    parser_rate: float = _setting(
        0.006, "peak learning rate; up to half more for few words", 1e-5, 0.1
    )
    parser_decay: float = _setting(0.2, "weight decay; less beyond 60,000 words", 0, 5)
    parser_dropout: float = _setting(0.25, "of inputs and states; likewise", 0, 0.9)
    parser_word_dropout: float = _setting(0.25, "share of words whose spelling is hidden", 0, 0.9)
    parser_tag_dropout: float = _setting(0.3, "share of words whose tags are hidden", 0, 0.9)
    parser_rarity: float = _setting(
        8.0, "a feature seen this often is hidden half the time", 0, 1000
    )
    parser_features: int = _setting(20_000, "the most features to keep", 100, 10_000_000)

    teacher_epochs: int = _setting(5, "passes over 200,000 words; less data gets more", 1, 1000)
    teacher_rate: float = _setting(0.001, "peak learning rate", 1e-6, 0.1)
    teacher_dropout: float = _setting(0.33, "of inputs and states", 0, 0.9)

    def __post_init__(self) -> None:
        if self.parser_oracle == "dynamic" and self.parser_system not in ("auto", "standard"):
            raise UsageError("the dynamic oracle needs parser_system=standard")

    @staticmethod
    def normalized(changes: dict[str, Any]) -> dict[str, Any]:
        """Checked values by their proper names. `parser.epochs` is `parser_epochs`."""
        names = (name.replace(".", "_").replace("-", "_") for name in changes)
        return {
            name: _checked(name, value) for name, value in zip(names, changes.values(), strict=True)
        }


def _checked(name: str, given: Any) -> Any:
    known = {setting.name: setting for setting in fields(Settings)}
    if name not in known:
        hints = [f"did you mean {near}?" for near in difflib.get_close_matches(name, known, 1)]
        raise UsageError(f"there is no setting {name!r}; {[*hints, 'see udlite train --help'][0]}")
    kind, (low, high) = type(getattr(Settings, name)), known[name].metadata["range"]
    among = known[name].metadata["among"]
    try:
        value = kind(str(given))
        if value in among if among else low <= value <= high:
            return value
    except ValueError:
        pass
    number = f"a {'whole ' * (kind is int)}number from {low:,.10g} to {high:,.10g}"
    allowed = f"one of {', '.join(map(str, among))}" if among else number
    raise UsageError(f"{name} is {allowed}, not {given!r}")


def describe_settings() -> str:
    lines = ["settings, with their defaults:"]
    for setting in fields(Settings):
        about, among = setting.metadata["about"], ", ".join(map(str, setting.metadata["among"]))
        lines.append(f"  {f'{setting.name}={setting.default}':<27}{about}{among and f' ({among})'}")
    return "\n".join(lines)


def scaled_epochs(epochs: float, n_words: int) -> int:
    """Epochs are stated for 200,000 words; a smaller treebank gets more, a larger one fewer."""
    return max(1, round(epochs * min((200_000 / n_words) ** 0.45, 4)))


def boldness(n_words: int) -> float:
    """How far training may move a base model. Few words would only make it forget."""
    return min(max(n_words / 30_000, 0.11), 1)
