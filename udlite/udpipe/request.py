"""What UDPipe's five strings ask for."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from udlite.errors import UsageError
from udlite.pipeline.options import Options

NONE = "none"  # turns a stage off
_SPACING = ("normalized_spaces", "presegmented", "ranges")

# Each format's options.
INPUTS = {
    "conllu": ("v1", "v2"),
    "horizontal": (),
    "vertical": (),
    "tokenizer": (*_SPACING, "joint_with_parsing"),
    "generic_tokenizer": _SPACING,
}
OUTPUTS = {
    "conllu": ("v1", "v2"),
    "epe": (),
    "matxin": (),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}


class Request(NamedTuple):
    input: str
    input_options: Collection[str]
    tags: bool
    options: Options  # for the pipeline
    output: str
    output_options: Collection[str]
    unused: tuple[str, ...]  # a message for each option that has no effect

    @staticmethod
    def of(
        input: str | None,
        tokenizer: str | None,
        tagger: str | None,
        parser: str | None,
        output: str | None,
    ) -> "Request":
        """None stands for an absent string; an empty one turns its stage on."""
        unused: list[str] = []
        input = f"tokenizer={tokenizer}" if tokenizer is not None else input
        input, input_options = _format(input, "input", INPUTS, unused)
        output, output_options = _format(output, "output", OUTPUTS, unused)
        tags, parses = (string not in (None, NONE) for string in (tagger, parser))
        parse_options(tagger if tags else "", "tagger", (), unused)
        given = parse_options(parser if parses else "", "parser", ("beam_search",), unused)

        beam = whole_number(given, "beam_search") if given else Options.beam
        joint = "joint_with_parsing" in input_options
        if joint and not parses:
            unused.append("joint_with_parsing has no effect in udlite unless the parser runs too")
        options = Options(
            stage="parse" if parses else "tag" if tags else "tokenize",
            beam=max(beam, 1),  # 0 means no beam
            joint=joint and parses,
            ranges="ranges" in input_options,
        )
        return Request(input, input_options, tags, options, output, output_options, tuple(unused))

    @property
    def needs_model(self) -> bool:
        return self.input == "tokenizer" or self.options.stage != "tokenize"


def parse_options(
    string: str | None, owner: str, known: Collection[str], unused: list[str]
) -> dict[str, str]:
    """The known options in `a;b=1`. Each of the others adds a message to `unused`."""
    options = {}
    for item in (string or "").split(";"):
        name, _, value = item.partition("=")
        if (name := name.strip()) in known:
            options[name] = value
        elif name:
            there_are = f"it knows {', '.join(known)}" if known else "it needs none"
            unused.append(f"the {owner} option {name[:40]!r} has no effect in udlite; {there_are}")
    return options


def whole_number(options: Mapping[str, str], name: str) -> int:
    value = options[name].strip()
    if not value.isdecimal() or len(value) > 9:
        raise UsageError(f"{name} takes a whole number, not {value[:40]!r}")
    return int(value)


def _format(
    string: str | None, role: str, formats: Mapping[str, Collection[str]], unused: list[str]
) -> tuple[str, dict[str, str]]:
    name, _, options = (string or "conllu").partition("=")
    known = "tokenizer" if name == "tokenize" else name
    if known not in formats:
        raise UsageError(f"the {role} format is one of {', '.join(formats)}, not {name[:40]!r}")
    return known, parse_options(options, known, formats[known], unused)
